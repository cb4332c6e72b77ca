//! Why a text could not be parsed.

use std::fmt;

use infralint_scan::Range;

/// The first fault in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    /// Where to look. For something left open, its opening.
    pub range: Range,
    /// What is wrong. It never quotes a string's contents, which may be secret.
    pub message: String,
    /// Whether the text is past one of this parser's limits, so that Terraform may well accept it.
    pub is_limit: bool,
}

impl SyntaxError {
    pub(crate) fn new(range: Range, message: impl Into<String>) -> Self {
        Self { range, message: message.into(), is_limit: false }
    }

    pub(crate) fn too_deep(range: Range) -> Self {
        Self::limit(range, format!("nesting goes past the limit of {MAX_DEPTH} levels"))
    }

    pub(crate) fn limit(range: Range, message: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(range, message) }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// How deep anything may nest. hcl-rs sets this limit, and what it does not count keeps to the same one.
pub(crate) const MAX_DEPTH: usize = 64;

pub(crate) type Result<T> = std::result::Result<T, SyntaxError>;
