//! The two kinds of equality: whether values are written alike, and what Terraform's `==` says of them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::slice::from_ref;
use std::sync::Arc;

use super::{Data, SequenceKind, Term, Unknown, Value};
use crate::Type;

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Null(_), Data::Null(_)) => true,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Number(a), Data::Number(b)) => a == b,
            (Data::String(a), Data::String(b)) => a == b,
            (Data::Sequence(a), Data::Sequence(b)) => Arc::ptr_eq(a, b) || a.items == b.items,
            (Data::Mapping(a), Data::Mapping(b)) => Arc::ptr_eq(a, b) || a.entries == b.entries,
            (Data::Unknown(a), Data::Unknown(b)) => Arc::ptr_eq(a, b) || a.term() == b.term() && a.known == b.known,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        discriminant(&self.data).hash(state);
        match &self.data {
            Data::Null(_) => {}
            Data::Bool(truth) => truth.hash(state),
            Data::Number(number) => number.hash(state),
            Data::String(text) => text.hash(state),
            Data::Sequence(sequence) => sequence.digest.get_or_init(|| digest(&sequence.items)).hash(state),
            Data::Mapping(mapping) => mapping.digest.get_or_init(|| digest(&mapping.entries)).hash(state),
            Data::Unknown(unknown) => {
                unknown.digest.get_or_init(|| digest(&(unknown.term(), &unknown.known))).hash(state)
            }
        }
    }
}

fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Value {
    /// What Terraform's `==` gives, unless that depends on something unknown. Unlike Rust's, it minds types.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        if self.is_null() && other.is_null() {
            return Some(true);
        }
        self.equals_strictly(other)
    }

    /// Whether both have the same data, types and marks throughout. Only their histories may differ.
    pub fn is_alike(&self, other: &Self) -> bool {
        let are_alike = |ours: &[Self], theirs: &[Self]| {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| ours.is_alike(theirs))
        };
        self.marks == other.marks
            && match (&self.data, &other.data) {
                (ours, theirs) if ours.is_identical(theirs) => true,
                (Data::Sequence(a), Data::Sequence(b)) => a.kind == b.kind && are_alike(&a.items, &b.items),
                (Data::Mapping(a), Data::Mapping(b)) => {
                    (&a.element, a.entries.len()) == (&b.element, b.entries.len())
                        && a.entries.iter().zip(&b.entries).all(|(a, b)| a.0 == b.0 && a.1.is_alike(&b.1))
                }
                (Data::Unknown(a), Data::Unknown(b)) => {
                    a.has_same_outside(b)
                        && are_alike(a.term().operands(), b.term().operands())
                        && are_alike(a.known().map_or(&[], from_ref), b.known().map_or(&[], from_ref))
                }
                _ => false,
            }
    }

    pub(super) fn digest(&self) -> u64 {
        digest(self)
    }

    /// Inside a collection, even nulls must agree in type.
    fn equals_strictly(&self, other: &Self) -> Option<bool> {
        let is_comparable = match (&self.data, &other.data) {
            (Data::Unknown(unknown), _) => return unknown.differs_from(other).then_some(false),
            (_, Data::Unknown(unknown)) => return unknown.differs_from(self).then_some(false),
            (Data::Null(a), Data::Null(b)) => return Some(a.may_equal(b)),
            (Data::Sequence(a), Data::Sequence(b)) => match (&a.kind, &b.kind) {
                (SequenceKind::Set(_), SequenceKind::Set(_)) if self.is_unsettled_set() || other.is_unsettled_set() => {
                    return None;
                }
                (SequenceKind::List(a), SequenceKind::List(b)) | (SequenceKind::Set(a), SequenceKind::Set(b)) => {
                    a.may_equal(b)
                }
                (a, b) => a == b,
            },
            (Data::Mapping(a), Data::Mapping(b)) => {
                let types_agree = match (&a.element, &b.element) {
                    (Some(a), Some(b)) => a.may_equal(b),
                    (a, b) => a == b,
                };
                types_agree && a.entries.iter().map(|(key, _)| key).eq(b.entries.iter().map(|(key, _)| key))
            }
            _ => return Some(self == other),
        };
        if !is_comparable || self.len() != other.len() {
            return Some(false);
        }
        let mut verdict = Some(true);
        for (a, b) in self.children().zip(other.children()) {
            match a.equals_strictly(b) {
                Some(false) => return Some(false),
                Some(true) => {}
                None => verdict = None,
            }
        }
        verdict
    }
}

impl Unknown {
    /// Whether both agree in all but their operands and known attributes.
    pub(super) fn has_same_outside(&self, other: &Self) -> bool {
        let terms_agree = match (&self.term, &other.term) {
            (Term::Symbol(ours), Term::Symbol(theirs)) => ours == theirs,
            (Term::Attribute(_, ours), Term::Attribute(_, theirs)) | (Term::Apply(ours, _), Term::Apply(theirs, _)) => {
                ours == theirs
            }
            (ours, theirs) => matches!((ours, theirs), (Term::Template(_), Term::Template(_))),
        };
        terms_agree && (&self.ty, self.is_not_null) == (&other.ty, other.is_not_null)
    }

    /// Whether it cannot turn out to be `other`.
    fn differs_from(&self, other: &Value) -> bool {
        match &other.data {
            Data::Null(_) => self.is_not_null(),
            Data::Unknown(_) => false,
            Data::String(text) if let Some(parts) = self.template() => {
                let least_length: usize = parts.iter().filter_map(Value::as_str).map(str::len).sum();
                text.len() < least_length || !text.starts_with(self.prefix()) || !text.ends_with(self.suffix())
            }
            _ => matches!(self.ty(), Type::Bool | Type::Number | Type::String) && *self.ty() != other.ty(),
        }
    }
}

#[test]
fn alike_values_agree_in_types_and_marks_at_every_depth() {
    let evaluate = |text: &str| {
        let file = infralint_scan::SourceFile::new(infralint_scan::RepoPath::new("main.tf"), text);
        crate::constant(&infralint_syntax::parse_expression(text).unwrap(), &file).unwrap()
    };
    let parts = [
        r#"["a"]"#,
        r#"tolist(["a"])"#,
        r#"toset(["a"])"#,
        r#"[sensitive("a")]"#,
        "null",
        "tostring(null)",
        "var.a",
        "var.b",
        "tostring(var.a)",
        "{ a = 1 }",
        "{ b = 1 }",
        "tomap({ a = 1 })",
        "concat(var.a, [1])",
        "concat(var.a, tolist([1]))",
    ];
    for ours in parts {
        for theirs in parts {
            let [left, right] = [format!("{{ x = [{ours}] }}"), format!("{{x: [{theirs}]}}")].map(|it| evaluate(&it));
            assert_eq!(left.is_alike(&right), ours == theirs, "{ours} and {theirs}");
        }
    }
}
