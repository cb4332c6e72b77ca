//! Follows what is open at each token, which decides what a newline, a brace or a colon means.

use infralint_scan::Range;

use super::Role;
use crate::SyntaxError;
use crate::error::Result;
use crate::tokens::{Grammar, Kind, Token};

/// The constructs that are open at some point of a text.
pub(crate) struct Nesting<'a> {
    text: &'a str,
    current: Level,
    outer: Vec<Level>,
    /// The last token that was not a comment or a meaningless newline.
    previous: Token,
}

#[derive(Clone, Copy)]
struct Level {
    construct: Construct,
    opening: Range,
    stage: Stage,
    /// How many `?` still wait for their `:`.
    open_conditionals: u32,
}

/// Something that opens and closes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Construct {
    File,
    /// A whole text that is one expression or template.
    Fragment,
    Block,
    Object,
    ForObject,
    Brackets,
    Parentheses,
    Quotes,
    Heredoc,
    Sequence,
}

/// How far the current item of a body or object has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Start,
    Key,
    Value,
}

impl<'a> Nesting<'a> {
    pub(crate) fn new(text: &'a str, grammar: Grammar) -> Self {
        let construct = if grammar == Grammar::Body { Construct::File } else { Construct::Fragment };
        let previous = Token { kind: Kind::Newline, range: Range::default() };
        Self { text, current: Level::new(construct, Range::default()), outer: Vec::new(), previous }
    }

    pub(crate) fn previous(&self) -> Token {
        self.previous
    }

    /// Takes the next token.
    #[inline]
    pub(crate) fn advance(&mut self, token: Token) -> Result<Role> {
        let role = match (token.kind, self.current.construct) {
            (Kind::Comment, _) => return Ok(Role::Plain),
            (Kind::UnclosedComment, _) => {
                let opening = Range { end: token.range.start + 2, ..token.range };
                return Err(SyntaxError::new(opening, "this comment has no closing `*/`"));
            }
            (_, Construct::File | Construct::Block) => self.in_body(token),
            (_, Construct::Object) => self.in_object(token)?,
            (Kind::Newline, _) => Role::Space,
            _ => Role::Plain,
        };
        if !matches!(role, Role::Space) {
            self.open_or_close(token)?;
            self.previous = token;
        }
        Ok(role)
    }

    /// Checks that nothing is left open.
    pub(crate) fn finish(&self) -> Result<()> {
        if self.outer.is_empty() { Ok(()) } else { Err(self.current.unclosed()) }
    }

    fn in_body(&mut self, token: Token) -> Role {
        match token.kind {
            Kind::Newline => self.current.stage = Stage::Start,
            Kind::Symbol(b'=') => self.current.stage = Stage::Value,
            _ => {}
        }
        Role::Plain
    }

    fn in_object(&mut self, token: Token) -> Result<Role> {
        let level = &mut self.current;
        let fault = |message| Err(SyntaxError::new(token.range, message));
        match (token.kind, level.stage) {
            (Kind::Newline, Stage::Start) => return Ok(Role::Space),
            (Kind::Word, Stage::Start)
                if self.previous.range == level.opening && &self.text[token.range.bytes()] == "for" =>
            {
                level.construct = Construct::ForObject;
            }
            (Kind::Symbol(b',' | b'=' | b':'), Stage::Start) => return fault("expected a key or `}`"),
            (Kind::Newline | Kind::Symbol(b',' | b'}'), Stage::Key) => return fault("expected `=` after the key"),
            (Kind::Symbol(b'}'), Stage::Value) if matches!(self.previous.kind, Kind::Symbol(b'=' | b':')) => {
                return fault("expected a value");
            }
            (Kind::Symbol(b'}'), _) => return Ok(Role::EndOfObject(level.opening.start as usize)),
            (Kind::Symbol(b'?'), _) => level.open_conditionals += 1,
            (Kind::Symbol(b':'), _) if level.open_conditionals > 0 => level.open_conditionals -= 1,
            (Kind::Symbol(b'=' | b':'), Stage::Key) => {
                level.stage = Stage::Value;
                return Ok(Role::Separator);
            }
            (Kind::Newline | Kind::Symbol(b','), Stage::Value) => {
                level.stage = Stage::Start;
                return Ok(Role::Separator);
            }
            (_, Stage::Start) => level.stage = Stage::Key,
            _ => {}
        }
        Ok(Role::Plain)
    }

    #[inline]
    fn open_or_close(&mut self, token: Token) -> Result<()> {
        let Level { construct, stage, .. } = self.current;
        let opened = match token.kind {
            Kind::Symbol(b'{') if matches!(construct, Construct::File | Construct::Block) && stage != Stage::Value => {
                Construct::Block
            }
            Kind::Symbol(b'{') => Construct::Object,
            Kind::Symbol(b'[') => Construct::Brackets,
            Kind::Symbol(b'(') => Construct::Parentheses,
            Kind::OpenQuote => Construct::Quotes,
            Kind::OpenHeredoc => Construct::Heredoc,
            Kind::OpenSequence => Construct::Sequence,
            Kind::Symbol(b'}' | b']' | b')') | Kind::CloseQuote | Kind::CloseHeredoc | Kind::CloseSequence => {
                return self.close(token);
            }
            Kind::MissingQuote => return Err(self.current.unclosed()),
            _ => return Ok(()),
        };
        self.outer.push(std::mem::replace(&mut self.current, Level::new(opened, token.range)));
        Ok(())
    }

    fn close(&mut self, token: Token) -> Result<()> {
        let Some(outer) = self.outer.pop() else {
            return Err(SyntaxError::new(token.range, "this bracket closes nothing"));
        };
        if self.current.construct.closer() != Some(token.kind) {
            return Err(self.current.unclosed());
        }
        self.current = outer;
        Ok(())
    }
}

impl Level {
    fn new(construct: Construct, opening: Range) -> Self {
        Self { construct, opening, stage: Stage::Start, open_conditionals: 0 }
    }

    fn unclosed(&self) -> SyntaxError {
        SyntaxError::new(self.opening, "this is never closed")
    }
}

impl Construct {
    fn closer(self) -> Option<Kind> {
        Some(match self {
            Self::File | Self::Fragment => return None,
            Self::Block | Self::Object | Self::ForObject => Kind::Symbol(b'}'),
            Self::Brackets => Kind::Symbol(b']'),
            Self::Parentheses => Kind::Symbol(b')'),
            Self::Quotes => Kind::CloseQuote,
            Self::Heredoc => Kind::CloseHeredoc,
            Self::Sequence => Kind::CloseSequence,
        })
    }
}
