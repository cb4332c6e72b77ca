//! Deciding `test`, `[[ … ]]` and the patterns of `case`. `None` means that it could go either way.

use infralint_scan::Entry;

use super::state::State;
use crate::runner::Runner;
use crate::text::{Word, is_known};

impl Runner<'_> {
    pub(super) fn test(&mut self, words: &[Word], state: &State) -> Option<bool> {
        let words: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let words = words.strip_suffix(&["]"]).unwrap_or(&words);
        let mut alternatives = Vec::new();
        for alternative in words.split(|word| matches!(*word, "||" | "-o")) {
            let terms = alternative.split(|word| matches!(*word, "&&" | "-a"));
            let failures: Vec<_> = terms.map(|term| self.term(term, state).map(|holds| !holds)).collect();
            alternatives.push(any(failures).map(|fails| !fails));
        }
        any(alternatives).filter(|_| !words.contains(&"("))
    }

    fn term(&mut self, words: &[&str], state: &State) -> Option<bool> {
        let is_negated = words.len() > 1 && words[0] == "!";
        let holds = match words[usize::from(is_negated)..] {
            ["-z", text] => is_known(text).then_some(text.is_empty()),
            ["-n", text] | [text] => is_known(text).then_some(!text.is_empty()),
            [operator @ ("-d" | "-e" | "-f" | "-s" | "-r"), path] => {
                let path = state.absolute(path);
                self.disk.may_create_with_parents(&path);
                matches!((operator, self.disk.entry(&path)), ("-d", Entry::Folder) | ("-f", Entry::File))
                    .then_some(true)
            }
            [text, "=" | "==", pattern] => matches(text, pattern),
            [text, "!=", pattern] => matches(text, pattern).map(|is_equal| !is_equal),
            _ => None,
        };
        holds.map(|holds| holds != is_negated)
    }
}

pub(super) fn any(answers: Vec<Option<bool>>) -> Option<bool> {
    if answers.contains(&Some(true)) { Some(true) } else { (!answers.contains(&None)).then_some(false) }
}

/// Whether `text` matches a pattern that is plain or has `*` at its ends.
pub(super) fn matches(text: &str, pattern: &str) -> Option<bool> {
    let core = pattern.trim_matches('*');
    if core.is_empty() && !pattern.is_empty() {
        return Some(true);
    }
    if !is_known(text) || !is_known(core) || core.contains(['*', '?', '[']) {
        return None;
    }
    Some(match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => text.contains(core),
        (true, false) => text.ends_with(core),
        (false, true) => text.starts_with(core),
        (false, false) => text == core,
    })
}
