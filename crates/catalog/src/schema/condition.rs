//! Which changes of an attribute are known to replace, and which to update.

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
    /// From the first value to the second; a final `*` stands for any text.
    #[serde(untagged)]
    Pair(String, String),
}

impl Condition {
    pub(super) fn judge(&self, old: Option<&str>, new: Option<&str>) -> Option<Replacement> {
        let covered_by = |cases: &[Case]| cases.iter().any(|case| case.covers(old, new));
        if covered_by(&self.yes) {
            return Some(Replacement::Yes);
        }
        covered_by(&self.no).then_some(Replacement::No)
    }

    pub(super) fn describe(&self) -> Option<String> {
        let words = |cases: &[Case]| cases.iter().map(Case::describe).collect::<Vec<_>>().join(", ");
        match (&self.switch, &self.yes[..], &self.no[..]) {
            (Some(switch), ..) => Some(format!("replaces while {switch} is true")),
            (None, [], []) => None,
            (None, [], updating) => Some(format!("updates in place {}", words(updating))),
            (None, replacing, _) => Some(format!("replaces {}", words(replacing))),
        }
    }
}

impl Case {
    fn describe(&self) -> String {
        match self {
            Self::Set => "when first set".to_owned(),
            Self::Unset => "when unset".to_owned(),
            Self::Change => "on a change".to_owned(),
            Self::Increase => "on an increase".to_owned(),
            Self::Decrease => "on a decrease".to_owned(),
            Self::Pair(from, to) => format!("from {from} to {to}"),
        }
    }

    fn covers(&self, old: Option<&str>, new: Option<&str>) -> bool {
        let (Some(old), Some(new)) = (old, new) else {
            return matches!((self, old, new), (Self::Set, None, Some(_)) | (Self::Unset, Some(_), None));
        };
        match self {
            Self::Set | Self::Unset => false,
            Self::Change => true,
            Self::Increase => is_less(old, new),
            Self::Decrease => is_less(new, old),
            Self::Pair(from, to) => fits(from, old) && fits(to, new),
        }
    }
}

fn fits(pattern: &str, value: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == value, |start| value.starts_with(start))
}

/// Compares whole numbers or dotted versions part by part. Anything else has no order.
fn is_less(left: &str, right: &str) -> bool {
    let parts = |text: &str| text.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>();
    parts(left).zip(parts(right)).is_some_and(|(left, right)| left < right)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(condition: &str, old: Option<&str>, new: Option<&str>) -> Option<Replacement> {
        serde_json::from_str::<Condition>(condition).unwrap().judge(old, new)
    }

    #[test]
    fn directions_compare_numbers_and_versions_by_value() {
        let shrinking = r#"{"yes": ["decrease"], "no": ["increase"]}"#;
        assert_eq!(judge(shrinking, Some("100"), Some("20")), Some(Replacement::Yes));
        assert_eq!(judge(shrinking, Some("3.9"), Some("3.10")), Some(Replacement::No));
        assert_eq!(judge(shrinking, Some("7.x"), Some("6.x")), None);
        assert_eq!(judge(shrinking, None, Some("20")), None);
    }

    #[test]
    fn a_pair_may_give_just_the_start_of_a_value() {
        let leaving = r#"{"yes": [["HS*", "GP*"]]}"#;
        assert_eq!(judge(leaving, Some("HS_Gen5_2"), Some("GP_Gen5_2")), Some(Replacement::Yes));
        assert_eq!(judge(leaving, Some("HS_Gen5_2"), Some("HS_Gen5_4")), None);
    }

    #[test]
    fn a_replacing_pair_outranks_a_general_case() {
        let downgrade = r#"{"yes": [["Advanced", "*"], "unset"], "no": ["change"]}"#;
        assert_eq!(judge(downgrade, Some("Advanced"), Some("Standard")), Some(Replacement::Yes));
        assert_eq!(judge(downgrade, Some("Standard"), Some("Advanced")), Some(Replacement::No));
        assert_eq!(judge(downgrade, Some("Standard"), None), Some(Replacement::Yes));
    }
}
