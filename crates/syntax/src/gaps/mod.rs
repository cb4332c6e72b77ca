//! Works around what hcl-rs rejects or misreads, by giving it a stand-in of the same length.
//!
//! | In the original | In the stand-in | Because hcl-rs |
//! |---|---|---|
//! | a comment | spaces | rejects a lone carriage return in one |
//! | a newline that means nothing | a space | rejects one in several places, such as after `!` |
//! | `{ a = 1 }` | `[ a , 1 ]` | rejects repeated keys, joins some lines, and takes quadratic time |
//! | a heredoc | a quoted string | ends it at the wrong line, and loses text as it removes indentation |
//! | literal text | filler | does not decode escapes inside a directive |
//! | a number | plain digits | rejects `1e400` and `x.01`, and misreads `1.e3` |
//!
//! Every offset holds for both texts, so lowering reads strings and numbers from the original. The tests beside this
//! file pin each gap, and fail once hcl-rs closes it.

mod nesting;

use infralint_scan::Range;

use crate::SyntaxError;
use crate::error::Result;
use crate::tokens::{Grammar, Kind, Token, Tokens};
use nesting::Nesting;

/// The stand-in for `text`, or the first fault that the stand-in would hide.
pub(crate) fn stand_in(text: &str, grammar: Grammar) -> Result<String> {
    let mut bytes = Vec::with_capacity(text.len() + 1);
    bytes.extend_from_slice(text.as_bytes());
    let mut nesting = Nesting::new(text, grammar);
    for token in Tokens::new(text, grammar) {
        let follows_dot = nesting.previous().kind == Kind::Symbol(b'.');
        let role = nesting.advance(token)?;
        if token.kind == Kind::Number {
            check_number(&text[token.range.bytes()], token.range, follows_dot)?;
        }
        respell(&mut bytes, token, role, follows_dot);
    }
    nesting.finish()?;
    Ok(String::from_utf8(bytes).expect("whole characters are replaced with ASCII"))
}

/// What a token does, where its kind does not tell.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Plain,
    /// A newline that ends nothing.
    Space,
    /// What ends an object's key or its value.
    Separator,
    /// The brace that ends the object opened at this offset.
    EndOfObject(usize),
}

#[inline]
fn respell(bytes: &mut [u8], token: Token, role: Role, follows_dot: bool) {
    let spelling = &mut bytes[token.range.bytes()];
    match (token.kind, role) {
        (Kind::Comment, _) | (_, Role::Space) => spelling.fill(b' '),
        (_, Role::Separator) => {
            spelling.fill(b' ');
            spelling[0] = b',';
        }
        (_, Role::EndOfObject(opening)) => {
            spelling[0] = b']';
            bytes[opening] = b'[';
        }
        (Kind::Text, _) => spelling.fill(b'x'),
        (Kind::OpenHeredoc, _) => {
            spelling.fill(b'x');
            spelling[0] = b'"';
        }
        (Kind::CloseHeredoc, _) => {
            spelling.fill(b'x');
            spelling[spelling.len() - 1] = b'"';
        }
        (Kind::Number, _) => spelling.fill(if follows_dot { b'1' } else { b'0' }),
        _ => {}
    }
}

fn check_number(number: &str, range: Range, follows_dot: bool) -> Result<()> {
    if follows_dot && number.contains('.') {
        return Err(SyntaxError::new(range, "indexes after a dot cannot be chained; write them as `[0][1]`"));
    }
    match number.parse::<f64>() {
        Ok(_) => Ok(()),
        Err(_) => Err(SyntaxError::new(range, "this is not a valid number; if it is text, put it in quotes")),
    }
}
