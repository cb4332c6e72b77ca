//! One project, kept evaluated as its files change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use infralint_core::{Analysis, Baseline, Config, Finding, Linter, Selection, fold};
use infralint_eval::{Crash, Project};
use infralint_scan::{Cache, Entry, Options, RepoPath, Revision, Snapshot, Top};

use crate::documents::Documents;
use crate::{BadSettings, ReadSettings};

pub(crate) struct Workspace {
    pub(crate) top: Top,
    pub(crate) head: Arc<Project>,
    /// Folded, as they are shown.
    pub(crate) findings: Vec<Finding>,
    crashes: Vec<Crash>,
    /// The crashes that the editor has been told of.
    reported: Vec<Crash>,
    pub(crate) linter: Linter,
    options: Options,
    /// `HEAD`, which changes are judged against.
    base: Option<(Revision, Arc<Project>)>,
    /// The files as they are now, if `head` does not have them yet.
    pending: Option<Snapshot>,
    may_have_committed: bool,
    /// The head before the latest. Freeing it takes a while, so that waits until the diagnostics are out.
    pub(crate) outdated: Option<Arc<Project>>,
}

impl Workspace {
    pub(crate) fn open(top: &Top, read_settings: ReadSettings<'_>, documents: &Documents) -> Result<Self, BadSettings> {
        let unplaced = |error: &dyn ToString| BadSettings { message: error.to_string(), location: None };
        let config = read_settings(top)?;
        let options = Options { exclude: config.exclude.clone(), cache: Cache::of_user(), ..Options::default() };
        let snapshot = with_buffers(Snapshot::working_tree(top, &options).map_err(|it| unplaced(&it))?, top, documents);
        let config = (config.locate(&snapshot))
            .map_err(|error| BadSettings { message: error.message, location: Some(error.location) })?;
        let linter = Linter::new(config, &Selection::default()).map_err(|error| unplaced(&error))?;

        let head = linter.head(None, snapshot);
        let base = top.head().and_then(|revision| at_revision(&linter, &head, revision));
        let analysis = linter.analyse(&head, base.as_ref().map(|(_, base)| base));
        let (findings, crashes) = (shown(&analysis), analysis.crashes);
        Ok(Self {
            top: top.clone(),
            head,
            findings,
            crashes,
            reported: Vec::new(),
            linter,
            options,
            base,
            pending: None,
            may_have_committed: false,
            outdated: None,
        })
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        self.pending.as_ref().unwrap_or(self.head.snapshot())
    }

    /// The working tree, and `HEAD` if there is one.
    pub(crate) fn revisions(&self) -> impl Iterator<Item = &Project> {
        std::iter::once(&*self.head).chain(self.base.as_ref().map(|(_, base)| &**base))
    }

    /// Whether a file follows this project's settings: it is not outside the top, nor under a `lint.toml` of its own.
    pub(crate) fn owns(&self, path: &RepoPath) -> bool {
        let mut folders = path.ancestors().skip(1).take_while(|folder| !folder.is_top());
        path.starts_with(&RepoPath::top())
            && folders.all(|folder| self.snapshot().entry(&folder.join(Config::FILE_NAME)) != Entry::File)
    }

    pub(crate) fn edit(&mut self, path: &Path, text: &str) {
        let Some(path) = self.top.relative(path) else { return };
        self.pending = Some(self.snapshot().with_buffer(path, text));
    }

    /// Reads some paths from disk again. Open buffers still stand in for their files.
    pub(crate) fn refresh(&mut self, paths: &[PathBuf], documents: &Documents) {
        let paths: Vec<RepoPath> = paths.iter().filter_map(|path| self.top.relative(path)).collect();
        let in_work_tree: Vec<_> =
            paths.iter().filter(|path| path.segments().all(|it| it != ".git")).cloned().collect();
        self.may_have_committed |= !paths.is_empty();
        if !in_work_tree.is_empty() {
            self.pending = Some(with_buffers(self.snapshot().refreshed(&in_work_tree), &self.top, documents));
        }
    }

    /// Reads everything from disk again, and says whether the settings changed.
    pub(crate) fn rescan(&mut self, documents: &Documents) -> bool {
        let Ok(on_disk) = Snapshot::working_tree(&self.top, &self.options) else { return false };
        let snapshot = with_buffers(on_disk, &self.top, documents);
        let changed = snapshot.changed_from(self.snapshot());
        if !changed.is_empty() {
            self.pending = Some(snapshot);
        }
        changed.iter().any(|path| path.file_name() == Config::FILE_NAME)
    }

    pub(crate) fn check_head_again(&mut self) {
        self.may_have_committed = true;
    }

    /// The crashes of the latest analysis that no earlier call gave. One that recurs with each key is given once.
    pub(crate) fn new_crashes(&mut self) -> Vec<Crash> {
        let new: Vec<Crash> = self.crashes.iter().filter(|crash| !self.reported.contains(crash)).cloned().collect();
        self.reported.extend_from_slice(&new);
        new
    }

    /// Brings the findings up to date, and says whether there was anything to do.
    pub(crate) fn settle(&mut self) -> bool {
        let mut is_stale = false;
        if let Some(snapshot) = self.pending.take() {
            let head = self.linter.head(Some(&self.head), snapshot);
            self.outdated = Some(std::mem::replace(&mut self.head, head));
            is_stale = !self.head.modules().changed().is_empty();
        }
        if std::mem::take(&mut self.may_have_committed) {
            let revision = self.top.head();
            if revision.as_ref() != self.base.as_ref().map(|(revision, _)| revision) {
                self.base = revision.and_then(|revision| at_revision(&self.linter, &self.head, revision));
                is_stale = true;
            }
        }
        if is_stale {
            let analysis = self.linter.analyse(&self.head, self.base.as_ref().map(|(_, base)| base));
            (self.findings, self.crashes) = (shown(&analysis), analysis.crashes);
        }
        is_stale
    }
}

/// The findings that the project's baseline does not hide. One that cannot be read hides none.
fn shown(analysis: &Analysis) -> Vec<Finding> {
    let mut findings = analysis.findings.clone();
    let file = analysis.config.baseline.as_ref().and_then(|path| analysis.head.snapshot().read(path).ok());
    if let Some(baseline) = file.and_then(|file| Baseline::parse(file.text()).ok()) {
        baseline.sift(&mut findings, |_| false);
    }
    fold(findings)
}

fn at_revision(linter: &Linter, head: &Project, revision: Revision) -> Option<(Revision, Arc<Project>)> {
    let snapshot = head.snapshot().at_revision(&revision).ok()?;
    Some((revision, linter.revised(head, snapshot)))
}

fn with_buffers(snapshot: Snapshot, top: &Top, documents: &Documents) -> Snapshot {
    let buffers = documents.iter().filter_map(|(path, document)| Some((top.relative(path)?, &document.text)));
    buffers.fold(snapshot, |snapshot, (path, text)| snapshot.with_buffer(path, text))
}

#[cfg(test)]
mod tests {
    use infralint_core::{Context, Metadata, Registry, Rule, Severity};

    use super::*;

    struct PanicsAtAResource;

    impl Rule for PanicsAtAResource {
        fn metadata(&self) -> Metadata<'_> {
            Metadata::new("panics", Severity::Note, "")
        }

        fn check_repository(&self, project: &Project, _: &mut Context<'_>) {
            assert!(project.layout().folders.values().all(|folder| folder.module.resources.is_empty()), "a resource");
        }
    }

    #[test]
    fn a_crash_that_an_edit_brings_is_given_once() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("main.tf"), "").unwrap();
        let top = Top::find(folder.path()).unwrap();
        let mut registry = Registry::engine();
        registry.add("tested", PanicsAtAResource);
        let opened = Workspace::open(&top, &|_| Ok(Config::defaults(registry.clone())), &Documents::new());
        let mut workspace = opened.unwrap_or_else(|problem| panic!("{}", problem.message));
        let crashes = ["locals {}", "resource \"a\" \"b\" {}", "resource \"a\" \"c\" {}"].map(|text| {
            workspace.edit(&top.dir().join("main.tf"), text);
            workspace.settle();
            workspace.new_crashes().len()
        });
        assert_eq!(crashes, [0, 1, 0]);
    }
}
