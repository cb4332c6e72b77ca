//! What one discovery keeps for the next.

use std::sync::Arc;

use infralint_scan::RepoPath;
use infralint_terragrunt::Unit;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::decide::deployments::Root;
use crate::decide::pairing::Served;
use crate::deployment::Deployment;
use crate::evidence::places::{Marks, Place};
use crate::settings::Settings;

/// What one discovery keeps for the next.
#[derive(Debug)]
pub(crate) struct Memory {
    pub(crate) settings: Settings,
    /// Sorted by folder.
    pub(crate) units: Vec<Arc<Unit>>,
    pub(crate) marks: Arc<Marks>,
    /// The folders whose own files read the workspace.
    pub(crate) workspace_readers: FxHashSet<RepoPath>,
    pub(crate) conclusions: FxHashMap<RepoPath, Arc<Conclusion>>,
}

/// A root's deployments, with the evidence from beyond its own folder that led to them.
#[derive(Debug)]
pub(crate) struct Conclusion {
    pub(crate) deployments: Vec<Arc<Deployment>>,
    place: Place,
    served: Vec<Served>,
    reads_workspace: bool,
    is_incomplete: bool,
    is_under_terraspace: bool,
}

impl Conclusion {
    pub(crate) fn new(root: &Root) -> Self {
        Self {
            deployments: root.deployments().into_iter().map(Arc::new).collect(),
            place: root.candidate.place.clone(),
            served: root.served.to_vec(),
            reads_workspace: root.reads_workspace,
            is_incomplete: root.is_incomplete,
            is_under_terraspace: root.is_under_terraspace,
        }
    }

    /// Whether the evidence from beyond the root's folder is what it was.
    pub(crate) fn rests_on(&self, root: &Root) -> bool {
        self.place == root.candidate.place
            && self.served == root.served
            && (self.reads_workspace, self.is_incomplete) == (root.reads_workspace, root.is_incomplete)
            && self.is_under_terraspace == root.is_under_terraspace
    }
}
