//! `dependency` and `dependencies` blocks.

use std::collections::BTreeMap;

use infralint_expr::{Symbol, Value};
use infralint_scan::{Entry, Location, RepoPath};
use infralint_syntax::{ExprKind, Name};

use crate::include::Merge;
use crate::run::Run;
use crate::scope::FileScope;
use crate::values::{external, plain_text};

/// Another unit that must be applied first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dependency {
    /// The label of its `dependency` block or, for an entry of `dependencies`, its folder's name.
    pub name: Name,
    /// The other unit's folder. It need not exist.
    pub folder: RepoPath,
    /// Where the path is written.
    pub location: Location,
    /// Whether its outputs are read. If not, it only sets the order.
    pub reads_outputs: bool,
    /// Whether mock outputs may stand in for those that the other unit lacks.
    pub merges_mocks: bool,
}

/// The `dependency` blocks of a file or of several merged, by label.
#[derive(Default)]
pub(crate) struct Blocks(BTreeMap<Name, Block>);

struct Block {
    config_path: Option<(Value, Location)>,
    enabled: Option<Value>,
    skip_outputs: Option<Value>,
    merges_mocks: bool,
}

impl Blocks {
    pub(crate) fn declared(scope: &FileScope) -> Self {
        let blocks = scope.sections("dependency").filter_map(|section| {
            let config_path =
                section.argument("config_path").map(|path| (scope.value(path.expr()), path.value_location()));
            let [enabled, skip_outputs] = ["enabled", "skip_outputs"].map(|name| scope.setting(&section, name));
            let merges_mocks = section.arguments().any(|argument| argument.name().starts_with("mock_outputs_merge"));
            Some((section.label()?.clone(), Block { config_path, enabled, skip_outputs, merges_mocks }))
        });
        Self(blocks.collect())
    }

    /// Takes in what an included file declares.
    pub(crate) fn inherit(&mut self, parent: Self, merge: Merge) {
        for (name, inherited) in parent.0.into_iter().filter(|_| merge != Merge::None) {
            match self.0.get_mut(&name) {
                None => drop(self.0.insert(name, inherited)),
                Some(own) if merge == Merge::Deep => {
                    own.config_path = own.config_path.take().or(inherited.config_path);
                    own.enabled = own.enabled.take().or(inherited.enabled);
                    own.skip_outputs = own.skip_outputs.take().or(inherited.skip_outputs);
                    own.merges_mocks |= inherited.merges_mocks;
                }
                Some(_) => {}
            }
        }
    }

    /// The dependencies that are certainly enabled and lead to a known folder.
    pub(crate) fn resolved(&self, run: &Run, folder: &RepoPath) -> Vec<Dependency> {
        self.0.iter().filter_map(|(name, block)| block.resolve(run, folder, name)).collect()
    }

    /// What `dependency.NAME` is for each block.
    pub(crate) fn values(&self, run: &Run, folder: &RepoPath) -> BTreeMap<Name, Value> {
        let value = |name: &Name, block: &Block| {
            let dependency = block.resolve(run, folder, name).filter(|dependency| dependency.reads_outputs);
            let outputs = match (dependency, run.outputs_of) {
                (Some(dependency), Some(outputs_of)) => outputs_of(&dependency),
                (Some(dependency), None) => external(format!("outputs of {}", dependency.folder)),
                (None, _) => external(format!("dependency.{name}.outputs")),
            };
            let symbol = Symbol::External(format!("dependency.{name}").into());
            let path = block.config_path.iter().map(|(path, _)| ("config_path".into(), path.clone()));
            Value::open_object(symbol, Value::object(path.chain([("outputs".into(), outputs)])))
        };
        self.0.iter().map(|(name, block)| (name.clone(), value(name, block))).collect()
    }
}

impl Block {
    fn resolve(&self, run: &Run, from: &RepoPath, name: &Name) -> Option<Dependency> {
        let (path, location) = self.config_path.as_ref()?;
        if self.enabled.as_ref().is_some_and(|enabled| enabled.as_bool() != Some(true)) {
            return None;
        }
        let reads_outputs = self.skip_outputs.as_ref().is_none_or(|skips| skips.as_bool() == Some(false));
        let folder = unit_at(run, from, path)?;
        Some(Dependency {
            name: name.clone(),
            folder,
            location: location.clone(),
            reads_outputs,
            merges_mocks: self.merges_mocks,
        })
    }
}

/// The entries of a file's `dependencies` block.
pub(crate) fn ordering(scope: &FileScope) -> Vec<Dependency> {
    let mut paths = Vec::new();
    for section in scope.sections("dependencies") {
        let Some(list) = section.argument("paths") else { continue };
        match &list.expr().kind {
            ExprKind::Tuple(items) => paths.extend(items.iter().map(|item| (scope.value(item), item.range))),
            _ => paths.extend(scope.value(list.expr()).items().map(|path| (path, list.expr().range))),
        }
    }
    let dependencies = paths.into_iter().filter_map(|(path, range)| {
        let folder = unit_at(scope.run, &scope.folder, &path)?;
        let location = scope.parsed.file.at(range);
        Some(Dependency {
            name: folder.file_name().into(),
            folder,
            location,
            reads_outputs: false,
            merges_mocks: false,
        })
    });
    dependencies.collect()
}

/// A path may name the other unit's folder or its file.
fn unit_at(run: &Run, from: &RepoPath, path: &Value) -> Option<RepoPath> {
    let path = run.resolve(from, &plain_text(path)?)?;
    if run.entry(&path) == Entry::File { path.parent() } else { Some(path) }
}
