//! Trees of roots that were copied from those which the project applies.

use std::collections::{BTreeMap, BTreeSet};

use infralint_scan::RepoPath;
use rustc_hash::FxHashMap;

use crate::deployment::Deployment;
use crate::layout::Layout;

/// A state with more owners than this is shared by mistake or by a placeholder.
const MOST_OWNERS: usize = 8;

impl Layout {
    /// The folders in which no command runs, and whose roots repeat several states of a tree in which some do, each for
    /// the same environment. One repeated state is a slip, and so is a state of another environment.
    pub fn unapplied_copies(&self) -> BTreeSet<RepoPath> {
        let mut owners: FxHashMap<_, Vec<&Deployment>> = FxHashMap::default();
        for deployment in &self.deployments {
            if let Some(key) = deployment.state.as_ref().zip(deployment.environment.as_ref()) {
                owners.entry(key).or_default().push(deployment);
            }
        }
        let mut repeats: BTreeMap<(RepoPath, RepoPath), usize> = BTreeMap::new();
        for owners in owners.values().filter(|owners| owners.len() <= MOST_OWNERS) {
            let pairs = owners.iter().flat_map(|one| owners.iter().map(|other| (&one.root, &other.root)));
            for trees in pairs.filter_map(|(one, other)| tree_apart(one, other).zip(tree_apart(other, one))) {
                *repeats.entry(trees).or_default() += 1;
            }
        }
        let is_run = |tree: &RepoPath| {
            let mut runs = self.workflows.runs.iter().chain(&self.scripts);
            runs.any(|run| run.deploys() && run.under.as_ref().is_some_and(|folder| folder.starts_with(tree)))
        };
        repeats.retain(|(copy, original), count| *count > 1 && !is_run(copy) && is_run(original));
        repeats.into_keys().map(|(copy, _)| copy).collect()
    }
}

/// The highest folder that holds `root` and not `other`.
fn tree_apart(root: &RepoPath, other: &RepoPath) -> Option<RepoPath> {
    root.ancestors().take_while(|folder| !other.starts_with(folder)).last()
}
