//! The moves that Terraform makes unasked, when a block gains or loses `count`.

use infralint_address::Key;
use infralint_module::Section;
use rustc_hash::FxHashMap;

use super::Statement;
use crate::Dialect;
use crate::configuration::Configuration;
use crate::path::{self, Block, Keys, Path, Step};

pub(super) struct Implied<'a> {
    configuration: &'a Configuration,
    dialect: Dialect,
    /// Both ends of each written move, by their blocks. A block that one names gets no implied move.
    named: FxHashMap<Vec<Block>, Vec<&'a [Step]>>,
}

impl<'a> Implied<'a> {
    pub(super) fn new(statements: &'a [Statement], configuration: &'a Configuration, dialect: Dialect) -> Self {
        let mut named: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for end in statements.iter().flat_map(|statement| [&statement.from, &statement.to]) {
            named.entry(path::blocks(end)).or_default().push(&end[..end.len() - 1]);
        }
        Self { configuration, dialect, named }
    }

    /// Where an object of the state goes by itself, if it goes anywhere.
    pub(super) fn destination(&self, path: &[Step]) -> Option<Path> {
        let mut destination = path.to_vec();
        for (depth, step) in destination.iter_mut().enumerate() {
            let moves_itself = self.dialect == Dialect::OpenTofu || matches!(step.block, Block::Resource(_));
            let block = self.configuration.block(&path[..=depth]).filter(|_| moves_itself);
            if let Some(key) =
                block.and_then(|block| new_key(&step.keys, block)).filter(|_| !self.is_named(&path[..=depth]))
            {
                step.keys = Keys::One(key);
            }
        }
        (destination != path).then_some(destination)
    }

    fn is_named(&self, block: &[Step]) -> bool {
        self.named
            .get(&path::blocks(block))
            .is_some_and(|modules| modules.iter().any(|it| path::may_start_with(block, it)))
    }
}

fn new_key(keys: &Keys, block: &Section) -> Option<Key> {
    match (keys, block.argument("count"), block.argument("for_each")) {
        (Keys::One(Key::None), Some(_), _) => Some(Key::Index(0)),
        (Keys::One(Key::Index(0)) | Keys::SomeIndexes, None, None) => Some(Key::None),
        _ => None,
    }
}
