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

mod construct;
mod faults;
mod nesting;
#[cfg(test)]
mod tests;

use crate::error::Result;
use crate::tokens::{Grammar, Kind, Token, Tokens};
pub(crate) use faults::explain;
use nesting::{Nesting, Role};

/// The stand-in for `text`, or the first fault that hcl-rs would miss or misplace.
pub(crate) fn stand_in(text: &str, grammar: Grammar) -> Result<String> {
    let mut bytes = Vec::with_capacity(text.len() + 1);
    bytes.extend_from_slice(text.as_bytes());
    let mut nesting = Nesting::new(text, grammar);
    for token in Tokens::new(text, grammar) {
        faults::check_token(text, nesting.previous(), token)?;
        respell(&mut bytes, token, nesting.advance(token)?);
    }
    nesting.finish()?;
    if grammar == Grammar::Body {
        // hcl-rs looks two characters ahead, and loses its place if the text ends first.
        bytes.push(b'\n');
    }
    Ok(String::from_utf8(bytes).expect("whole characters are replaced with whole characters"))
}

#[inline]
fn respell(bytes: &mut [u8], token: Token, role: Role) {
    let spelling = &mut bytes[token.range.bytes()];
    match (token.kind, role) {
        (_, Role::Space) => spelling.fill(b' '),
        (_, Role::Separator) => {
            spelling.fill(b' ');
            spelling[0] = b',';
        }
        (_, Role::EndOfObject(opening)) => {
            spelling[0] = b']';
            bytes[opening as usize] = b'[';
        }
        (Kind::Text, _) => fill_with_text(spelling),
        (Kind::OpenHeredoc, _) => {
            spelling.fill(b'x');
            spelling[0] = b'"';
        }
        (Kind::CloseHeredoc, _) => {
            spelling.fill(b'x');
            spelling[spelling.len() - 1] = b'"';
        }
        (Kind::Number, _) => spelling.fill(b'0'),
        (Kind::Index, _) => spelling.fill(b'1'),
        _ => {}
    }
}

/// hcl-rs is slow for each character of a string, so the widest characters are the quickest filler.
fn fill_with_text(spelling: &mut [u8]) {
    let (wide, rest) = spelling.as_chunks_mut();
    wide.fill(*b"\xF0\x9D\x91\xA5");
    rest.fill(b'x');
}
