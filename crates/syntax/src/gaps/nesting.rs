//! Follows what is open at each token, which decides what a newline, a brace or a colon means.

use infralint_scan::Range;

use super::construct::Construct;
use crate::SyntaxError;
use crate::error::Result;
use crate::tokens::{Grammar, Kind, Token};

/// The constructs that are open at some point of a text.
pub(super) struct Nesting<'a> {
    text: &'a str,
    current: Level,
    outer: Vec<Level>,
    /// The last token that was not a comment or a meaningless newline.
    previous: Token,
}

/// What a token does, where its kind does not tell.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Plain,
    /// A comment, or a newline that ends nothing.
    Space,
    /// What ends an object's key or its value.
    Separator,
    /// The brace that ends the object opened at this offset.
    EndOfObject(u32),
}

#[derive(Clone, Copy)]
struct Level {
    construct: Construct,
    opening: Range,
    stage: Stage,
    /// How many `?` still wait for their `:`.
    open_conditionals: u32,
}

/// How far the current item of a body or object has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Start,
    /// In the key or block header that starts with this token.
    Key(Range),
    Value,
}

impl<'a> Nesting<'a> {
    pub(super) fn new(text: &'a str, grammar: Grammar) -> Self {
        let construct = if grammar == Grammar::Body { Construct::File } else { Construct::Fragment };
        let previous = Token { kind: Kind::Newline, range: Range::default() };
        Self { text, current: Level::new(construct, Range::default()), outer: Vec::new(), previous }
    }

    pub(super) fn previous(&self) -> Token {
        self.previous
    }

    pub(super) fn innermost(&self) -> Construct {
        self.current.construct
    }

    /// Takes the next token.
    #[inline]
    pub(super) fn advance(&mut self, token: Token) -> Result<Role> {
        let role = match (token.kind, self.current.construct) {
            (Kind::Comment, _) => Role::Space,
            (_, Construct::File | Construct::Block) => self.in_body(token)?,
            (_, Construct::Object) => self.in_object(token)?,
            (Kind::Newline, _) => Role::Space,
            (_, Construct::Sequence) if self.follows_directive_opening() => self.directive(token)?,
            _ => Role::Plain,
        };
        if !matches!(role, Role::Space) {
            self.open_or_close(token)?;
            self.previous = token;
        }
        Ok(role)
    }

    /// Checks that nothing is left open.
    pub(super) fn finish(&self) -> Result<()> {
        match (self.current.construct, self.previous.kind) {
            (Construct::File, Kind::CloseHeredoc) => {
                Err(SyntaxError::new(self.previous.range, "a heredoc's closing marker needs a newline after it"))
            }
            (Construct::File | Construct::Fragment, _) => Ok(()),
            _ => Err(self.unclosed()),
        }
    }

    fn in_body(&mut self, token: Token) -> Result<Role> {
        self.current.stage = match (token.kind, self.current.stage) {
            (Kind::Newline, Stage::Value) if !self.previous.kind.may_end_value() => return Err(self.missing_value()),
            (Kind::Newline, _) => Stage::Start,
            (Kind::Word, Stage::Start) => Stage::Key(token.range),
            (Kind::Symbol(b'}' | b']' | b')'), stage) => stage,
            (kind, Stage::Start) => return Err(SyntaxError::new(token.range, bad_start_of_line(kind))),
            (Kind::Symbol(b'='), _) => Stage::Value,
            (_, stage) => stage,
        };
        Ok(Role::Plain)
    }

    fn in_object(&mut self, token: Token) -> Result<Role> {
        let level = &mut self.current;
        match (token.kind, level.stage) {
            (Kind::Newline, Stage::Start) => return Ok(Role::Space),
            (Kind::Word, Stage::Start) if self.previous.range == level.opening && token.text(self.text) == "for" => {
                level.construct = Construct::ForObject;
            }
            (Kind::Symbol(b',' | b'=' | b':' | b'?'), Stage::Start) => {
                return Err(SyntaxError::new(token.range, "expected a key or `}`"));
            }
            (Kind::Newline | Kind::Symbol(b',' | b'}'), Stage::Key(key)) => {
                return Err(SyntaxError::new(key, "expected `=` and a value after this key of an object"));
            }
            (Kind::Newline | Kind::Symbol(b',' | b'}'), Stage::Value) if !self.previous.kind.may_end_value() => {
                return Err(self.missing_value());
            }
            (Kind::Symbol(b'}'), _) => return Ok(Role::EndOfObject(level.opening.start)),
            (Kind::Symbol(b'?'), _) => level.open_conditionals += 1,
            (Kind::Symbol(b':'), _) if level.open_conditionals > 0 => level.open_conditionals -= 1,
            (Kind::Symbol(b'=' | b':'), Stage::Key(_)) => {
                level.stage = Stage::Value;
                return Ok(Role::Separator);
            }
            (Kind::Newline | Kind::Symbol(b','), Stage::Value) => {
                level.stage = Stage::Start;
                return Ok(Role::Separator);
            }
            (_, Stage::Start) => level.stage = Stage::Key(token.range),
            _ => {}
        }
        Ok(Role::Plain)
    }

    fn follows_directive_opening(&self) -> bool {
        self.previous.kind == Kind::OpenSequence && self.previous.text(self.text).starts_with('%')
    }

    /// A directive's keyword opens or closes a level just outside its own sequence.
    fn directive(&mut self, keyword: Token) -> Result<Role> {
        let place = Range { end: keyword.range.end, ..self.current.opening };
        let around = self.outer.last_mut().expect("a sequence is inside something");
        match (keyword.text(self.text), around.construct) {
            ("if", _) => self.outer.push(Level::new(Construct::If, place)),
            ("for", _) => self.outer.push(Level::new(Construct::For, place)),
            ("else", Construct::If) => around.construct = Construct::Else,
            ("endif", Construct::If | Construct::Else) | ("endfor", Construct::For) => drop(self.outer.pop()),
            ("endif" | "endfor", Construct::If | Construct::Else | Construct::For) => return Err(around.unclosed()),
            ("else" | "endif" | "endfor", _) => return Err(SyntaxError::new(place, "this directive ends nothing")),
            _ => {
                let message = "expected `if`, `else`, `endif`, `for` or `endfor`; for a literal `%{`, write `%%{`";
                return Err(SyntaxError::new(self.current.opening, message));
            }
        }
        Ok(Role::Plain)
    }

    #[inline]
    fn open_or_close(&mut self, token: Token) -> Result<()> {
        let opened = match token.kind {
            Kind::Symbol(b'{') => match (self.current.construct, self.current.stage) {
                (Construct::File | Construct::Block, Stage::Key(_)) => Construct::Block,
                _ => Construct::Object,
            },
            Kind::Symbol(b'[') => Construct::Brackets,
            Kind::Symbol(b'(') => Construct::Parentheses,
            Kind::OpenQuote => Construct::Quotes,
            Kind::OpenHeredoc => Construct::Heredoc,
            Kind::OpenSequence => Construct::Sequence,
            Kind::Symbol(b'}' | b']' | b')') | Kind::CloseQuote | Kind::CloseHeredoc | Kind::CloseSequence => {
                return self.close(token);
            }
            Kind::MissingQuote => return Err(self.unclosed()),
            _ => return Ok(()),
        };
        self.outer.push(std::mem::replace(&mut self.current, Level::new(opened, token.range)));
        Ok(())
    }

    fn close(&mut self, token: Token) -> Result<()> {
        if let Some(outer) = self.outer.pop_if(|_| self.current.construct.is_closed_by(token.kind)) {
            self.current = outer;
            return Ok(());
        }
        if self.outer.iter().any(|level| level.construct.is_closed_by(token.kind)) {
            return Err(self.unclosed());
        }
        Err(SyntaxError::new(token.range, format!("this `{}` closes nothing", token.text(self.text))))
    }

    fn unclosed(&self) -> SyntaxError {
        match (self.current.construct, self.outer.last()) {
            // In `"${x"`, the quote that was meant to close the string opens another.
            (Construct::Quotes, Some(outer)) if outer.construct == Construct::Sequence => outer.unclosed(),
            _ => self.current.unclosed(),
        }
    }

    fn missing_value(&self) -> SyntaxError {
        let message = match self.previous.kind {
            Kind::Symbol(b'.') => "expected a name after `.`",
            Kind::Symbol(b',') => "a newline ends an argument; remove this comma",
            _ => "expected a value after this, on the same line; only inside parentheses may it be on the next",
        };
        SyntaxError::new(self.previous.range, message)
    }
}

impl Level {
    fn new(construct: Construct, opening: Range) -> Self {
        Self { construct, opening, stage: Stage::Start, open_conditionals: 0 }
    }

    fn unclosed(&self) -> SyntaxError {
        let mut opening = self.opening;
        if self.construct == Construct::Heredoc {
            opening.end = opening.start + "<<".len() as u32;
        }
        SyntaxError::new(opening, self.construct.unclosed())
    }
}

fn bad_start_of_line(kind: Kind) -> &'static str {
    match kind {
        Kind::OpenQuote => "the name of an argument or block cannot be in quotes",
        Kind::Symbol(b'?' | b':' | b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>' | b'.') | Kind::LongSymbol => {
            "expected an argument or a block; to continue an expression from the line above, put it in parentheses"
        }
        _ => "expected an argument or a block",
    }
}
