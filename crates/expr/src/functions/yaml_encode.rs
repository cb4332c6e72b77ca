//! `yamlencode`, which must match Terraform byte for byte, down to where long strings are folded.

use super::Arguments;
use super::arguments::wholly_known;
use crate::error::{Outcome, check_size};
use crate::{Data, Value};

/// The column past which a quoted string is folded at its next space.
const LINE_WIDTH: usize = 80;
/// The most bytes that a key may have and still stand before its colon.
const SIMPLE_KEY_LENGTH: usize = 128;

pub(super) fn yamlencode(arguments: &Arguments) -> Outcome<Value> {
    let value = wholly_known(&arguments.values[0])?;
    let mut writer = Writer::default();
    writer.node(value, 0)?;
    writer.end_line();
    if value.len().is_none() && value.as_str().is_none() {
        writer.push("...\n");
    }
    Ok(writer.text.into())
}

#[derive(Default)]
struct Writer {
    text: String,
    column: usize,
}

impl Writer {
    /// Writes `value` where the text now ends. Any further lines start at `indent`.
    fn node(&mut self, value: &Value, indent: usize) -> Outcome<()> {
        match value.data() {
            Data::String(text) => self.string(text, indent.max(2))?,
            Data::Number(number) if number.is_infinite() => {
                self.push(if number.is_negative() { "-.Inf" } else { "+.Inf" })
            }
            Data::Sequence(_) if value.len() == Some(0) => self.push("[]"),
            Data::Mapping(_) if value.len() == Some(0) => self.push("{}"),
            Data::Sequence(sequence) => {
                for (index, item) in sequence.items.iter().enumerate() {
                    self.start_entry(index, indent)?;
                    self.push("- ");
                    self.node(item, indent + 2)?;
                }
            }
            Data::Mapping(mapping) => {
                for (index, (key, value)) in mapping.entries.iter().enumerate() {
                    self.start_entry(index, indent)?;
                    self.entry(key, value, indent)?;
                }
            }
            _ => self.push(value.to_text().as_deref().unwrap_or("null")),
        }
        Ok(())
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) -> Outcome<()> {
        if key.len() > SIMPLE_KEY_LENGTH || key.contains(is_break) {
            self.push("? ");
            self.string(key, indent + 2)?;
            self.start_line(indent)?;
            self.push(": ");
            return self.node(value, indent + 2);
        }
        self.quoted(key, None)?;
        self.push(":");
        if value.len().unwrap_or(0) == 0 {
            self.push(" ");
            return self.node(value, indent + 2);
        }
        let indent = if value.is_sequence() { indent } else { indent + 2 };
        self.start_line(indent)?;
        self.node(value, indent)
    }

    fn string(&mut self, text: &str, indent: usize) -> Outcome<()> {
        let fits_block = text.chars().all(is_printable) && !text.ends_with(' ') && !text.contains(" \n");
        if !text.contains('\n') || !fits_block {
            return self.quoted(text, Some(indent));
        }
        self.push(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.push(match text.strip_suffix('\n') {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+\n",
            Some(_) => "\n",
        });
        for line in text.split_inclusive('\n') {
            self.start_line(if line == "\n" { 0 } else { indent })?;
            self.push(line);
        }
        Ok(())
    }

    /// A string in double quotes, folded onto lines that start at `indent`, if there is one.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> Outcome<()> {
        self.push("\"");
        for (at, character) in text.char_indices() {
            let may_fold = character == ' ' && at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ');
            match indent {
                Some(indent) if may_fold && self.column > LINE_WIDTH => {
                    self.start_line(indent)?;
                    self.push(if text[at + 1..].starts_with(' ') { "\\" } else { "" });
                }
                _ if is_printable(character) && !is_break(character) && !matches!(character, '"' | '\\') => {
                    self.push(character.encode_utf8(&mut [0; 4]));
                }
                _ => self.push(&escape(character)),
            }
        }
        self.push("\"");
        Ok(())
    }

    fn start_entry(&mut self, index: usize, indent: usize) -> Outcome<()> {
        if index == 0 { Ok(()) } else { self.start_line(indent) }
    }

    fn start_line(&mut self, indent: usize) -> Outcome<()> {
        self.end_line();
        self.push(&" ".repeat(indent));
        check_size(self.text.len())
    }

    fn end_line(&mut self) {
        if self.column > 0 {
            self.push("\n");
        }
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.column = if text.ends_with('\n') { 0 } else { self.column + text.chars().count() };
    }
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn escape(character: char) -> String {
    let mut short_forms =
        "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\NLP".chars());
    match (short_forms.find(|(special, _)| *special == character), u32::from(character)) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        (None, code @ ..=0xff) => format!("\\x{code:02X}"),
        (None, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (None, code) => format!("\\U{code:08X}"),
    }
}
