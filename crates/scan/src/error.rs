//! What can go wrong, worded for the user.

use std::io;
use std::path::PathBuf;

use crate::{MAX_FILE_SIZE, RepoPath};

/// Why a project or one of its revisions cannot be opened, or a file cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or folder is missing or out of reach.
    #[error("cannot open {}: {cause}", path.display())]
    Open {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file was left as it was.
    #[error("cannot write {path}: {cause}")]
    Write {
        /// The file.
        path: RepoPath,
        /// Why not.
        cause: io::Error,
    },
    /// History was asked of a folder that has none.
    #[error("{} is not in a git repository; run this in a clone, or start one with `git init` and commit", .0.display())]
    NoRepository(PathBuf),
    /// `HEAD` is unborn.
    #[error("this branch has no commit to compare with; make the first with `git commit`")]
    NoCommit,
    /// The revision names no commit in this clone.
    #[error("this clone has no revision `{name}`; check the name, or fetch it with `{fetch}`")]
    UnknownRevision {
        /// The revision as given.
        name: String,
        /// The command that would fetch it.
        fetch: String,
    },
    /// The text cannot name a revision.
    #[error("`{0}` is not a revision; give a branch, a tag or a commit, such as `origin/main`")]
    InvalidRevision(String),
    /// The history ends before the revision and `HEAD` meet.
    #[error(
        "this clone is too shallow to compare with `{0}`; fetch the history with `git fetch --unshallow` \
         (`fetch-depth: 0` in GitHub Actions, `GIT_DEPTH: 0` in GitLab CI)"
    )]
    Shallow(String),
    /// The revision and `HEAD` never meet.
    #[error("`{0}` shares no history with HEAD; give a revision that this branch started from")]
    Unrelated(String),
    /// A partial clone lacks the contents of a file.
    #[error("this clone lacks the earlier contents of {0}; fetch them with `git fetch --refetch --no-filter`")]
    MissingBlob(RepoPath),
    /// The git program could not be started.
    #[error("cannot run git: {0}; install it, or add it to PATH")]
    NoGit(io::Error),
    /// The git program failed, with this message.
    #[error("git failed: {0}")]
    Git(String),
}

/// Why a file cannot be read. The message follows the file's name and a colon.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// There is certainly no such file.
    #[error("there is no such file")]
    Missing,
    /// The path is a folder.
    #[error("it is a folder, not a file")]
    Folder,
    /// The file may exist where Terraform runs, but its contents cannot be known here.
    #[error("it is not a regular file of this repository")]
    Unavailable,
    /// The file is larger than [`MAX_FILE_SIZE`].
    #[error("it is larger than the limit of {} MiB", MAX_FILE_SIZE >> 20)]
    TooLarge,
    /// The file is in an encoding that Terraform does not read.
    #[error("it is encoded as UTF-16; save it as UTF-8")]
    Utf16,
    /// A partial clone lacks this version of the file.
    #[error("this clone lacks its earlier contents; fetch them with `git fetch --refetch --no-filter`")]
    NotFetched,
    /// The system or git refused, with this message.
    #[error("{0}")]
    Failed(String),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            _ => Self::Failed(error.to_string()),
        }
    }
}
