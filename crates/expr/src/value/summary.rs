//! Facts about everything inside a value, kept so that nothing need walk it to learn them.

use std::sync::Arc;

use super::{Data, Marks, Value};
use crate::error::{Fault, Outcome, check_size};
use crate::limits;

#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// See [`limits::VALUE_SIZE`].
    pub(super) size: u32,
    pub(super) depth: u32,
    pub(super) inner_marks: Marks,
    pub(super) has_unknown: bool,
}

impl Summary {
    pub(super) const LEAF: Self =
        Self { size: limits::ELEMENT_SIZE as u32, depth: 0, inner_marks: Marks::NONE, has_unknown: false };

    pub(super) fn of<'a>(children: impl IntoIterator<Item = &'a Value>) -> Self {
        children.into_iter().fold(Self::LEAF, |total, child| {
            let summary = child.summary();
            Self {
                size: total.size.saturating_add(summary.size),
                depth: total.depth.max(summary.depth + 1),
                inner_marks: total.inner_marks | child.marks | summary.inner_marks,
                has_unknown: total.has_unknown || summary.has_unknown,
            }
        })
    }

    pub(super) fn plus_text(self, length: usize) -> Self {
        Self { size: self.size.saturating_add(length.try_into().unwrap_or(u32::MAX)), ..self }
    }
}

impl Value {
    pub(super) fn summary(&self) -> Summary {
        match &self.data {
            Data::String(text) => Summary::LEAF.plus_text(text.len()),
            Data::Number(number) if number.as_i64().is_none() => Summary::LEAF.plus_text(number.written_size()),
            Data::Sequence(sequence) => sequence.summary,
            Data::Mapping(mapping) => mapping.summary,
            Data::Unknown(unknown) => unknown.summary,
            _ => Summary::LEAF,
        }
    }

    /// Its size, as [`limits::VALUE_SIZE`] counts it.
    pub fn size(&self) -> usize {
        self.summary().size as usize
    }

    /// The size of the parts that no other value holds, which is the memory that keeping it adds.
    pub(crate) fn unshared_size(&self) -> usize {
        let of_part = |part: &Self| size_of::<Self>() + part.unshared_size();
        match &self.data {
            Data::String(text) if Arc::strong_count(text) == 1 => text.len(),
            Data::Sequence(sequence) if Arc::strong_count(sequence) == 1 => self.children().map(of_part).sum(),
            Data::Mapping(mapping) if Arc::strong_count(mapping) == 1 => self.children().map(of_part).sum(),
            Data::Unknown(unknown) if Arc::strong_count(unknown) == 1 => {
                unknown.term().operands().iter().map(of_part).sum()
            }
            _ => 0,
        }
    }

    pub(crate) fn check_limits(&self) -> Outcome<()> {
        let summary = self.summary();
        if summary.depth as usize > limits::VALUE_DEPTH {
            return Err(Fault::too_deep());
        }
        check_size(self.size())
    }
}
