//! Splits names into words.

use std::ops::Range;

use super::lists::WordList;

/// Most names have no more.
const USUAL_WORDS: usize = 8;

/// One word of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    /// The word in lower case, without the separator of `non-prod`.
    pub(crate) text: String,
    pub(crate) range: Range<usize>,
}

/// Splits at punctuation and where `camelCase` rises. `non-prod` and `preProduction` stay one word.
pub(crate) fn split(text: &str) -> Vec<Word> {
    let mut words = Vec::with_capacity(USUAL_WORDS);
    let mut start = None;
    let mut previous = ' ';
    for (at, character) in text.char_indices().chain([(text.len(), ' ')]) {
        let rises = previous.is_lowercase() && character.is_uppercase();
        if let Some(start) = start.take_if(|_| rises || !character.is_alphanumeric()) {
            push(&mut words, Word { text: lower_case(&text[start..at]), range: start..at });
        }
        if character.is_alphanumeric() {
            start.get_or_insert(at);
        }
        previous = character;
    }
    words
}

/// Whether any word of `text` is among `wanted`.
pub(crate) fn has_any(text: &str, wanted: &[&str]) -> bool {
    split(text).iter().any(|word| wanted.contains(&word.text.as_str()))
}

fn lower_case(word: &str) -> String {
    if word.is_ascii() { word.to_ascii_lowercase() } else { word.to_lowercase() }
}

fn push(words: &mut Vec<Word>, word: Word) {
    let is_production = || {
        WordList::ENVIRONMENT.row_of(word.text.trim_end_matches(|it: char| it.is_ascii_digit())).next() == Some("prod")
    };
    match words.last_mut() {
        Some(last)
            if matches!(&*last.text, "non" | "pre") && word.range.start <= last.range.end + 1 && is_production() =>
        {
            last.text.push_str(&word.text);
            last.range.end = word.range.end;
        }
        _ => words.push(word),
    }
}
