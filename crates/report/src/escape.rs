//! Keeping users' text as text. File names, keys and messages pass through here on their way to any output.

use std::fmt::Display;

/// One line that cannot command a terminal or reorder what is shown: such characters become escapes like `\u{1b}`.
pub fn terminal(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().chars() {
        match is_unsafe(character) {
            true => safe.extend(character.escape_default()),
            false => safe.push(character),
        }
    }
    safe
}

/// An indented JSON document with a final newline. It is safe on a terminal too.
pub fn json(document: &impl serde::Serialize) -> String {
    let text = serde_json::to_string_pretty(document).expect("a report's keys are strings");
    let mut safe = String::with_capacity(text.len() + 1);
    for character in text.chars().chain(['\n']) {
        match character != '\n' && is_unsafe(character) {
            true => safe.push_str(&format!("\\u{:04x}", u32::from(character))),
            false => safe.push(character),
        }
    }
    safe
}

/// Control characters, line separators, and the marks that change the direction of text.
pub(crate) fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
