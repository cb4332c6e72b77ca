//! One embedded file: a heading, then a paragraph per resource type, sorted by name.

use std::sync::OnceLock;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::parse;
use super::resource::Resource;

/// One major version of a provider. It is indexed, and each type parsed, on first use.
pub(super) struct Release {
    major: u32,
    text: &'static str,
    index: OnceLock<FxHashMap<&'static str, Entry>>,
}

struct Entry {
    paragraph: &'static str,
    /// `None` inside if this release lacks a type that the newer one has.
    parsed: OnceLock<Option<Box<Resource>>>,
}

impl Release {
    pub(super) const fn new(major: u32, text: &'static str) -> Self {
        Self { major, text, index: OnceLock::new() }
    }

    pub(super) fn major(&self) -> u32 {
        self.major
    }

    /// The exact version, which is the heading's second field.
    pub(super) fn version(&self) -> &'static str {
        self.text.split(['\t', '\n']).nth(1).unwrap_or_default()
    }

    /// The facts about `kind` here, given those in the next `newer` release.
    pub(super) fn resource(&'static self, kind: &str, newer: Option<&'static Resource>) -> Option<&'static Resource> {
        let Some(entry) = self.index().get(kind) else { return newer };
        entry.parsed.get_or_init(|| parse::resource(entry.paragraph, newer).map(Box::new)).as_deref()
    }

    /// The types that this file mentions, in no order. Each exists here or in a newer release.
    pub(super) fn kinds(&'static self) -> impl Iterator<Item = &'static str> {
        self.index().keys().copied()
    }

    fn index(&self) -> &FxHashMap<&'static str, Entry> {
        self.index.get_or_init(|| {
            let breaks: Vec<_> = memmem::find_iter(self.text.as_bytes(), "\n\n").chain([self.text.len()]).collect();
            breaks.windows(2).map(|ends| entry(&self.text[ends[0] + 2..ends[1]])).collect()
        })
    }
}

fn entry(paragraph: &'static str) -> (&'static str, Entry) {
    let kind = paragraph.split_once('\t').map_or(paragraph, |(kind, _)| kind);
    (kind, Entry { paragraph, parsed: OnceLock::new() })
}
