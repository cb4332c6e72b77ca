//! The colours of terminal output.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use infralint_core::Severity;

use crate::escape;

/// Paints text for a terminal, or leaves it plain.
#[derive(Debug, Clone, Copy, Default)]
pub struct Palette {
    /// Whether to use colour.
    pub is_coloured: bool,
}

/// What a piece of text is, which decides its colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tone {
    /// Harm: an error, a deletion.
    Bad,
    /// Possible harm: a warning, an update.
    Doubtful,
    /// All is well, or something is added.
    Good,
    /// A note, a path or a name.
    Accent,
    /// A heading.
    Strong,
    /// An aside.
    Faint,
}

impl Palette {
    /// `text` in a tone. It is made safe with [`escape::terminal`] first, so pad it before and do not paint it twice.
    pub fn paint(self, tone: Tone, text: impl Display) -> String {
        let style = if self.is_coloured { tone.style() } else { Style::new() };
        format!("{style}{}{style:#}", escape::terminal(text))
    }
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Bad => AnsiColor::Red.on_default().bold(),
            Self::Doubtful => AnsiColor::Yellow.on_default().bold(),
            Self::Good => AnsiColor::Green.on_default().bold(),
            Self::Accent => AnsiColor::Cyan.on_default(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
        }
    }
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Bad,
            Severity::Warning => Self::Doubtful,
            Severity::Note => Self::Accent,
        }
    }
}
