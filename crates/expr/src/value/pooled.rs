//! How a [`Pool`] tells values apart.

use std::hash::{Hash, Hasher};
use std::slice::from_ref;
use std::sync::Arc;

use super::{Data, Mapping, Sequence, Term, Unknown, Value};
use crate::pool::{self, Pool, Pooled, Shelf, Standing};

impl Pool {
    /// Makes `value` of the pool's parts, and says whether it is [harmless](Value::is_harmless).
    pub(crate) fn share(&mut self, value: &mut Value) -> bool {
        value.origin.share(self);
        match &mut value.data {
            Data::String(text) => return self.share_text(text) && !value.is_masked(),
            Data::Sequence(sequence) => self.share_node(sequence),
            Data::Mapping(mapping) => self.share_node(mapping),
            Data::Unknown(unknown) => self.share_node(unknown),
            Data::Null(_) | Data::Bool(_) | Data::Number(_) => {}
        }
        value.is_harmless()
    }

    /// Shares and hashes the values inside one part, and gives the standing of that part.
    fn share_all<'a>(&mut self, values: impl IntoIterator<Item = &'a mut Value>, hasher: &mut impl Hasher) -> Standing {
        let mut are_harmless = true;
        for value in values {
            are_harmless &= self.share(value);
            value.origin.address().hash(hasher);
            value.is_masked().hash(hasher);
            match &value.data {
                Data::String(text) => Arc::as_ptr(text).addr().hash(hasher),
                data => data.hash_identity(hasher),
            }
        }
        if are_harmless { Standing::Harmless } else { Standing::Pooled }
    }
}

impl Value {
    /// Whether it is known, without a search, that nothing in it is masked and no text in it gives a sign of a secret.
    /// Of a text, and of anything that has been through no [`Pool`], that is not known.
    pub fn is_harmless(&self) -> bool {
        let standing = match &self.data {
            Data::Null(_) | Data::Bool(_) | Data::Number(_) => Standing::Harmless,
            Data::String(_) => Standing::Fresh,
            Data::Sequence(sequence) => sequence.standing,
            Data::Mapping(mapping) => mapping.standing,
            Data::Unknown(unknown) => unknown.standing,
        };
        standing == Standing::Harmless && !self.is_masked()
    }

    /// Whether both have the same marks and are made of the very same parts.
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        self.marks == other.marks
            && self.origin.address() == other.origin.address()
            && self.data.is_identical(&other.data)
    }
}

impl Data {
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null(ours), Self::Null(theirs)) => ours == theirs,
            (Self::Bool(ours), Self::Bool(theirs)) => ours == theirs,
            (Self::Number(ours), Self::Number(theirs)) => ours.is_identical(theirs),
            (Self::String(ours), Self::String(theirs)) => Arc::ptr_eq(ours, theirs) || ours == theirs,
            (Self::Sequence(ours), Self::Sequence(theirs)) => Arc::ptr_eq(ours, theirs),
            (Self::Mapping(ours), Self::Mapping(theirs)) => Arc::ptr_eq(ours, theirs),
            (Self::Unknown(ours), Self::Unknown(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }

    /// Hashes alike whatever [is identical](Self::is_identical).
    pub(crate) fn hash_identity(&self, hasher: &mut impl Hasher) {
        match self {
            Self::Null(ty) => std::mem::discriminant(ty).hash(hasher),
            Self::Bool(truth) => truth.hash(hasher),
            Self::Number(number) => number.as_i64().hash(hasher),
            Self::String(text) => pool::digest(text).hash(hasher),
            Self::Sequence(sequence) => Arc::as_ptr(sequence).hash(hasher),
            Self::Mapping(mapping) => Arc::as_ptr(mapping).hash(hasher),
            Self::Unknown(unknown) => Arc::as_ptr(unknown).hash(hasher),
        }
    }
}

impl Pooled for Sequence {
    fn shelf(pool: &mut Pool) -> &mut Shelf<Self> {
        &mut pool.sequences
    }

    fn standing(&self) -> Standing {
        self.standing
    }

    fn share_parts(&mut self, pool: &mut Pool, hasher: &mut impl Hasher) {
        std::mem::discriminant(&self.kind).hash(hasher);
        self.standing = pool.share_all(&mut self.items, hasher);
    }

    fn is_identical(&self, other: &Self) -> bool {
        self.kind == other.kind && are_identical(&self.items, &other.items)
    }
}

impl Pooled for Mapping {
    fn shelf(pool: &mut Pool) -> &mut Shelf<Self> {
        &mut pool.mappings
    }

    fn standing(&self) -> Standing {
        self.standing
    }

    fn share_parts(&mut self, pool: &mut Pool, hasher: &mut impl Hasher) {
        self.element.is_some().hash(hasher);
        self.entries.iter().for_each(|(key, _)| key.len().hash(hasher));
        self.standing = pool.share_all(self.entries.iter_mut().map(|(_, value)| value), hasher);
    }

    fn is_identical(&self, other: &Self) -> bool {
        let mut pairs = self.entries.iter().zip(&other.entries);
        self.element == other.element
            && self.entries.len() == other.entries.len()
            && pairs.all(|(ours, theirs)| {
                (Arc::ptr_eq(&ours.0, &theirs.0) || ours.0 == theirs.0) && ours.1.is_identical(&theirs.1)
            })
    }
}

impl Pooled for Unknown {
    fn shelf(pool: &mut Pool) -> &mut Shelf<Self> {
        &mut pool.unknowns
    }

    fn standing(&self) -> Standing {
        self.standing
    }

    fn share_parts(&mut self, pool: &mut Pool, hasher: &mut impl Hasher) {
        (std::mem::discriminant(&self.ty), self.is_not_null).hash(hasher);
        let operands = match &mut self.term {
            Term::Symbol(symbol) => {
                symbol.hash(hasher);
                &mut []
            }
            Term::Attribute(base, name) => {
                name.hash(hasher);
                std::slice::from_mut(base)
            }
            Term::Template(parts) => Arc::make_mut(parts),
            Term::Apply(name, operands) => {
                name.hash(hasher);
                Arc::make_mut(operands)
            }
        };
        self.standing = pool.share_all(operands.iter_mut().chain(self.known.as_deref_mut()), hasher);
    }

    fn is_identical(&self, other: &Self) -> bool {
        self.has_same_outside(other)
            && are_identical(self.term.operands(), other.term.operands())
            && are_identical(self.known().map_or(&[], from_ref), other.known().map_or(&[], from_ref))
    }
}

fn are_identical(ours: &[Value], theirs: &[Value]) -> bool {
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| ours.is_identical(theirs))
}
