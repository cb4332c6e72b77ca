//! The two kinds of equality: whether values are written alike, and what Terraform's `==` says of them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use super::{Data, SequenceKind, Unknown, Value};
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
