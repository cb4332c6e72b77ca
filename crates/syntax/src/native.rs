//! Runs hcl-rs on a stand-in and lowers what it finds.

use hcl::edit::parser;
use infralint_scan::Range;

use crate::error::Result;
use crate::gaps::stand_in;
use crate::lower::Lowering;
use crate::source::Source;
use crate::tokens::Grammar;
use crate::{Body, Expr, SyntaxError};

/// The stack that hcl-rs and lowering need for the deepest text that they accept.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 32 << 20 } else { 3 << 19 };

pub(crate) fn body(source: Source) -> Result<Body> {
    let source = without_byte_order_mark(source);
    let mut stand_in = stand_in(source.text, Grammar::Body).map_err(|error| source.place(error))?;
    stand_in.push('\n');
    with_stack(|| {
        let body = parser::parse_body(&stand_in).map_err(|error| explain(&error, source))?;
        Lowering::new(source, &stand_in).body(&body)
    })
}

pub(crate) fn expression(source: Source) -> Result<Expr> {
    let padded = stand_in(source.text, Grammar::Expression).map_err(|error| source.place(error))?;
    let source = source.skip(padded.len() - padded.trim_ascii_start().len());
    let stand_in = padded.trim_ascii();
    with_stack(|| {
        let expr = parser::parse_expr(stand_in).map_err(|error| explain(&error, source))?;
        Lowering::new(source, stand_in).expr(&expr)
    })
}

pub(crate) fn template(source: Source) -> Result<Expr> {
    let stand_in = stand_in(source.text, Grammar::Template).map_err(|error| source.place(error))?;
    with_stack(|| {
        let template = parser::parse_template(&stand_in).map_err(|error| explain(&error, source))?;
        Lowering::new(source, &stand_in).bare_template(&template)
    })
}

pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, work)
}

pub(crate) fn without_byte_order_mark(source: Source) -> Source {
    source.skip(if source.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 })
}

fn explain(error: &parser::Error, source: Source) -> SyntaxError {
    let at = source.text.floor_char_boundary(error.location().offset());
    let range = Range::new(at, source.text.ceil_char_boundary(at + 1));
    let is_limit = error.message().contains("at most");
    source.place(if is_limit {
        SyntaxError::limit(range, error.message())
    } else {
        SyntaxError::new(range, error.message())
    })
}
