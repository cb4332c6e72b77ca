//! Tuples, lists and sets; objects and maps.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use infralint_syntax::Name;

use super::summary::Summary;
use super::{Data, Marks, Value, normalised};
use crate::pool::Standing;
use crate::{Field, Type};

/// Up to so many entries, a mapping is searched from its start.
const SHORT_MAPPING: usize = 32;

/// The elements of a tuple, list or set.
#[derive(Clone)]
pub struct Sequence {
    pub(super) standing: Standing,
    pub(crate) kind: SequenceKind,
    pub(crate) items: Box<[Value]>,
    pub(super) summary: Summary,
    pub(super) digest: OnceLock<u64>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum SequenceKind {
    Tuple,
    List(Type),
    Set(Type),
}

/// The entries of an object or map.
#[derive(Clone)]
pub struct Mapping {
    pub(super) standing: Standing,
    /// The type of a map's elements. An object has none.
    pub(crate) element: Option<Type>,
    /// Sorted by key.
    pub(crate) entries: Box<[(Name, Value)]>,
    pub(super) summary: Summary,
    pub(super) digest: OnceLock<u64>,
}

impl Value {
    /// A tuple.
    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::sequence(SequenceKind::Tuple, items.into_iter().collect())
    }

    /// An object. Of entries with one name, the last counts.
    pub fn object(entries: impl IntoIterator<Item = (Name, Self)>) -> Self {
        Self::mapping(None, entries.into_iter().collect())
    }

    /// Whether it is a tuple, list or set.
    pub fn is_sequence(&self) -> bool {
        matches!(self.data, Data::Sequence(_))
    }

    /// Whether it is a set.
    pub fn is_set(&self) -> bool {
        matches!(&self.data, Data::Sequence(sequence) if matches!(sequence.kind, SequenceKind::Set(_)))
    }

    /// Whether it is an object or map whose keys are all known.
    pub fn is_mapping(&self) -> bool {
        matches!(self.data, Data::Mapping(_))
    }

    /// The elements of a tuple, list or set, each with the collection's marks and hops. Anything else has none.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.raw_items().iter().map(|item| item.clone().taken_from(self))
    }

    /// The entries of an object or map, or the known ones of an open object, sorted by key and each with the
    /// collection's marks and hops. Anything else has none.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (Name, Self)> + ExactSizeIterator {
        self.raw_entries().iter().map(|(key, value)| (Arc::clone(key), value.clone().taken_from(self)))
    }

    /// The entry under `key`, with the collection's marks and hops. An open object has one under every key.
    pub fn get(&self, key: &str) -> Option<Self> {
        match self.raw_get(key) {
            Some(value) => Some(value.clone().taken_from(self)),
            None => self.is_open_object().then(|| self.unknown_attribute(key.into())),
        }
    }

    /// How many elements or entries a collection has.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> Option<usize> {
        match &self.data {
            Data::Sequence(sequence) => Some(sequence.items.len()),
            Data::Mapping(mapping) => Some(mapping.entries.len()),
            _ => None,
        }
    }

    pub(crate) fn list(element: Type, items: impl IntoIterator<Item = Self>) -> Self {
        Self::sequence(SequenceKind::List(element), items.into_iter().collect())
    }

    /// A sequence of items that already have the kind's element type. Those of a set are put in order, once each.
    pub(crate) fn sequence(kind: SequenceKind, mut items: Vec<Self>) -> Self {
        let summary = Summary::of(&items);
        if !matches!(kind, SequenceKind::Set(_)) {
            let sequence =
                Sequence { kind, items: items.into(), summary, digest: OnceLock::new(), standing: Standing::Fresh };
            return Data::Sequence(Arc::new(sequence)).into();
        }
        sort_as_set(&mut items);
        items.dedup();
        let sequence = Sequence {
            kind,
            summary: Summary::of(&items),
            items: items.into(),
            digest: OnceLock::new(),
            standing: Standing::Fresh,
        };
        Self::from(Data::Sequence(Arc::new(sequence))).marked(summary.inner_marks & Marks::SENSITIVE)
    }

    /// A map of entries that already have the type `element`, or else an object.
    pub(crate) fn mapping(element: Option<Type>, mut entries: Vec<(Name, Self)>) -> Self {
        for (key, _) in entries.iter_mut().filter(|(key, _)| !key.is_ascii()) {
            *key = normalised(Arc::clone(key));
        }
        if !entries.is_sorted_by(|(a, _), (b, _)| a < b) {
            entries.reverse();
            entries.sort_by(|(a, _), (b, _)| a.cmp(b));
            entries.dedup_by(|(a, _), (b, _)| a == b);
        }
        let key_length = entries.iter().map(|(key, _)| key.len()).sum();
        let summary = Summary::of(entries.iter().map(|(_, value)| value)).plus_text(key_length);
        Data::Mapping(Arc::new(Mapping {
            element,
            entries: entries.into(),
            summary,
            digest: OnceLock::new(),
            standing: Standing::Fresh,
        }))
        .into()
    }

    /// The elements as they were put in, without the collection's marks and hops.
    pub(crate) fn raw_items(&self) -> &[Self] {
        if let Data::Sequence(sequence) = &self.data { &sequence.items } else { &[] }
    }

    /// The entries as they were put in, without the collection's marks and hops.
    pub(crate) fn raw_entries(&self) -> &[(Name, Self)] {
        match &self.data {
            Data::Mapping(mapping) => &mapping.entries,
            Data::Unknown(unknown) => unknown.known().map_or(&[], Self::raw_entries),
            _ => &[],
        }
    }

    /// The known entry under `key`, without the collection's marks and hops.
    pub(crate) fn raw_get(&self, key: &str) -> Option<&Self> {
        let entries = self.raw_entries();
        // Unequal lengths settle most tests for equality, while each test for order reads both texts.
        if entries.len() <= SHORT_MAPPING {
            return entries.iter().find(|(name, _)| **name == *key).map(|(_, value)| value);
        }
        entries.binary_search_by(|(name, _)| (**name).cmp(key)).ok().map(|index| &entries[index].1)
    }

    /// The elements of a known collection of either shape, without its marks and hops.
    pub(crate) fn children(&self) -> impl Iterator<Item = &Self> {
        let entries = if self.is_mapping() { self.raw_entries() } else { &[] };
        self.raw_items().iter().chain(entries.iter().map(|(_, value)| value))
    }

    /// Whether it is a set whose unknown elements leave its length and order in doubt.
    pub(crate) fn is_unsettled_set(&self) -> bool {
        self.is_set() && self.raw_items().len() > 1 && !self.is_wholly_known()
    }
}

impl Sequence {
    pub(super) fn ty(&self) -> Type {
        match &self.kind {
            SequenceKind::Tuple => Type::Tuple(self.items.iter().map(Value::ty).collect()),
            SequenceKind::List(element) => Type::list(element.clone()),
            SequenceKind::Set(element) => Type::set(element.clone()),
        }
    }
}

impl Mapping {
    pub(super) fn ty(&self) -> Type {
        match &self.element {
            Some(element) => Type::map(element.clone()),
            None => Type::Object(self.entries.iter().map(|(key, value)| Field::new(key.clone(), value.ty())).collect()),
        }
    }
}

/// Terraform's order: primitives by value, collections by the text that it hashes, then unknowns, then null.
fn sort_as_set(items: &mut [Value]) {
    if items.iter().any(|item| item.len().is_some()) {
        return items.sort_by_cached_key(|item| {
            let mut key = String::new();
            write_set_key(item, &mut key);
            (rank(item), key, item.digest())
        });
    }
    items.sort_by(|a, b| match (&a.data, &b.data) {
        (Data::String(a), Data::String(b)) => a.cmp(b),
        (Data::Number(a), Data::Number(b)) => a.compare(b),
        (Data::Bool(a), Data::Bool(b)) => a.cmp(b),
        (Data::Null(_), Data::Null(_)) => Ordering::Equal,
        _ => rank(a).cmp(&rank(b)).then_with(|| a.digest().cmp(&b.digest())),
    });
}

fn rank(value: &Value) -> u8 {
    match value.data {
        Data::Bool(_) => 0,
        Data::Number(_) => 1,
        Data::String(_) => 2,
        Data::Sequence(_) | Data::Mapping(_) => 3,
        Data::Unknown(_) => 4,
        Data::Null(_) => 5,
    }
}

fn write_set_key(value: &Value, key: &mut String) {
    match &value.data {
        Data::Null(_) => key.push('~'),
        Data::Unknown(_) => key.push('?'),
        Data::Bool(truth) => key.push(if *truth { 'T' } else { 'F' }),
        Data::String(text) => key.push_str(&format!("{text:?}")),
        Data::Number(number) => {
            key.extend(number.is_negative().then_some('-'));
            key.push_str(&number.exact_digits().rounded(10).general(10));
        }
        Data::Mapping(mapping) if mapping.element.is_some() => {
            key.push('{');
            for (name, child) in &mapping.entries {
                key.push_str(&format!("{name:?}:"));
                write_set_key(child, key);
                key.push(';');
            }
            key.push('}');
        }
        Data::Sequence(sequence) if sequence.kind != SequenceKind::Tuple => write_children(value, ['[', ']'], key),
        Data::Sequence(_) | Data::Mapping(_) => write_children(value, ['<', '>'], key),
    }
}

fn write_children(value: &Value, [opening, closing]: [char; 2], key: &mut String) {
    key.push(opening);
    for child in value.children() {
        write_set_key(child, key);
        key.push(';');
    }
    key.push(closing);
}
