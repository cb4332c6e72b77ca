//! `moved` blocks: collected from the modules, put in order, validated, and applied to a state's addresses.

mod apply;
mod collect;
mod implied;
mod order;
mod validate;

use infralint_address::{Endpoint, Key};
use infralint_module::Section;
use infralint_scan::Location;

pub(crate) use self::apply::{Placed, Placement};
pub use self::collect::moves_of;
pub(crate) use self::collect::statements_of;
pub(crate) use self::validate::refusals;
use crate::path::{self, Block, Keys, Path, Step};

/// One `moved` block, with its addresses relative to the module that holds it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Move {
    /// The old address.
    pub from: Endpoint,
    /// The new address, which is a module exactly if the old one is.
    pub to: Endpoint,
    /// The block.
    pub section: Section,
}

impl Move {
    /// Where it sends an address of the same module, if it covers that address.
    pub fn destination(&self, address: &Endpoint) -> Option<Endpoint> {
        let (statement, path) = (Statement::new(&[], self.clone()), path::of(address));
        path::starts_with(&path, &statement.from).then(|| path::address(&statement.destination(&path)))
    }

    /// Whether it moves every instance of a block and keeps their keys. Otherwise it moves one instance.
    pub fn is_whole(&self) -> bool {
        [&self.from, &self.to]
            .into_iter()
            .all(|end| path::of(end).last().is_some_and(|last| last.keys == Keys::One(Key::None)))
    }

    /// Where its `from` or `to` is written.
    pub(crate) fn location_of(&self, end: &str) -> Location {
        self.section.argument(end).map_or_else(|| self.section.header(), |argument| argument.location())
    }
}

/// A move as seen from the root. It covers every instance of the module that holds it.
#[derive(Clone)]
pub(crate) struct Statement {
    pub(crate) written: Move,
    pub(crate) from: Path,
    pub(crate) to: Path,
    /// How many calls lead to the module that holds it.
    depth: usize,
}

impl Statement {
    fn new(calls: &[Block], written: Move) -> Self {
        let from_root = |end: &Endpoint| {
            let above = calls.iter().map(|call| Step { block: call.clone(), keys: Keys::All });
            let mut path: Path = above.chain(path::of(end)).collect();
            path.last_mut().filter(|_| written.is_whole()).into_iter().for_each(|last| last.keys = Keys::All);
            path
        };
        Self { from: from_root(&written.from), to: from_root(&written.to), depth: calls.len(), written }
    }

    /// Where it sends a path that starts with its source.
    fn destination(&self, path: &[Step]) -> Path {
        let (moved, inside) = path.split_at(self.from.len());
        let mut destination = [&moved[..self.depth], &self.to[self.depth..]].concat();
        if let (Some(Step { keys: keys @ Keys::All, .. }), Some(last)) = (destination.last_mut(), moved.last()) {
            *keys = last.keys.clone();
        }
        destination.extend_from_slice(inside);
        destination
    }
}
