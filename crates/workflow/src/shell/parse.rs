//! The shell's grammar, above words. Any text parses: what is not understood is passed over.

use std::rc::Rc;

use super::word::RawWord;
use crate::text::Text;

pub(super) const MAX_NESTING: usize = 32;

const CLOSING_KEYWORDS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

pub(super) enum Command {
    Simple(Vec<RawWord>),
    Sequence(Vec<Command>),
    /// Commands joined by `&&` and `||`. The first is joined by `&&`.
    Chain(Vec<(Joint, Command)>),
    Not(Box<Command>),
    Pipeline(Vec<Command>),
    Subshell(Box<Command>),
    /// Conditions with their bodies, and the `else`.
    If(Vec<(Command, Command)>, Box<Command>),
    /// The subject, and each arm's patterns and body.
    Case(RawWord, Vec<(Vec<RawWord>, Command)>),
    /// The variable, its values and the body.
    For(RawWord, Vec<RawWord>, Box<Command>),
    /// A loop that may run any number of times, with its condition as part of the body.
    Loop(Box<Command>),
    Function(String, Rc<Command>),
    /// A command whose output goes to a file.
    Redirected(Box<Command>, RawWord),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joint {
    And,
    Or,
}

/// `None` if the script nests deeper than [`MAX_NESTING`].
pub(super) fn parse(text: &Text) -> Option<Command> {
    let mut parser = Parser::new(text);
    let script = parser.script();
    (!parser.is_too_deep).then_some(script)
}

/// The words that `text` starts with.
pub(super) fn words(text: &Text) -> Vec<RawWord> {
    let mut parser = Parser::new(text);
    std::iter::from_fn(|| parser.word()).collect()
}

pub(super) struct Parser<'a> {
    pub(super) text: &'a Text,
    pub(super) at: usize,
    pub(super) end: usize,
    depth: usize,
    is_too_deep: bool,
    /// The delimiters of the here-documents that start on the next line.
    heredocs: Vec<String>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a Text) -> Self {
        Self { text, at: 0, end: text.as_str().len(), depth: 0, is_too_deep: false, heredocs: Vec::new() }
    }

    /// Everything up to the end, passing over closers that close nothing.
    pub(super) fn script(&mut self) -> Command {
        let mut commands = vec![self.sequence()];
        while self.advance().is_some() {
            commands.push(self.sequence());
        }
        Command::Sequence(commands)
    }

    /// Commands up to whatever closes them.
    pub(super) fn sequence(&mut self) -> Command {
        let mut commands = Vec::new();
        loop {
            self.skip_lines();
            let is_closed = [")", ";;", ";&"].iter().any(|closer| self.rest().starts_with(closer));
            if is_closed || self.rest().is_empty() || CLOSING_KEYWORDS.contains(&self.bare_word()) {
                return Command::Sequence(commands);
            }
            let start = self.at;
            commands.push(self.chain());
            if self.at == start {
                commands.pop();
                self.advance();
            }
        }
    }

    fn chain(&mut self) -> Command {
        let mut links = vec![(Joint::And, self.pipeline())];
        while let Some(joint) = self.eat("&&").then_some(Joint::And).or_else(|| self.eat("||").then_some(Joint::Or)) {
            self.skip_lines();
            links.push((joint, self.pipeline()));
        }
        if links.len() == 1 { links.remove(0).1 } else { Command::Chain(links) }
    }

    fn pipeline(&mut self) -> Command {
        let is_negated = self.eat_keyword("!");
        let mut commands = vec![self.command()];
        while !self.rest().starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            commands.push(self.command());
        }
        let command = if commands.len() == 1 { commands.remove(0) } else { Command::Pipeline(commands) };
        if is_negated { Command::Not(Box::new(command)) } else { command }
    }

    /// A command with its redirections, and the blanks after it.
    fn command(&mut self) -> Command {
        let compound = self.nested(Self::compound).flatten();
        let (mut words, mut target) = (Vec::new(), None);
        loop {
            if self.redirection(&mut target) {
                continue;
            }
            let Some(word) = compound.is_none().then(|| self.word()).flatten() else { break };
            words.push(word);
        }
        let command = compound.unwrap_or(Command::Simple(words));
        match target {
            Some(target) => Command::Redirected(Box::new(command), target),
            None => command,
        }
    }

    fn compound(&mut self) -> Option<Command> {
        self.skip_blanks();
        let keyword = self.bare_word();
        if self.rest().starts_with("((") {
            self.skip_brackets('(', ')');
            return Some(Command::Simple(vec![self.unknown_word()]));
        }
        if self.eat("(") {
            return Some(Command::Subshell(Box::new(self.sequence_before(")"))));
        }
        let start = self.at;
        self.at += keyword.len();
        Some(match keyword {
            "{" => self.sequence_before("}"),
            "[[" => self.test(start),
            "if" => self.conditional(),
            "case" => self.case(),
            "for" | "select" => self.for_loop(),
            "while" | "until" => Command::Loop(Box::new(Command::Sequence(vec![self.sequence(), self.loop_body()]))),
            "function" => {
                self.skip_blanks();
                let name = self.bare_word();
                self.at += name.len();
                self.eat("()");
                self.function(name)
            }
            name if !name.is_empty() && !name.contains(['=', '$', '"', '\'']) && self.eat("()") => self.function(name),
            _ => {
                self.at = start;
                return None;
            }
        })
    }

    fn function(&mut self, name: &str) -> Command {
        self.skip_lines();
        Command::Function(name.to_owned(), Rc::new(self.command()))
    }

    fn conditional(&mut self) -> Command {
        let mut branches = vec![(self.sequence_before("then"), self.sequence())];
        while self.eat_keyword("elif") {
            branches.push((self.sequence_before("then"), self.sequence()));
        }
        self.eat_keyword("else");
        Command::If(branches, Box::new(self.sequence_before("fi")))
    }

    fn case(&mut self) -> Command {
        let subject = self.word().unwrap_or_else(|| self.unknown_word());
        self.skip_lines();
        self.eat_keyword("in");
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.eat_keyword("esac") {
                break;
            }
            self.eat("(");
            let patterns: Vec<_> = std::iter::from_fn(|| self.word().inspect(|_| _ = self.eat("|"))).collect();
            if !self.eat(")") {
                break;
            }
            arms.push((patterns, self.sequence()));
            let _ = self.eat(";;&") || self.eat(";;") || self.eat(";&");
        }
        Command::Case(subject, arms)
    }

    fn for_loop(&mut self) -> Command {
        let Some(name) = self.word() else {
            self.skip_brackets('(', ')');
            return Command::Loop(Box::new(self.loop_body()));
        };
        self.skip_lines();
        let items = if self.eat_keyword("in") {
            std::iter::from_fn(|| self.word()).collect()
        } else {
            vec![self.unknown_word()]
        };
        Command::For(name, items, Box::new(self.loop_body()))
    }

    fn loop_body(&mut self) -> Command {
        self.eat(";");
        self.skip_lines();
        self.eat_keyword("do");
        self.sequence_before("done")
    }

    /// Inside `[[ … ]]`, operators are words.
    fn test(&mut self, start: usize) -> Command {
        let mut words = vec![self.literal_word(start)];
        loop {
            self.skip_lines();
            if self.rest().is_empty() || self.eat_keyword("]]") {
                return Command::Simple(words);
            }
            let start = self.at;
            words.push(self.word().unwrap_or_else(|| {
                let _ = self.eat("&&") || self.eat("||") || self.advance().is_some();
                self.literal_word(start)
            }));
        }
    }

    pub(super) fn sequence_before(&mut self, closer: &str) -> Command {
        let sequence = self.sequence();
        self.eat(closer);
        sequence
    }

    /// Passes a redirection, if one is next. Where it sends standard output to a file, that becomes `target`.
    fn redirection(&mut self, target: &mut Option<RawWord>) -> bool {
        self.skip_blanks();
        let rest = self.rest();
        let operator = rest.strip_prefix(|first: char| first.is_ascii_digit() || first == '&').unwrap_or(rest);
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"];
        let Some(found) = operators.into_iter().find(|candidate| operator.starts_with(candidate)) else { return false };
        if operator[1..].starts_with('(') {
            return false;
        }
        self.at += rest.len() - operator.len() + found.len();
        self.skip_blanks();
        let start = self.at;
        let word = self.word();
        if matches!(found, "<<" | "<<-") {
            self.heredocs.push(self.text.as_str()[start..self.at].replace(['"', '\'', '\\'], ""));
        } else if found.starts_with('>') && rest.starts_with(['>', '1', '&']) {
            *target = word;
        }
        true
    }

    /// Runs `inside` one level down. Too far down, it gives up on the script.
    pub(super) fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_NESTING {
            (self.is_too_deep, self.at) = (true, self.end);
            return None;
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        Some(result)
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text.as_str()[self.at..self.end]
    }

    pub(super) fn advance(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|letter| self.at += letter.len_utf8())
    }

    /// The next word as it is spelt, for comparing with keywords.
    fn bare_word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(super::word::ends_word).unwrap_or(rest.len())]
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.take(token)
    }

    /// Like [`Self::eat`], with no blanks before the token.
    pub(super) fn take(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.bare_word() == keyword && self.take(keyword)
    }

    /// Passes spaces, continued lines and a comment.
    pub(super) fn skip_blanks(&mut self) {
        while self.rest().starts_with([' ', '\t', '\r', '\\']) {
            if !self.rest().starts_with('\\') {
                self.at += 1;
            } else if !self.take("\\\n") && !self.take("\\\r\n") {
                return;
            }
        }
        if self.rest().starts_with('#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    /// Passes blanks, line ends and the here-documents that follow them.
    pub(super) fn skip_lines(&mut self) {
        while self.eat("\n") {
            for delimiter in std::mem::take(&mut self.heredocs) {
                let mut lines = self.rest().split_inclusive('\n').inspect(|line| self.at += line.len());
                lines.find(|line| line.trim() == delimiter);
            }
        }
    }

    /// Passes a bracket, and everything up to the one that closes it.
    pub(super) fn skip_brackets(&mut self, open: char, close: char) {
        let mut depth = 0;
        while let Some(letter) = self.advance() {
            depth += i32::from(letter == open) - i32::from(letter == close);
            if depth <= 0 {
                return;
            }
        }
    }
}
