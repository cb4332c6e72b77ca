//! YAML as a tree whose scalars know their exact place. Aliases share their node, and merge keys are applied.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use infralint_scan::{Location, Range, SourceFile};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use crate::Problem;
use crate::text::Text;

const MAX_DEPTH: usize = 64;

/// The most that a document may weigh once its aliases are written out: its bytes of text, and more for each node.
const MAX_WEIGHT: usize = 32 << 20;
const NODE_WEIGHT: usize = 32;

#[derive(Clone, Default)]
pub(crate) enum Node {
    /// Also what a missing key gives.
    #[default]
    Null,
    Scalar {
        text: Arc<Text>,
        is_plain: bool,
    },
    Sequence(Arc<[Node]>),
    /// GitLab's `!reference [job, key]`.
    Reference(Arc<[Node]>),
    Mapping(Arc<[(Arc<Text>, Node)]>),
}

impl Node {
    pub(crate) fn get(&self, key: &str) -> &Self {
        self.entries().find(|(name, _)| name.as_str() == key).map_or(&Self::Null, |(_, value)| value)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.entries().any(|(name, _)| name.as_str() == key)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&Arc<Text>, &Self)> {
        let entries = if let Self::Mapping(entries) = self { &**entries } else { &[] };
        entries.iter().map(|(key, value)| (key, value))
    }

    /// A sequence's items. Anything else but null is taken for a sequence of one.
    pub(crate) fn items(&self) -> &[Self] {
        match self {
            Self::Null => &[],
            Self::Sequence(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn text(&self) -> Option<&Text> {
        if let Self::Scalar { text, .. } = self { Some(text) } else { None }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        self.text().map(Text::as_str)
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub(crate) fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.is_null() { other } else { self }
    }

    /// The text of a setting that is written either as `setting: text` or as `setting: {key: text}`.
    pub(crate) fn text_or(&self, key: &str) -> Option<&Text> {
        self.text().or_else(|| self.get(key).text())
    }

    /// What it costs to go through all of it.
    pub(crate) fn weight(&self) -> usize {
        NODE_WEIGHT
            + match self {
                Self::Null => 0,
                Self::Scalar { text, .. } => text.as_str().len(),
                Self::Sequence(items) | Self::Reference(items) => items.iter().map(Self::weight).sum(),
                Self::Mapping(entries) => entries.iter().map(|(key, value)| key.as_str().len() + value.weight()).sum(),
            }
    }
}

/// The documents of a file.
pub(crate) fn parse(file: &Arc<SourceFile>) -> Result<Vec<Node>, Problem> {
    let events = Parser::new_from_str(file.text());
    let mut reader = Reader { file, events, anchors: BTreeMap::new(), weight: 0, deepest: 0, cursor: (1, 0, 0) };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(documents),
            (Event::StreamStart | Event::DocumentStart | Event::DocumentEnd, _) => {}
            (event, marker) => documents.push(reader.node(event, marker, 0)?),
        }
    }
}

struct Reader<'a> {
    file: &'a Arc<SourceFile>,
    events: Parser<std::str::Chars<'a>>,
    anchors: BTreeMap<usize, Anchored>,
    weight: usize,
    /// The greatest depth reached within the node being read, aliases included.
    deepest: usize,
    /// The line, column and byte offset of the last marker, so that a long line is not counted again and again.
    cursor: (usize, usize, usize),
}

#[derive(Clone, Default)]
struct Anchored {
    node: Node,
    weight: usize,
    height: usize,
}

impl Reader<'_> {
    fn next(&mut self) -> Result<(Event, Marker), Problem> {
        self.events.next_token().map_err(|error| Problem {
            location: self.locate(*error.marker()),
            message: format!("this is not valid YAML: {}", error.info()),
            is_limit: false,
        })
    }

    fn node(&mut self, event: Event, marker: Marker, depth: usize) -> Result<Node, Problem> {
        let (weight_before, deepest_before) = (self.weight, std::mem::replace(&mut self.deepest, depth));
        self.weight += NODE_WEIGHT;
        self.check_limits(marker)?;
        let (node, anchor) = match event {
            Event::Scalar(value, style, anchor, _) => (self.scalar(&value, style, marker), anchor),
            Event::SequenceStart(anchor, tag) => {
                let items = self.children(depth)?.into();
                let is_reference = tag.is_some_and(|tag| tag.suffix == "reference");
                (if is_reference { Node::Reference(items) } else { Node::Sequence(items) }, anchor)
            }
            Event::MappingStart(anchor, _) => (mapping(&self.children(depth)?), anchor),
            Event::Alias(anchor) => {
                let anchored = self.anchors.get(&anchor).cloned().unwrap_or_default();
                self.weight += anchored.weight;
                self.deepest += anchored.height;
                self.check_limits(marker)?;
                (anchored.node, 0)
            }
            _ => (Node::Null, 0),
        };
        if anchor != 0 {
            let (weight, height) = (self.weight - weight_before, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { node: node.clone(), weight, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>, Problem> {
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd, _) => return Ok(children),
                (event, marker) => children.push(self.node(event, marker, depth + 1)?),
            }
        }
    }

    fn check_limits(&mut self, marker: Marker) -> Result<(), Problem> {
        let message = match () {
            () if self.deepest > MAX_DEPTH => format!("this YAML nests deeper than the limit of {MAX_DEPTH}"),
            () if self.weight > MAX_WEIGHT => format!("this YAML expands past the limit of {} MiB", MAX_WEIGHT >> 20),
            () => return Ok(()),
        };
        Err(Problem { location: self.locate(marker), message, is_limit: true })
    }

    fn scalar(&mut self, value: &str, style: TScalarStyle, marker: Marker) -> Node {
        let is_plain = style == TScalarStyle::Plain;
        if is_plain && matches!(value, "" | "~" | "null") {
            return Node::Null;
        }
        self.weight += value.len();
        Node::Scalar { text: Arc::new(align(value, style, self.locate(marker))), is_plain }
    }

    /// A marker's own index counts some characters as bytes and others as one, so its line and column are used.
    fn locate(&mut self, marker: Marker) -> Location {
        let (line, column, offset) = self.cursor;
        let is_ahead = line == marker.line() && column <= marker.col();
        let (column, offset) =
            if is_ahead { (column, offset) } else { (0, self.file.line(marker.line() as u32).start as usize) };
        let skipped: usize = self.file.text()[offset..].chars().take(marker.col() - column).map(char::len_utf8).sum();
        self.cursor = (marker.line(), marker.col(), offset + skipped);
        self.file.at(Range::new(offset + skipped, offset + skipped))
    }
}

/// Pairs keys with values. A key's last value wins, and its own keys win over those that `<<` brings in.
fn mapping(children: &[Node]) -> Node {
    let pairs = children.chunks_exact(2).filter_map(|pair| match &pair[0] {
        Node::Scalar { text, .. } => Some((text, &pair[1])),
        _ => None,
    });
    let (merges, own): (Vec<_>, Vec<_>) = pairs.partition(|(key, _)| key.as_str() == "<<");
    let mut seen = HashSet::new();
    let mut entries: Vec<_> = own.into_iter().rev().filter(|(key, _)| seen.insert(key.as_str())).collect();
    entries.reverse();
    let merged = merges.iter().rev().flat_map(|(_, merged)| merged.items()).flat_map(Node::entries);
    entries.extend(merged.filter(|(key, _)| seen.insert(key.as_str())));
    Node::Mapping(entries.into_iter().map(|(key, value)| (Arc::clone(key), value.clone())).collect())
}

/// Finds each character of a decoded scalar in the file, passing over quotes, escapes, indentation and folds.
fn align(value: &str, style: TScalarStyle, start: Location) -> Text {
    let source = Arc::clone(start.file.text());
    let first = start.range.start as usize;
    let is_quoted = matches!(style, TScalarStyle::SingleQuoted | TScalarStyle::DoubleQuoted);
    let mut text = Text::empty(start);
    let mut at = source.ceil_char_boundary(first + usize::from(is_quoted));
    let mut end = at;
    let mut rest = value;
    while let Some(letter) = rest.chars().next() {
        let same = rest.bytes().zip(source[at..].bytes()).take_while(|(ours, theirs)| ours == theirs);
        let same = same.take_while(|(byte, _)| !is_quoted || !matches!(byte, b'\\' | b'\'')).count();
        let same = rest.floor_char_boundary(same);
        let (taken, spelt) = if same > 0 { (same, same) } else { spelling(letter, &source[at..], style) };
        let after = source.ceil_char_boundary(at + spelt);
        text.push(&rest[..taken], Range::new(at, after), source[at..after] == rest[..taken]);
        if !source[at..after].trim().is_empty() {
            end = at + source[at..after].trim_end().len();
        }
        (rest, at) = (&rest[taken..], after);
    }
    let quote = is_quoted.then(|| source[end..].find(['"', '\''])).flatten();
    text.covering(Range::new(first, quote.map_or(end, |offset| end + offset + 1)))
}

/// How many bytes of `letter` the start of `source` stands for (all or none), and how many bytes that takes.
fn spelling(letter: char, source: &str, style: TScalarStyle) -> (usize, usize) {
    let whole = letter.len_utf8();
    match (source.as_bytes(), style) {
        ([b'\\', b'\n' | b'\r', ..], TScalarStyle::DoubleQuoted) => (0, 1),
        ([b'\\', b'x', ..], TScalarStyle::DoubleQuoted) => (whole, 4),
        ([b'\\', b'u', ..], TScalarStyle::DoubleQuoted) => (whole, 6),
        ([b'\\', b'U', ..], TScalarStyle::DoubleQuoted) => (whole, 10),
        ([b'\\', ..], TScalarStyle::DoubleQuoted) => (whole, 2),
        ([b'\'', b'\'', ..], TScalarStyle::SingleQuoted) if letter == '\'' => (whole, 2),
        _ if source.starts_with(letter) => (whole, whole),
        ([next, ..], _) if next.is_ascii_whitespace() => (0, 1),
        _ => (whole, 0),
    }
}
