//! Tells code from comments and from the text of strings, where Terraform draws those lines. It never fails.

use infralint_scan::Range;
use memchr::{memchr, memmem};

/// What a whole text is meant to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grammar {
    Body,
    Expression,
    Template,
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) range: Range,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Newline,
    Comment,
    /// A `/*` with no end, and all that follows it.
    UnclosedComment,
    /// A name. Any character outside ASCII counts as a letter.
    Word,
    Number,
    /// A number after a dot.
    Index,
    /// One character of punctuation.
    Symbol(u8),
    /// The `*` of `.*`.
    Splat,
    /// A character that code has no use for, or a `<<` that opens no heredoc.
    Stray,
    /// `==`, `=>`, `::`, `...` and the like.
    LongSymbol,
    OpenQuote,
    CloseQuote,
    /// The empty place where a line ends inside quotes. Code resumes there.
    MissingQuote,
    /// `<<MARKER` and its line ending.
    OpenHeredoc,
    /// The line of the closing marker, without its line ending.
    CloseHeredoc,
    /// Literal text in a string, heredoc or template.
    Text,
    /// `${` or `%{`, with any `~`.
    OpenSequence,
    /// Its `}`, with any `~`.
    CloseSequence,
}

impl Token {
    pub(crate) fn text(self, whole: &str) -> &str {
        &whole[self.range.bytes()]
    }
}

impl Kind {
    pub(crate) fn may_end_value(self) -> bool {
        let is_closer = matches!(self, Self::CloseQuote | Self::CloseHeredoc | Self::Symbol(b')' | b']' | b'}'));
        is_closer || matches!(self, Self::Word | Self::Number | Self::Index | Self::Splat)
    }
}

/// The tokens of a text, without the spaces between them.
pub(crate) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    follows_dot: bool,
    mode: Mode<'a>,
    outer_modes: Vec<Mode<'a>>,
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Code,
    Sequence { open_braces: u32 },
    Quoted,
    Heredoc { marker: &'a str },
    Template,
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        let is_code = matches!(self.mode, Mode::Code | Mode::Sequence { .. });
        if is_code {
            self.at += count_while(self.rest(), |byte| matches!(byte, b' ' | b'\t'));
        }
        if self.at == self.text.len() {
            return None;
        }
        let (kind, length) = if is_code { self.in_code() } else { self.in_text() };
        self.at += length;
        if !matches!(kind, Kind::Comment | Kind::Newline) {
            self.follows_dot = kind == Kind::Symbol(b'.');
        }
        Some(Token { kind, range: Range::new(self.at - length, self.at) })
    }
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(text: &'a str, grammar: Grammar) -> Self {
        let mode = if grammar == Grammar::Template { Mode::Template } else { Mode::Code };
        Self { text, at: 0, follows_dot: false, mode, outer_modes: Vec::new() }
    }

    #[inline]
    fn in_code(&mut self) -> (Kind, usize) {
        let rest = self.rest();
        match (rest, &mut self.mode) {
            ([b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..], _) => (Kind::Word, count_while(rest, is_word_byte)),
            ([b'0'..=b'9', ..], _) if self.follows_dot => (Kind::Index, number_length(rest)),
            ([b'0'..=b'9', ..], _) => (Kind::Number, number_length(rest)),
            ([b'\n', ..], _) => (Kind::Newline, 1),
            ([b'\r', b'\n', ..], _) => (Kind::Newline, 2),
            ([b'"', ..], _) => self.enter(Mode::Quoted, (Kind::OpenQuote, 1)),
            ([b'#', ..] | [b'/', b'/', ..], _) => (Kind::Comment, line_length(rest)),
            ([b'/', b'*', inside @ ..], _) => match memmem::find(inside, b"*/") {
                Some(length) => (Kind::Comment, length + 4),
                None => (Kind::UnclosedComment, rest.len()),
            },
            ([b'<', b'<', ..], _) => self.open_heredoc().unwrap_or((Kind::Stray, 2)),
            ([b'}', ..], Mode::Sequence { open_braces: 0 }) => self.leave((Kind::CloseSequence, 1)),
            ([b'~', b'}', ..], Mode::Sequence { open_braces: 0 }) => self.leave((Kind::CloseSequence, 2)),
            ([brace @ (b'{' | b'}'), ..], Mode::Sequence { open_braces }) => {
                *open_braces = if *brace == b'{' { *open_braces + 1 } else { *open_braces - 1 };
                (Kind::Symbol(*brace), 1)
            }
            ([b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..], _) => (Kind::LongSymbol, 2),
            ([b':', b':', ..] | [b'&', b'&', ..] | [b'|', b'|', ..], _) => (Kind::LongSymbol, 2),
            ([b'.', b'.', b'.', ..], _) => (Kind::LongSymbol, 3),
            ([b'*', ..], _) if self.follows_dot => (Kind::Splat, 1),
            ([symbol, ..], _) if is_symbol(*symbol) => (Kind::Symbol(*symbol), 1),
            _ => (Kind::Stray, 1),
        }
    }

    fn open_heredoc(&mut self) -> Option<(Kind, usize)> {
        let rest = self.rest();
        let start = if rest.starts_with(b"<<-") { 3 } else { 2 };
        let end = start + count_while(&rest[start..], is_word_byte);
        let marker = &self.text[self.at + start..self.at + end];
        let length = match rest[end..] {
            [b'\n', ..] => end + 1,
            [b'\r', b'\n', ..] => end + 2,
            _ => return None,
        };
        let is_name = marker.starts_with(|first: char| first.is_alphabetic() || first == '_');
        is_name.then(|| self.enter(Mode::Heredoc { marker }, (Kind::OpenHeredoc, length)))
    }

    fn in_text(&mut self) -> (Kind, usize) {
        let rest = self.rest();
        match (rest, self.mode) {
            ([b'$' | b'%', b'{', after @ ..], _) => {
                let length = if after.starts_with(b"~") { 3 } else { 2 };
                self.enter(Mode::Sequence { open_braces: 0 }, (Kind::OpenSequence, length))
            }
            ([b'"', ..], Mode::Quoted) => self.leave((Kind::CloseQuote, 1)),
            ([b'\n' | b'\r', ..], Mode::Quoted) => self.leave((Kind::MissingQuote, 0)),
            (_, Mode::Quoted) => (Kind::Text, text_length(rest, true)),
            (_, Mode::Heredoc { marker }) if self.text[..self.at].ends_with('\n') => {
                let line = &self.text[self.at..self.at + line_length(rest)];
                if line.trim() == marker {
                    return self.leave((Kind::CloseHeredoc, line.len()));
                }
                (Kind::Text, text_length(rest, false))
            }
            _ => (Kind::Text, text_length(rest, false)),
        }
    }

    fn enter(&mut self, mode: Mode<'a>, token: (Kind, usize)) -> (Kind, usize) {
        self.outer_modes.push(std::mem::replace(&mut self.mode, mode));
        token
    }

    fn leave(&mut self, token: (Kind, usize)) -> (Kind, usize) {
        self.mode = self.outer_modes.pop().unwrap_or(Mode::Code);
        token
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }
}

/// Up to a sequence or a closing quote, and no further than this line.
fn text_length(bytes: &[u8], is_quoted: bool) -> usize {
    let mut length = 0;
    loop {
        length += count_while(&bytes[length..], |byte| !matches!(byte, b'$' | b'%' | b'"' | b'\\' | b'\n' | b'\r'));
        length += match bytes[length..] {
            [] | [b'$' | b'%', b'{', ..] => return length,
            [b'"' | b'\n' | b'\r', ..] if is_quoted => return length,
            [b'\n', ..] => return length + 1,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            [b'\\', b'"' | b'\\', ..] => 2,
            _ => 1,
        };
    }
}

/// Terraform takes digits, points and exponents in any order, short of a final point, and judges them afterwards.
fn number_length(bytes: &[u8]) -> usize {
    let (mut seen, mut length) = (0, 0);
    loop {
        seen += match bytes[seen..] {
            [b'0'..=b'9' | b'.', ..] => 1,
            [b'e' | b'E', b'0'..=b'9', ..] => 2,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
            _ => return length,
        };
        if bytes[seen - 1] != b'.' {
            length = seen;
        }
    }
}

/// Without the line ending.
fn line_length(bytes: &[u8]) -> usize {
    memchr(b'\n', bytes).map_or(bytes.len(), |end| end - usize::from(bytes[..end].ends_with(b"\r")))
}

fn is_symbol(byte: u8) -> bool {
    let is_bracket = matches!(byte, b'{' | b'}' | b'[' | b']' | b'(' | b')');
    is_bracket
        || matches!(byte, b'=' | b'.' | b',' | b':' | b'?' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%')
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..)
}

fn count_while(bytes: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|byte| !accepts(*byte)).unwrap_or(bytes.len())
}
