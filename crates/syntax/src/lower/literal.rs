//! What literal text stands for: escapes, `~` markers and the indentation of `<<-`.

use std::borrow::Cow;
use std::sync::Arc;

use super::Bytes;
use crate::SyntaxError;
use crate::error::Result;
use crate::source::Source;

/// Reads the stretches of literal text in one string, heredoc or template file.
pub(super) struct Literals<'a> {
    source: Source<'a>,
    /// What lies between the quotes or markers.
    contents: Bytes,
    is_quoted: bool,
    /// How many characters to remove from the start of each line.
    indentation: usize,
}

/// A line, or the part of one beside a sequence, with `~` markers applied.
struct Line<'a> {
    text: &'a str,
    /// Whether the text before it still ends in a newline.
    is_at_margin: bool,
}

impl<'a> Literals<'a> {
    pub(super) fn bare(source: Source<'a>) -> Self {
        Self { source, contents: 0..source.text.len(), is_quoted: false, indentation: 0 }
    }

    /// For the quoted string or heredoc at `whole`. Only `<<-` asks for all its stretches beforehand.
    pub(super) fn delimited(source: Source<'a>, whole: Bytes, stretches: impl FnOnce() -> Vec<Bytes>) -> Self {
        let written = &source.text[whole.clone()];
        if written.starts_with('"') {
            return Self { source, contents: whole.start + 1..whole.end - 1, is_quoted: true, indentation: 0 };
        }
        let after = |newline: Option<usize>| whole.start + newline.map_or(0, |at| at + 1);
        let mut heredoc =
            Self { contents: after(written.find('\n'))..after(written.rfind('\n')), ..Self::bare(source) };
        if written.starts_with("<<-") {
            let indentations = stretches().into_iter().filter_map(|span| heredoc.least_indentation(heredoc.clip(span)));
            heredoc.indentation = indentations.min().unwrap_or(0);
        }
        heredoc
    }

    /// A stretch without the quotes or markers that it may take in.
    pub(super) fn clip(&self, span: Bytes) -> Bytes {
        span.start.max(self.contents.start)..span.end.min(self.contents.end)
    }

    pub(super) fn decode(&self, stretch: Bytes) -> Result<Arc<str>> {
        if self.is_quoted {
            let (strips_start, strips_end) = self.strip_markers(&stretch);
            return Ok(strip(&self.unescape(stretch)?, strips_start, strips_end).into());
        }
        let mut text = String::with_capacity(stretch.len());
        for line in self.lines(stretch) {
            let removed = if line.indentation().is_some() { self.indentation } else { 0 };
            let start = line.text.char_indices().nth(removed).map_or(line.text.len(), |(at, _)| at);
            text.push_str(&line.text[start..]);
        }
        Ok(unescape_sequences(&text).into())
    }

    fn least_indentation(&self, stretch: Bytes) -> Option<usize> {
        let precedes_sequence = stretch.end < self.contents.end;
        let ends_at_margin = || self.lines(stretch.clone()).last().is_none_or(|line| line.text.ends_with('\n'));
        if precedes_sequence && ends_at_margin() {
            return Some(0);
        }
        self.lines(stretch).filter_map(|line| line.indentation()).min()
    }

    /// Outside quotes a `~` reaches no further than one line, and acts before indentation is measured.
    fn lines(&self, stretch: Bytes) -> impl Iterator<Item = Line<'a>> {
        let (mut strips_start, strips_end) = self.strip_markers(&stretch);
        let mut is_at_margin = stretch.start == self.contents.start;
        let mut lines = self.source.text[stretch].split_inclusive('\n').peekable();
        std::iter::from_fn(move || {
            let text = strip(lines.next()?, std::mem::take(&mut strips_start), strips_end && lines.peek().is_none());
            Some(Line { text, is_at_margin: std::mem::replace(&mut is_at_margin, text.ends_with('\n')) })
        })
    }

    fn strip_markers(&self, stretch: &Bytes) -> (bool, bool) {
        let text = self.source.text.as_bytes();
        (text[..stretch.start].ends_with(b"~}"), matches!(text[stretch.end..], [b'$' | b'%', b'{', b'~', ..]))
    }

    fn unescape(&self, stretch: Bytes) -> Result<Cow<'a, str>> {
        let mut rest = &self.source.text[stretch.clone()];
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('\\') {
            let Some((character, length)) = escaped_character(after) else {
                let backslash = stretch.end - after.len() - 1;
                return Err(SyntaxError::new(self.source.range(backslash..backslash + 1), INVALID_ESCAPE));
            };
            text.push_str(&unescape_sequences(before));
            text.push(character);
            rest = &after[length..];
        }
        let last = unescape_sequences(rest);
        Ok(if text.is_empty() { last } else { Cow::Owned(text + &last) })
    }
}

impl Line<'_> {
    /// None if it starts no line or is blank: `<<-` neither measures nor changes those.
    fn indentation(&self) -> Option<usize> {
        let is_blank = self.text.ends_with('\n') && self.text.trim_start().is_empty();
        (self.is_at_margin && !is_blank).then(|| self.text.chars().take_while(|next| next.is_whitespace()).count())
    }
}

const INVALID_ESCAPE: &str =
    r#"a backslash must start one of `\n`, `\r`, `\t`, `\"`, `\uNNNN` and `\UNNNNNNNN`; write `\\` for a backslash"#;

/// What the text after a backslash stands for, and how many bytes spell it.
fn escaped_character(text: &str) -> Option<(char, usize)> {
    let length = match text.bytes().next()? {
        b'n' => return Some(('\n', 1)),
        b'r' => return Some(('\r', 1)),
        b't' => return Some(('\t', 1)),
        same @ (b'"' | b'\\') => return Some((same.into(), 1)),
        b'u' => 5,
        b'U' => 9,
        _ => return None,
    };
    let code = text.get(1..length)?.chars().try_fold(0, |code, digit| Some(code << 4 | digit.to_digit(16)?))?;
    Some((char::from_u32(code)?, length))
}

fn unescape_sequences(text: &str) -> Cow<'_, str> {
    if !text.contains('{') {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace("$${", "${").replace("%%{", "%{"))
}

fn strip(text: &str, start: bool, end: bool) -> &str {
    let text = if start { text.trim_start() } else { text };
    if end { text.trim_end() } else { text }
}
