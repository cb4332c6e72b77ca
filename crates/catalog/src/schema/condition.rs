//! Which changes of a conditional attribute are known to replace, and which to update.

use serde::Deserialize;

use super::resource::Replacement;

/// The recorded cases of one attribute. Where both lists cover a change, `yes` wins.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Condition {
    yes: Vec<Case>,
    no: Vec<Case>,
    pub(super) switch: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Case {
    /// From unset to a value.
    Set,
    /// From a value to unset.
    Unset,
    /// From any value to any other.
    Change,
    /// To a greater number or dotted version.
    Increase,
    /// To a lesser number or dotted version.
    Decrease,
    /// From the first value to the second; `*` stands for any.
    #[serde(untagged)]
    Pair(String, String),
}

impl Condition {
    pub(super) fn judge(&self, old: Option<&str>, new: Option<&str>) -> Replacement {
        let covered_by = |cases: &[Case]| cases.iter().any(|case| case.covers(old, new));
        if covered_by(&self.yes) {
            Replacement::Yes
        } else if covered_by(&self.no) {
            Replacement::No
        } else {
            Replacement::Conditional
        }
    }
}

impl Case {
    fn covers(&self, old: Option<&str>, new: Option<&str>) -> bool {
        let (Some(old), Some(new)) = (old, new) else {
            return matches!((self, old, new), (Self::Set, None, Some(_)) | (Self::Unset, Some(_), None));
        };
        match self {
            Self::Set | Self::Unset => false,
            Self::Change => true,
            Self::Increase => is_less(old, new),
            Self::Decrease => is_less(new, old),
            Self::Pair(from, to) => (from == "*" || from == old) && (to == "*" || to == new),
        }
    }
}

/// Compares whole numbers or dotted versions part by part. Anything else has no order.
fn is_less(left: &str, right: &str) -> bool {
    let parts = |text: &str| text.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>();
    parts(left).zip(parts(right)).is_some_and(|(left, right)| left < right)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(condition: &str, old: Option<&str>, new: Option<&str>) -> Replacement {
        serde_json::from_str::<Condition>(condition).unwrap().judge(old, new)
    }

    #[test]
    fn directions_compare_numbers_and_versions_by_value() {
        let shrinking = r#"{"yes": ["decrease"], "no": ["increase"]}"#;
        assert_eq!(judge(shrinking, Some("100"), Some("20")), Replacement::Yes);
        assert_eq!(judge(shrinking, Some("3.9"), Some("3.10")), Replacement::No);
        assert_eq!(judge(shrinking, Some("7.x"), Some("6.x")), Replacement::Conditional);
        assert_eq!(judge(shrinking, None, Some("20")), Replacement::Conditional);
    }

    #[test]
    fn a_replacing_pair_outranks_a_general_case() {
        let downgrade = r#"{"yes": [["Advanced", "*"], "unset"], "no": ["change"]}"#;
        assert_eq!(judge(downgrade, Some("Advanced"), Some("Standard")), Replacement::Yes);
        assert_eq!(judge(downgrade, Some("Standard"), Some("Advanced")), Replacement::No);
        assert_eq!(judge(downgrade, Some("Standard"), None), Replacement::Yes);
    }
}
