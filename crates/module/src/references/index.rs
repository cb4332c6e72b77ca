//! A module's references, by the declaration that holds them.

use std::ops::Range;

use super::Reference;
use crate::{Declaration, Module, Section};

/// The top-level blocks that may hold references and declare nothing that can be referred to.
const OTHER_BLOCKS: [&str; 5] = ["action", "check", "import", "removed", "terraform"];

/// Every reference of one module. Declarations are known by their position in [`References::declarations`].
#[derive(Debug)]
pub struct References {
    declarations: Vec<Declaration>,
    /// Those of each declaration in turn, sorted by part, and then those of other blocks.
    all: Vec<Reference>,
    /// For each reference, the position of its target, if that is declared.
    targets: Vec<Option<usize>>,
    /// Where each declaration's references start in `all`, and then where the last one's end.
    starts: Vec<usize>,
}

impl Module {
    /// Its references, found on first use. Arguments that an override file replaces are left out.
    pub fn references(&self) -> &References {
        self.references.get_or_init(|| References::new(self))
    }
}

impl References {
    /// All that the module declares, sorted.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// The position of a declaration, if the module has it.
    pub fn position(&self, declaration: &Declaration) -> Option<usize> {
        self.declarations.binary_search(declaration).ok()
    }

    /// Every reference, in `import` and `check` blocks too, with the position of its target if that is declared.
    pub fn all(&self) -> impl Iterator<Item = (&Reference, Option<usize>)> {
        self.within(0..self.all.len())
    }

    /// The references that the declaration at `position` holds, each with the position of its target.
    pub fn held_by(&self, position: usize) -> impl Iterator<Item = (&Reference, Option<usize>)> {
        self.within(self.starts[position]..self.starts[position + 1])
    }

    /// Like [`Self::held_by`], for one argument or one kind of nested block.
    pub fn held_in(&self, position: usize, part: &str) -> impl Iterator<Item = (&Reference, Option<usize>)> + use<'_> {
        let start = self.starts[position];
        let own = &self.all[start..self.starts[position + 1]];
        self.within(
            start + own.partition_point(|it| *it.part < *part)..start + own.partition_point(|it| *it.part <= *part),
        )
    }

    /// The references in blocks that declare nothing, such as `check` and `import`.
    pub fn in_other_blocks(&self) -> impl Iterator<Item = (&Reference, Option<usize>)> {
        self.within(self.starts[self.declarations.len()]..self.all.len())
    }

    /// The references that its declarations make to something that it does not declare, each with what that is.
    /// Those in the content of a `dynamic` block are left out, since Terraform accepts them until it makes such a block.
    pub fn undeclared(&self) -> impl Iterator<Item = (&Reference, &Declaration)> {
        let unresolved = self
            .within(0..self.starts[self.declarations.len()])
            .filter(|(it, target)| target.is_none() && !it.is_in_dynamic);
        unresolved.filter_map(|(reference, _)| Some((reference, reference.declaration()?)))
    }

    /// The references to one declaration.
    pub fn to<'a>(&'a self, declaration: &'a Declaration) -> impl Iterator<Item = &'a Reference> {
        self.all.iter().filter(move |reference| reference.declaration() == Some(declaration))
    }

    fn within(&self, range: Range<usize>) -> impl Iterator<Item = (&Reference, Option<usize>)> {
        self.all[range.clone()].iter().zip(self.targets[range].iter().copied())
    }

    fn new(module: &Module) -> Self {
        let mut declarations: Vec<Declaration> = (module.variables.keys().cloned().map(Declaration::Variable))
            .chain(module.locals.keys().cloned().map(Declaration::Local))
            .chain(module.resources.keys().cloned().map(Declaration::Resource))
            .chain(module.calls.keys().cloned().map(Declaration::Call))
            .chain(module.outputs.keys().cloned().map(Declaration::Output))
            .chain(module.providers.iter().filter_map(Declaration::of_provider))
            .collect();
        declarations.sort();
        declarations.dedup();

        let (mut all, mut starts) = (Vec::new(), vec![0]);
        for declaration in &declarations {
            let mut held = match declaration {
                Declaration::Local(name) => module.locals[name].argument().references(),
                _ => module.section(declaration).map(Section::references).unwrap_or_default(),
            };
            held.sort_by(|left, right| left.part.cmp(&right.part));
            all.append(&mut held);
            starts.push(all.len());
        }
        for parsed in &module.files {
            let others = parsed.body.blocks.iter().filter(|block| OTHER_BLOCKS.contains(&&*block.kind));
            all.extend(others.flat_map(|block| Section::new(&parsed.file, block).references()));
        }
        all.shrink_to_fit();
        let targets = all.iter().map(|reference| declarations.binary_search(reference.declaration()?).ok()).collect();
        Self { declarations, all, targets, starts }
    }
}
