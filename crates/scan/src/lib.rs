//! A project's files, from a working tree, a git revision or editor buffers.
//!
//! This is the only crate that reads the project from disk. It knows nothing of HCL.

mod path;
mod source;

pub use path::RepoPath;
pub use source::{Location, Position, Range, SourceFile};
