//! The format of the curated files: rows of words, the first a resource type, under `[headings]`, with `#` comments.
//!
//! The text is embedded and a test reads all of it, so a malformed row is a bug of the build, never bad input.

use rustc_hash::FxHashMap;

use super::moves::aliases;

/// One line of a table.
pub(super) struct Row {
    /// The nearest heading above, without its brackets.
    pub(super) heading: &'static str,
    pub(super) kind: &'static str,
    /// The words after the type.
    pub(super) words: Vec<&'static str>,
}

/// A table's facts by resource type.
pub(super) struct Table<T>(FxHashMap<&'static str, Vec<T>>);

impl<T> Table<T> {
    pub(super) fn new(text: &'static str, read: impl Fn(&Row) -> T) -> Self {
        let mut facts = FxHashMap::<_, Vec<T>>::default();
        for row in rows(text) {
            for kind in aliases(row.kind).chain([row.kind]) {
                facts.entry(kind).or_default().push(read(&row));
            }
        }
        Self(facts)
    }

    /// The facts of `kind`, or of the type that it is an alias of, in the order written.
    pub(super) fn get(&self, kind: &str) -> &[T] {
        self.0.get(kind).map_or(&[], Vec::as_slice)
    }
}

impl Row {
    /// The value of a word written `key:value`.
    pub(super) fn option(&self, key: &str) -> Option<&'static str> {
        self.words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix(':'))
    }

    /// The choice that this row's heading names.
    pub(super) fn heading_among<T: Copy>(&self, choices: &[(&str, T)]) -> T {
        let choice = choices.iter().find(|(heading, _)| *heading == self.heading);
        choice.unwrap_or_else(|| panic!("the embedded catalogue has an unknown heading, {}", self.heading)).1
    }
}

pub(super) fn rows(text: &'static str) -> impl Iterator<Item = Row> {
    let mut heading = "";
    text.lines().filter_map(move |line| {
        if let Some(name) = line.strip_prefix('[') {
            heading = name.trim_end_matches(']');
            return None;
        }
        let mut words = line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        Some(Row { heading, kind: words.next()?, words: words.collect() })
    })
}
