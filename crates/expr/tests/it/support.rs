//! Evaluating expressions from text.

use infralint_expr::{Error, Value, constant};
use infralint_scan::{RepoPath, SourceFile};

/// The result of an expression in which every reference is unknown.
pub(crate) fn run(text: &str) -> Result<Value, Error> {
    let file = SourceFile::new(RepoPath::new("main.tf"), format!("a = {text}\n"));
    let body = infralint_syntax::parse(file.text()).map_err(|error| Error::new(file.at(error.range), error.message))?;
    constant(&body.attributes[0].value, &file)
}
