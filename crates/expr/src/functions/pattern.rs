//! Go's regular expressions, rewritten for the `regex` crate.
//!
//! In Go, `\w`, `\d`, `\s` and `\b` are ASCII, a brace that opens no repetition is literal, `\Q…\E` quotes, and
//! classes have neither nesting nor set operators.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use crate::error::{Fault, Outcome};
use crate::limits;

/// How many patterns a thread keeps compiled.
const CACHE_CAPACITY: usize = 128;
/// Go's bound on a counted repetition.
const MOST_REPETITIONS: u32 = 1000;

thread_local! {
    static COMPILED: RefCell<FxHashMap<Box<str>, Rc<Regex>>> = RefCell::default();
}

pub(super) fn compile(source: &str) -> Outcome<Rc<Regex>> {
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(source) {
            return Ok(Rc::clone(regex));
        }
        let regex = Rc::new(build(source)?);
        if compiled.len() == CACHE_CAPACITY {
            compiled.clear();
        }
        compiled.insert(source.into(), Rc::clone(&regex));
        Ok(regex)
    })
}

fn build(source: &str) -> Outcome<Regex> {
    let too_large =
        || Fault::Limit(format!("the pattern is larger than the limit of {} MiB", limits::REGEX_SIZE >> 20));
    let invalid = || Fault::from("the pattern is not a valid regular expression");
    if source.len() > limits::REGEX_SIZE / limits::ELEMENT_SIZE {
        return Err(too_large());
    }
    let translated = Translator { rest: source, output: String::new() }.translate().ok_or_else(invalid)?;
    RegexBuilder::new(&translated).octal(true).size_limit(limits::REGEX_SIZE).build().map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => too_large(),
        // Go allows these two.
        regex::Error::Syntax(message) if message.contains("duplicate capture") || message.contains("nested") => {
            Fault::Undecided
        }
        _ => invalid(),
    })
}

/// Its methods give `None` for what Go refuses.
struct Translator<'a> {
    rest: &'a str,
    output: String,
}

impl Translator<'_> {
    fn translate(mut self) -> Option<String> {
        let mut follows_repetition = false;
        while let Some(character) = self.next() {
            let is_repetition = match character {
                '*' | '+' | '?' => {
                    self.output.push(character);
                    true
                }
                '{' => self.braces()?,
                _ => self.atom(character).map(|()| false)?,
            };
            if is_repetition && follows_repetition {
                return None;
            }
            if is_repetition && self.take("?") {
                self.output.push('?');
            }
            follows_repetition = is_repetition;
        }
        Some(self.output)
    }

    fn atom(&mut self, character: char) -> Option<()> {
        match character {
            '\\' if self.take("Q") => {
                let (quoted, rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
                self.output.push_str(&regex::escape(quoted));
                self.rest = rest;
            }
            '\\' if self.take("b") => self.output.push_str(r"(?-u:\b)"),
            '\\' if self.take("B") => self.output.push_str(r"(?-u:\B)"),
            '\\' => return self.escape().map(drop),
            '[' => self.class()?,
            '(' if self.take("?") => {
                let flags = self.rest.split([':', ')', '<', 'P']).next()?;
                flags.chars().all(|flag| "imsU-".contains(flag)).then_some(())?;
                self.output.push_str("(?");
            }
            '}' | ']' => self.literal(character),
            _ => self.output.push(character),
        }
        Some(())
    }

    /// After `{`: whether it opens a repetition.
    fn braces(&mut self) -> Option<bool> {
        let length = self.rest.find(|character: char| !character.is_ascii_digit() && character != ',').unwrap_or(0);
        let (counts, after) = self.rest.split_at(length);
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        if !after.starts_with('}') || least.is_empty() || most.contains(',') {
            self.literal('{');
            return Some(false);
        }
        let is_allowed =
            |count: &str| count.is_empty() || count.parse().is_ok_and(|count: u32| count <= MOST_REPETITIONS);
        self.output.push_str(&format!("{{{counts}}}"));
        self.rest = &after[1..];
        (is_allowed(least) && is_allowed(most)).then_some(true)
    }

    /// After `[`.
    fn class(&mut self) -> Option<()> {
        let opening = if self.take("^") { "[^" } else { "[" };
        self.output.push_str(opening);
        loop {
            let is_character = self.class_member()?;
            if is_character && !self.rest.starts_with("-]") && self.take("-") {
                self.output.push('-');
                self.class_member()?;
            }
            if self.take("]") {
                self.output.push(']');
                return Some(());
            }
        }
    }

    /// Whether the member is one character, and so may begin a range.
    fn class_member(&mut self) -> Option<bool> {
        let named = self.rest.strip_prefix("[:").and_then(|rest| {
            let name = rest.split(|character: char| !character.is_ascii_lowercase() && character != '^').next()?;
            Some((name, rest[name.len()..].strip_prefix(":]")?))
        });
        if let Some((name, rest)) = named {
            self.output.push_str(&format!("[:{name}:]"));
            self.rest = rest;
            return Some(false);
        }
        match self.next()? {
            '\\' => return self.escape(),
            character => self.literal(character),
        }
        Some(true)
    }

    /// After a backslash: whether it stands for one character.
    fn escape(&mut self) -> Option<bool> {
        let letter = self.next()?;
        match letter {
            'd' | 'w' | 's' | 'D' | 'W' | 'S' => {
                let members = match letter.to_ascii_lowercase() {
                    'd' => "0-9",
                    'w' => "0-9A-Za-z_",
                    _ => r"\t\n\f\r ",
                };
                self.output.push_str(&format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" }));
                return Some(false);
            }
            'p' | 'P' | 'x' => {
                let unbraced = if letter == 'x' { 2 } else { 1 };
                let length = if self.rest.starts_with('{') { self.rest.find('}')? + 1 } else { unbraced };
                let (name, rest) = self.rest.split_at_checked(length)?;
                let letter = if name.starts_with("{^") { if letter == 'p' { 'P' } else { 'p' } } else { letter };
                self.output.push_str(&format!("\\{letter}{}", name.replace('^', "")));
                self.rest = rest;
                return Some(letter == 'x');
            }
            // One digit alone would be a backreference.
            '1'..='7' if !self.rest.starts_with(|digit: char| digit.is_digit(8)) => return None,
            'a' | 'f' | 'n' | 'r' | 't' | 'v' | 'A' | 'z' | '0'..='7' => self.output.extend(['\\', letter]),
            _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => self.literal(letter),
            _ => return None,
        }
        Some(true)
    }

    fn literal(&mut self, character: char) {
        self.output.push_str(&format!("\\x{{{:x}}}", u32::from(character)));
    }

    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }
}
