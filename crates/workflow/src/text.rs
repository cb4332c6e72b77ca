//! Partly known text that remembers where it was written.

use std::ops::Range as Bytes;
use std::sync::Arc;

use infralint_scan::{Location, Range, SourceFile};

use crate::Setting;

/// Stands for any text. No path, variable or argument can hold this character.
pub(crate) const UNKNOWN: &str = "\0";

/// A computed value longer than this many bytes is unknown.
pub(crate) const MAX_VALUE_SIZE: usize = 64 << 10;

pub(crate) fn is_known(text: &str) -> bool {
    !text.contains('\0')
}

pub(crate) fn bounded(text: String) -> String {
    if text.len() > MAX_VALUE_SIZE { UNKNOWN.to_owned() } else { text }
}

/// A value, and the place that it came from.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Word {
    pub(crate) text: String,
    pub(crate) location: Location,
}

impl Word {
    pub(crate) fn new(text: impl Into<String>, location: &Location) -> Self {
        Self { text: text.into(), location: location.clone() }
    }

    /// Other text at the same place.
    pub(crate) fn with(&self, text: impl Into<String>) -> Self {
        Self::new(text, &self.location)
    }

    pub(crate) fn setting(&self) -> Setting<String> {
        Setting { value: is_known(&self.text).then(|| self.text.clone()), location: self.location.clone() }
    }
}

/// A script or a scalar, decoded, with the way back from each of its bytes to the file.
#[derive(Clone)]
pub(crate) struct Text {
    value: String,
    spans: Vec<Span>,
    location: Location,
}

/// Where the value came from, from byte `at` up to the next span.
#[derive(Clone, Copy)]
struct Span {
    at: usize,
    source: Range,
    is_verbatim: bool,
}

impl Text {
    pub(crate) fn empty(location: Location) -> Self {
        Self { value: String::new(), spans: Vec::new(), location }
    }

    pub(crate) fn of_file(file: &Arc<SourceFile>) -> Self {
        let mut text = Self::empty(file.at(Range::new(0, file.text().len())));
        text.push(file.text(), text.location.range, true);
        text
    }

    pub(crate) fn of_word(word: &Word) -> Self {
        let mut text = Self::empty(word.location.clone());
        text.push(&word.text, word.location.range, false);
        text
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.value
    }

    pub(crate) fn location(&self) -> &Location {
        &self.location
    }

    pub(crate) fn word(&self) -> Word {
        Word::new(&self.value, &self.location)
    }

    /// The same text, as a whole said to lie at `range`.
    pub(crate) fn covering(mut self, range: Range) -> Self {
        self.location.range = range;
        self
    }

    /// Appends `piece`, which is what the file holds at `source`, or else what that stands for.
    pub(crate) fn push(&mut self, piece: &str, source: Range, is_verbatim: bool) {
        match self.spans.last_mut() {
            _ if piece.is_empty() => {}
            Some(last) if is_verbatim && last.is_verbatim && last.source.end == source.start => {
                last.source.end = source.end;
            }
            _ => self.spans.push(Span { at: self.value.len(), source, is_verbatim }),
        }
        self.value.push_str(piece);
    }

    /// Appends these bytes of another text of the same file.
    pub(crate) fn push_part(&mut self, other: &Self, bytes: Bytes<usize>) {
        let mut start = bytes.start;
        while start < bytes.end {
            let index = other.span_at(start);
            let end = other.spans.get(index + 1).map_or(bytes.end, |next| next.at.min(bytes.end));
            self.push(&other.value[start..end], other.locate(start..end).range, other.spans[index].is_verbatim);
            start = end;
        }
    }

    pub(crate) fn part(&self, bytes: Bytes<usize>) -> Self {
        let mut part = Self::empty(self.locate(bytes.clone()));
        part.push_part(self, bytes);
        part
    }

    /// Where these bytes of the value were written.
    pub(crate) fn locate(&self, bytes: Bytes<usize>) -> Location {
        if bytes.is_empty() {
            return self.location.clone();
        }
        let (first, last) = (self.spans[self.span_at(bytes.start)], self.spans[self.span_at(bytes.end - 1)]);
        let shifted = |span: Span, offset: usize| span.source.start + (offset - span.at) as u32;
        self.location.file.at(Range {
            start: if first.is_verbatim { shifted(first, bytes.start) } else { first.source.start },
            end: if last.is_verbatim { shifted(last, bytes.end) } else { last.source.end },
        })
    }

    /// Replaces placeholders. At each `opener`, `replace` is given the text after it, and answers with how much of
    /// that belongs to the placeholder and what stands for it.
    pub(crate) fn interpolate(&self, opener: &str, mut replace: impl FnMut(&str) -> (usize, String)) -> Self {
        let mut result = Self::empty(self.location.clone());
        let mut done = 0;
        while let Some(start) = self.value[done..].find(opener).map(|offset| done + offset) {
            result.push_part(self, done..start);
            let (length, replacement) = replace(&self.value[start + opener.len()..]);
            done = start + opener.len() + length;
            let fits = result.value.len() + replacement.len() <= self.value.len() + MAX_VALUE_SIZE;
            result.push(if fits { &replacement } else { UNKNOWN }, self.locate(start..done).range, false);
        }
        result.push_part(self, done..self.value.len());
        result
    }

    fn span_at(&self, offset: usize) -> usize {
        self.spans.partition_point(|span| span.at <= offset) - 1
    }
}
