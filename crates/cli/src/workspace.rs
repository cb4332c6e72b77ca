//! An opened project.

use std::path::Path;

use infralint_core::Linter;
use infralint_core::eval::Project;
use infralint_core::scan::{RepoPath, Revision, Snapshot, Top};

use crate::Failure;

/// A project's top, settings and files, not yet evaluated.
///
/// The projects that it gives are never freed: the program is about to end, and freeing a large one takes a while.
pub(crate) struct Workspace {
    pub(crate) top: Top,
    pub(crate) linter: Linter,
    pub(crate) snapshot: Snapshot,
}

impl Workspace {
    /// Evaluates the files. It fails if there is no Terraform among them.
    pub(crate) fn head(&self) -> Result<&'static Project, Failure> {
        let head = self.head_or_empty();
        if is_empty(head) { Err(self.no_terraform()) } else { Ok(head) }
    }

    /// Like [`Self::head`], for a change that may have deleted everything.
    pub(crate) fn head_or_empty(&self) -> &'static Project {
        Box::leak(Box::new(self.linter.project(self.snapshot.clone())))
    }

    /// Evaluates a commit, such as one from [`Top::merge_base`], reusing what `head` has in common with it.
    pub(crate) fn base(&self, head: &Project, revision: &Revision) -> Result<&'static Project, Failure> {
        let base = self.linter.revised(head, self.snapshot.at_revision(revision)?);
        if is_empty(head) && is_empty(&base) { Err(self.no_terraform()) } else { Ok(Box::leak(Box::new(base))) }
    }

    /// The project's name for a path from the command line.
    pub(crate) fn relative(&self, path: &Path) -> Result<RepoPath, Failure> {
        self.top.relative(path).ok_or_else(|| {
            Failure::new(format!("{} is outside the project at {}", path.display(), self.top.dir().display()))
                .help("run infralint once for each project")
        })
    }

    fn no_terraform(&self) -> Failure {
        Failure::new(format!("there are no Terraform files in {}", self.top.dir().display()))
            .help("give the project's path; files that git ignores or that `exclude` covers are not read")
    }
}

fn is_empty(project: &Project) -> bool {
    project.layout().folders.is_empty() && project.layout().deployments.is_empty()
}
