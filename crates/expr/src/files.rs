//! The files that expressions read.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use infralint_scan::{RepoPath, Snapshot};

/// What the file functions see, and a record of what they looked at.
pub struct Files {
    snapshot: Snapshot,
    working_folder: RepoPath,
    reads: Mutex<BTreeSet<RepoPath>>,
}

impl Files {
    /// The files of `snapshot`, with relative paths taken from `working_folder`.
    pub fn new(snapshot: Snapshot, working_folder: RepoPath) -> Self {
        Self { snapshot, working_folder, reads: Mutex::default() }
    }

    /// The files and folders looked at so far, found or not, in order.
    pub fn reads(&self) -> Vec<RepoPath> {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}
