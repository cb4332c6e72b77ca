//! An opened project.

use std::path::Path;
use std::sync::Arc;

use infralint_core::{Config, Linter, Selection, secrets_of};
use infralint_eval::Project;
use infralint_scan::{Cache, Error, Options, RepoPath, Revision, Snapshot, Top};

use crate::console::secrets;
use crate::{Failure, progress};

/// A project that is never freed: the program is about to end, and freeing a large one takes a while.
pub(crate) type Evaluated = &'static Arc<Project>;

/// A project's top, settings and files, not yet evaluated.
pub(crate) struct Workspace {
    pub(crate) top: Top,
    pub(crate) linter: Linter,
    pub(crate) snapshot: Snapshot,
    /// Whether the rules will judge the files, and so may start while those are being evaluated.
    pub(crate) runs_rules: bool,
}

impl Workspace {
    /// The project at `top`, with the chosen rules and the files that `read` gives.
    pub(crate) fn open(
        top: Top,
        config: Config,
        selection: &Selection,
        read: impl FnOnce(&Top, Options) -> Result<Snapshot, Failure>,
    ) -> Result<Self, Failure> {
        progress::show("Listing the files");
        let snapshot =
            read(&top, Options { exclude: config.exclude.clone(), cache: Cache::of_user(), ..Options::default() })?;
        let linter = Linter::new(config.locate(&snapshot)?, selection)?;
        Ok(Self { top, linter, snapshot, runs_rules: false })
    }

    /// Evaluates the files. It fails if there is no Terraform among them.
    pub(crate) fn head(&self) -> Result<Evaluated, Failure> {
        let head = self.head_or_empty();
        self.require_terraform([head]).map(|()| head)
    }

    /// Like [`Self::head`], even if there is no Terraform.
    pub(crate) fn head_or_empty(&self) -> Evaluated {
        progress::show("Evaluating the deployments");
        let snapshot = self.snapshot.clone();
        evaluated(if self.runs_rules { self.linter.head(None, snapshot) } else { self.linter.project(snapshot) })
    }

    /// Fails if there is no Terraform in any of these revisions.
    pub(crate) fn require_terraform<'a>(
        &self,
        projects: impl IntoIterator<Item = &'a Arc<Project>>,
    ) -> Result<(), Failure> {
        if projects.into_iter().all(is_empty) { Err(self.no_terraform()) } else { Ok(()) }
    }

    /// Evaluates the files, and then a commit such as one from [`Top::merge_base`], reusing what they have in common.
    pub(crate) fn evaluate_with_base(&self, revision: &Revision) -> Result<(Evaluated, Evaluated), Failure> {
        let (head, base) = rayon::join(|| self.head_or_empty(), || self.snapshot.at_revision(revision));
        progress::show("Evaluating the base revision");
        let base = evaluated(self.linter.revised(head, base?));
        match infralint_coverage::unfetched(base) {
            Some(path) => Err(Error::MissingBlob(path.clone()).into()),
            None => Ok((head, base)),
        }
    }

    /// Like [`Self::evaluate_with_base`]. It fails if neither revision has any Terraform.
    pub(crate) fn head_and_base(&self, revision: &Revision) -> Result<(Evaluated, Evaluated), Failure> {
        let (head, base) = self.evaluate_with_base(revision)?;
        self.require_terraform([head, base]).map(|()| (head, base))
    }

    /// The project's name for a path from the command line.
    pub(crate) fn relative(&self, path: &Path) -> Result<RepoPath, Failure> {
        relative(&self.top, path)
    }

    fn no_terraform(&self) -> Failure {
        Failure::new(format!("there are no Terraform files in {}", self.top.dir().display()))
            .help("give the project's path; files that git ignores or that `exclude` covers do not count")
    }
}

/// A file that is deleted or not yet saved is in the project of the nearest folder that exists.
pub(crate) fn top_around(path: &Path) -> Result<Top, Failure> {
    Ok(Top::find(path.ancestors().find(|path| path.exists()).unwrap_or(Path::new(".")))?)
}

/// Like [`Workspace::relative`], before the project is opened.
pub(crate) fn relative(top: &Top, path: &Path) -> Result<RepoPath, Failure> {
    top.relative(path)
        .ok_or_else(|| Failure::new(format!("{} is outside the project at {}", path.display(), top.dir().display())))
}

fn evaluated(project: Arc<Project>) -> Evaluated {
    secrets::add(&secrets_of(&project));
    Box::leak(Box::new(project))
}

fn is_empty(project: &Arc<Project>) -> bool {
    project.layout().folders.is_empty() && project.layout().deployments.is_empty()
}

/// Whether git or a `lint.toml` marks this folder as the top of a project.
pub(crate) fn is_marked_as_top(folder: &Path) -> bool {
    [Config::FILE_NAME, ".git"].iter().any(|name| folder.join(name).exists())
}
