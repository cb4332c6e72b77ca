//! The things that open and close.

use crate::tokens::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Construct {
    File,
    /// A whole text that is one expression or template.
    Fragment,
    Block,
    Object,
    ForObject,
    Brackets,
    Parentheses,
    Quotes,
    Heredoc,
    /// `${ }` or `%{ }`.
    Sequence,
    /// The text after `%{ if }`.
    If,
    /// The text after `%{ else }`.
    Else,
    /// The text after `%{ for }`.
    For,
}

impl Construct {
    pub(super) fn is_closed_by(self, token: Kind) -> bool {
        matches!(
            (self, token),
            (Self::Block | Self::Object | Self::ForObject, Kind::Symbol(b'}'))
                | (Self::Brackets, Kind::Symbol(b']'))
                | (Self::Parentheses, Kind::Symbol(b')'))
                | (Self::Quotes, Kind::CloseQuote)
                | (Self::Heredoc, Kind::CloseHeredoc)
                | (Self::Sequence, Kind::CloseSequence)
        )
    }

    /// What to say at its opening when it is left open.
    pub(super) fn unclosed(self) -> &'static str {
        match self {
            Self::File | Self::Fragment => "the text ends too soon",
            Self::Block => "this block has no closing `}`",
            Self::Object | Self::ForObject => "this object has no closing `}`",
            Self::Brackets => "this `[` has no closing `]`",
            Self::Parentheses => "this `(` has no closing `)`",
            Self::Quotes => r"this string has no closing quote on its line; for a line break, write `\n` or a heredoc",
            Self::Heredoc => "this heredoc never ends; its closing marker must stand alone on a line",
            Self::Sequence => "this interpolation or directive has no closing `}`",
            Self::If | Self::Else => "this directive has no `%{ endif }`",
            Self::For => "this directive has no `%{ endfor }`",
        }
    }
}
