//! The output formats of a check.

mod concise;
mod json;

use infralint_core::{Finding, Summary};

use crate::Palette;

/// A way to write a check's outcome.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// One line for each finding.
    Concise,
    /// infralint's own versioned document.
    Json,
}

/// The outcome of a check, with all that a format needs to write it.
pub struct Check<'a> {
    /// The findings to show, in order.
    pub findings: &'a [Finding],
    /// What was checked.
    pub summary: &'a Summary,
    /// The colours of the terminal formats.
    pub palette: Palette,
}

impl Format {
    /// The whole output.
    pub fn render(self, check: &Check<'_>) -> String {
        match self {
            Self::Concise => concise::render(check),
            Self::Json => json::render(check),
        }
    }
}
