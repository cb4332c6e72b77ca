//! Builds the tree from the structure that hcl-rs found in a stand-in and from the original text.

mod expr;
mod literal;
mod template;

use std::cell::RefCell;
use std::sync::Arc;

use hcl::edit::Span;
use hcl::edit::structure::{self as edit, BlockLabel, Structure};
use infralint_scan::Range;
use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::source::Source;
use crate::{Attribute, Block, Body, Name};

type Bytes = std::ops::Range<usize>;

pub(crate) struct Lowering<'a> {
    source: Source<'a>,
    stand_in: &'a str,
    /// A file repeats most of its names, and holds one copy of each.
    names: RefCell<FxHashSet<Name>>,
}

impl<'a> Lowering<'a> {
    pub(crate) fn new(source: Source<'a>, stand_in: &'a str) -> Self {
        Self { source, stand_in, names: RefCell::default() }
    }

    pub(crate) fn body(&self, body: &edit::Body) -> Result<Body> {
        let structures = (0..body.len()).filter_map(|index| body.get(index));
        let attribute_count = structures.clone().filter(|structure| structure.is_attribute()).count();
        let mut attributes = Vec::with_capacity(attribute_count);
        let mut blocks = Vec::with_capacity(body.len() - attribute_count);
        for structure in structures {
            match structure {
                Structure::Attribute(attribute) => attributes.push(self.attribute(attribute)?),
                Structure::Block(block) => blocks.push(Arc::new(self.block(block)?)),
            }
        }
        Ok(Body { attributes: attributes.into(), blocks: blocks.into() })
    }

    fn attribute(&self, attribute: &edit::Attribute) -> Result<Attribute> {
        let value = self.expr(&attribute.value)?;
        Ok(Attribute { name: self.name(&attribute.key), name_range: self.range(&attribute.key), value })
    }

    fn block(&self, block: &edit::Block) -> Result<Block> {
        let kind = bytes(&block.ident);
        let header_end = block.labels.last().map_or(kind.end, |label| bytes(label).end);
        Ok(Block {
            kind: self.name(&block.ident),
            labels: try_map(block.labels.len(), &block.labels, |label| self.label(label))?,
            body: self.body(&block.body)?,
            header: self.source.range(kind.start..header_end),
            range: self.range(block),
        })
    }

    fn label(&self, label: &BlockLabel) -> Result<Name> {
        match label {
            BlockLabel::Ident(ident) => Ok(self.name(ident)),
            BlockLabel::String(_) => self.plain_string(bytes(label)),
        }
    }

    fn name(&self, text: &str) -> Name {
        let mut names = self.names.borrow_mut();
        names.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(text);
            names.insert(Arc::clone(&name));
            name
        })
    }

    fn range(&self, node: &impl Span) -> Range {
        self.source.range(bytes(node))
    }
}

fn bytes(node: &impl Span) -> Bytes {
    node.span().expect("hcl-rs gives a span to every node but a one-line body")
}

/// Collects in one allocation of the right size, which collecting into a `Result` cannot.
pub(crate) fn try_map<T, U>(
    count: usize,
    items: impl IntoIterator<Item = T>,
    mut lower: impl FnMut(T) -> Result<U>,
) -> Result<Box<[U]>> {
    let mut lowered = Vec::with_capacity(count);
    for item in items {
        lowered.push(lower(item)?);
    }
    Ok(lowered.into())
}
