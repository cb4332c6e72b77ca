//! Which files are checked, and against which revision.

use std::env;
use std::sync::Arc;

use infralint_core::Config;
use infralint_scan::{Options, RepoPath, Revision, Snapshot, SourceFile, Top};

use super::Args;
use crate::session::read_all;
use crate::workspace::{Workspace, relative};
use crate::{Failure, Session};

/// Each other parent of a merge costs another analysis.
const MOST_PARENTS: usize = 4;

/// The two sides of a check.
pub(super) struct Input {
    files: Files,
    /// Standard input, as the file that it stands in for.
    buffer: Option<Arc<SourceFile>>,
    pub(super) base: Option<Revision>,
    /// The other commits that a reviewed merge builds on. What any of them has is not new.
    pub(super) merged: Vec<Revision>,
}

enum Files {
    WorkingTree,
    /// The working tree, less what git does not track. pre-commit has set any unstaged changes aside.
    Tracked,
    Index,
    Commit(Revision),
}

impl Input {
    pub(super) fn choose(args: &Args, is_review: bool, top: &Top) -> Result<Self, Failure> {
        let from_hook = |name: &str| env::var(name).ok().filter(|value| args.hook && !value.is_empty());
        let pushed = from_hook("PRE_COMMIT_TO_REF").map(|name| top.revision(&name)).transpose()?;
        let base = match (args.base.clone().or(from_hook("PRE_COMMIT_FROM_REF")), &pushed) {
            (Some(name), Some(pushed)) => Some(top.merge_base_of(pushed, &name)?),
            // Before the first commit there is no `HEAD`, and nothing to compare with.
            (Some(name), None) if name == "HEAD" && (args.hook || args.staged) => top.head(),
            (Some(name), None) => Some(top.merge_base(&name)?),
            (None, _) if args.hook || is_review && args.staged => top.head(),
            (None, _) => is_review.then(|| top.merge_base("HEAD")).transpose()?,
        };
        let mut merged = match &pushed {
            _ if !is_review || args.base.as_ref().is_some_and(|name| name != "HEAD") => Vec::new(),
            Some(pushed) => top.published_parents(pushed)?,
            None => being_merged(top),
        };
        merged.retain(|revision| Some(revision) != base.as_ref());
        merged.truncate(MOST_PARENTS);
        let files = match pushed {
            _ if args.staged => Files::Index,
            _ if !args.hook => Files::WorkingTree,
            Some(pushed) if !args.fix => Files::Commit(pushed),
            Some(pushed) if top.head().as_ref() != Some(&pushed) => {
                return Err(Failure::new(format!("cannot fix {pushed}, which is not checked out")));
            }
            // Git names the index while it makes a commit, and that is what will be committed.
            None if !args.fix && from_hook("GIT_INDEX_FILE").is_some() => Files::Index,
            _ => Files::Tracked,
        };
        let buffer = args.stdin_filename.as_ref().map(|path| standard_input(relative(top, path)?)).transpose()?;
        Ok(Self { files, buffer, base, merged })
    }

    pub(super) fn open(&self, top: Top, args: &Args, session: &Session) -> Result<Workspace, Failure> {
        let config = match self.settings(&top)?.filter(|_| session.config.is_none()) {
            Some(file) => Config::parse(&file, session.registry.clone())?,
            None => session.config(&top)?,
        };
        let workspace = Workspace::open(top, config, &args.selection(), |top, options| self.read(top, options))?;
        Ok(Workspace { runs_rules: true, ..workspace })
    }

    /// The `lint.toml` among the files that are checked, where that may differ from the one on disk.
    fn settings(&self, top: &Top) -> Result<Option<Arc<SourceFile>>, Failure> {
        let path = RepoPath::new(Config::FILE_NAME);
        Ok(match self.files {
            Files::Index | Files::Commit(_) => self.read(top, Options::default())?.read(&path).ok(),
            Files::WorkingTree | Files::Tracked => self.buffer.clone().filter(|buffer| *buffer.path() == path),
        })
    }

    fn read(&self, top: &Top, options: Options) -> Result<Snapshot, Failure> {
        let snapshot = match &self.files {
            Files::WorkingTree => Snapshot::working_tree(top, &options),
            Files::Tracked => Snapshot::working_tree(top, &Options { tracked_only: true, ..options }),
            Files::Index => Snapshot::index(top, &options),
            Files::Commit(revision) => Snapshot::revision(top, revision, &options),
        }?;
        Ok(self.buffer.iter().fold(snapshot, |snapshot, file| snapshot.with_buffer(file.path().clone(), file.text())))
    }
}

/// While `git merge` runs its hook there is no `MERGE_HEAD` yet, but a variable names each commit.
fn being_merged(top: &Top) -> Vec<Revision> {
    let named = env::vars_os().filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned()));
    let mut all: Vec<_> = named.chain(["MERGE_HEAD".to_owned()]).filter_map(|name| top.revision(&name).ok()).collect();
    all.dedup();
    all
}

fn standard_input(path: RepoPath) -> Result<Arc<SourceFile>, Failure> {
    let text = read_all(std::io::stdin()).map_err(|error| Failure::new(format!("cannot read standard input: {error}")));
    Ok(SourceFile::new(path, text?))
}
