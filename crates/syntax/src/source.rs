//! A text to parse, and where it lies in its file.

use infralint_scan::Range;

use crate::SyntaxError;

/// A whole file, or a piece of one such as a decoded JSON string.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) text: &'a str,
    /// How many bytes of the piece come before `text`.
    skipped: usize,
    /// Ascending, and the first is at the start of the piece.
    anchors: &'a [Anchor],
}

/// A place from which a piece and its file run side by side, up to the next anchor.
pub(crate) struct Anchor {
    pub(crate) in_piece: usize,
    pub(crate) in_file: usize,
}

impl<'a> Source<'a> {
    pub(crate) fn whole(text: &'a str) -> Self {
        Self::piece(text, &[Anchor { in_piece: 0, in_file: 0 }])
    }

    pub(crate) fn piece(text: &'a str, anchors: &'a [Anchor]) -> Self {
        Self { text, skipped: 0, anchors }
    }

    /// The same source without its first bytes.
    pub(crate) fn skip(self, count: usize) -> Self {
        Self { text: &self.text[count..], skipped: self.skipped + count, ..self }
    }

    /// Where these bytes of the text are in the file.
    pub(crate) fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range::new(self.offset(bytes.start), self.offset(bytes.end))
    }

    /// Moves an error from its place in the text to its place in the file.
    pub(crate) fn place(&self, error: SyntaxError) -> SyntaxError {
        SyntaxError { range: self.range(error.range.bytes()), ..error }
    }

    fn offset(&self, in_text: usize) -> usize {
        let in_piece = self.skipped + in_text;
        let anchor = &self.anchors[self.anchors.partition_point(|anchor| anchor.in_piece <= in_piece) - 1];
        anchor.in_file + (in_piece - anchor.in_piece)
    }
}
