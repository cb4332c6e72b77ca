//! Faults in terms of the original text. hcl-rs sees only the stand-in, and places some faults far from their cause.

use hcl::edit::parser;
use infralint_scan::Range;

use super::construct::Construct;
use super::nesting::Nesting;
use crate::SyntaxError;
use crate::error::Result;
use crate::tokens::{Grammar, Kind, Token, Tokens};

/// Refuses a token that is wrong whatever surrounds it, or wrong after the one before.
#[inline]
pub(super) fn check_token(text: &str, previous: Token, token: Token) -> Result<()> {
    let message = match token.kind {
        Kind::Index if token.text(text).contains('.') => {
            "indexes after a dot cannot be chained; write them as `[0][1]`"
        }
        Kind::Number | Kind::Index if token.text(text).parse::<f64>().is_err() => {
            "this is not a number; put text in double quotes"
        }
        Kind::UnclosedComment => {
            let opening = Range { end: token.range.start + "/*".len() as u32, ..token.range };
            return Err(SyntaxError::new(opening, "this comment has no closing `*/`"));
        }
        Kind::Comment if swallows_code(text, token) => {
            let opening = Range { end: token.range.start + 1, ..token.range };
            let message = "these lines end in a carriage return alone, so Terraform reads them all as one comment";
            return Err(SyntaxError::new(opening, message));
        }
        Kind::Stray if token.text(text) == "<<" => "a heredoc starts with `<<` and a name, alone at the end of a line",
        Kind::Stray => return Err(stray_character(text, token.range)),
        Kind::Symbol(b'<') if !previous.kind.may_end_value() => "expected a value",
        Kind::Symbol(b'!') if ends_value(text, previous) => "expected an operator such as `!=`",
        _ => return Ok(()),
    };
    Err(SyntaxError::new(token.range, message))
}

/// Rewords an error that hcl-rs found in the stand-in for `text`.
pub(crate) fn explain(error: &parser::Error, text: &str, grammar: Grammar) -> SyntaxError {
    let at = text.floor_char_boundary(error.location().offset());
    let (token, construct) = surroundings(text, grammar, at);
    let range = token.map_or(Range::new(at, at), |token| Range::new(at, token.range.end as usize));
    let (subject, expected) = error.message().split_once("; ").unwrap_or(("", error.message()));
    let message = match (subject, expected, construct) {
        ("invalid nesting depth", ..) => return SyntaxError::too_deep(range),
        ("invalid binary operation", ..) => {
            return SyntaxError::limit(range, "this expression goes past the limit of 128 chained operators");
        }
        ("invalid attribute", ..) if expected.contains("redefined") => {
            return SyntaxError::new(range, format!("`{}` is already set in this body", &text[range.bytes()]));
        }
        _ if text[at..].starts_with(|next: char| !next.is_ascii() && !next.is_alphabetic()) => {
            return stray_character(text, Range::new(at, text.ceil_char_boundary(at + 1)));
        }
        ("invalid expression", ..) => "expected a value",
        ("invalid traversal operator", ..) => "expected a name after `.`",
        ("invalid structure" | "invalid attribute", ..) => "expected `=` for an argument, or `{` for a block",
        ("invalid block body", ..) => "expected `}`; only a block with one argument may be written on one line",
        (_, "expected newline or eof", _) => "expected the end of the line",
        (_, "expected `{`", _) => "expected `{` on the line of the block's labels, which are names or plain strings",
        (_, "expected `]`", Construct::Object) => "expected a comma, a newline or `}`",
        (_, "expected `]`", _) => "expected `,` or `]`",
        (_, "expected `)` or expression", _) => "expected `,` or `)`",
        (_, "expected `}`", Construct::Sequence) => "expected `}`; for a literal `${`, write `$${`",
        (_, "expected identifier", _) => "expected a name",
        (_, "unexpected token", _) if token.is_none() => "expected a value",
        (_, "unexpected token", _) => "this is not valid here",
        _ => expected,
    };
    SyntaxError::new(range, message)
}

/// The token at an offset, and the innermost construct that is open before it.
fn surroundings(text: &str, grammar: Grammar, at: usize) -> (Option<Token>, Construct) {
    let mut nesting = Nesting::new(text, grammar);
    let token =
        Tokens::new(text, grammar).find(|token| token.range.end as usize > at || nesting.advance(*token).is_err());
    (token, nesting.innermost())
}

fn stray_character(text: &str, range: Range) -> SyntaxError {
    let message = match text[range.bytes()].chars().next().unwrap_or_default() {
        '\'' | '`' | '‘' | '’' | '“' | '”' => "strings are written in plain double quotes".into(),
        ';' => "a newline ends an argument; remove this semicolon".into(),
        '$' => "`${…}` belongs inside a string; outside one, write the expression alone".into(),
        '\r' => "a carriage return must be followed by a line feed".into(),
        half @ ('&' | '|') => format!("expected `{half}{half}`"),
        other if other.is_ascii_graphic() => format!("the character `{other}` is not valid here"),
        other => format!("the character U+{:04X} is not valid here", u32::from(other)),
    };
    SyntaxError::new(range, message)
}

/// Whether a comment runs on over code, because the lines that follow it end in a carriage return alone. One stray
/// carriage return in a file with line feeds is not that.
fn swallows_code(text: &str, comment: Token) -> bool {
    let own = comment.text(text);
    let Some((_, rest)) = own.split_once('\r').filter(|_| !own.starts_with("/*")) else { return false };
    let is_code = |line: &str| line.contains(['=', '{']) && !line.trim_start().starts_with(['#', '/']);
    rest.split('\r').any(is_code) && (rest.contains('\r') || !text.trim_end().contains('\n'))
}

fn ends_value(text: &str, token: Token) -> bool {
    token.kind.may_end_value() && !matches!(token.text(text), "if" | "in")
}
