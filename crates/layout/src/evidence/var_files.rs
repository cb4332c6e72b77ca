//! The var-files that Terraform loads unasked, and what a var-file says about its environment.

use infralint_module::{Parsed, loading_order};
use infralint_scan::{Entry, RepoPath, Snapshot};
use infralint_syntax::{Expr, ExprKind, Name};

use crate::names;

pub(crate) fn is_automatic(path: &RepoPath) -> bool {
    loading_order(path).is_some()
}

/// The var-files that Terraform loads from a folder unasked, lowest precedence first.
pub(crate) fn automatic(snapshot: &Snapshot, folder: &RepoPath) -> Vec<RepoPath> {
    let mut files: Vec<RepoPath> = snapshot.files_in(folder).filter(|path| is_automatic(path)).cloned().collect();
    // A link to a file that each user writes for themselves leads nowhere.
    files.retain(|path| snapshot.entry(path) == Entry::File);
    sort_automatic(&mut files);
    files
}

pub(crate) fn sort_automatic(files: &mut [RepoPath]) {
    files.sort_by(|left, right| loading_order(left).cmp(&loading_order(right)));
}

/// The environment that a var-file names in a variable or a tag.
pub(crate) fn stated_environment(parsed: &Parsed) -> Option<Name> {
    parsed.arguments().find_map(|argument| match argument.as_str() {
        Some(text) => names::is_environment_key(argument.name()).then(|| text.clone()),
        None if is_tags(argument.name()) => environment_tags(argument.expr()).find_map(|tag| tag.as_str().cloned()),
        None => None,
    })
}

pub(crate) fn environment_tags(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let entries = if let ExprKind::Object(entries) = &expr.kind { &**entries } else { &[] };
    entries.iter().filter(|(key, _)| key.as_str().is_some_and(|key| names::is_environment_key(key))).map(|(_, tag)| tag)
}

pub(crate) fn is_tags(name: &str) -> bool {
    name.ends_with("tags") || name.ends_with("labels")
}
