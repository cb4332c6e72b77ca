//! Types that are one another's aliases, and changes of type that a `moved` block may make.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::table::{Row, rows};

static PAIRS: LazyLock<Vec<Row>> = LazyLock::new(|| rows(include_str!("../../data/curated/moves.txt")).collect());
static ALIASES: LazyLock<FxHashMap<&str, &str>> =
    LazyLock::new(|| PAIRS.iter().filter(|row| row.heading == "alias").map(|row| (row.kind, row.words[0])).collect());

/// The usual name of a type that has two: `aws_lb` for `aws_alb`. Any other `kind` is its own.
pub(super) fn canonical_kind(kind: &str) -> &str {
    ALIASES.get(kind).unwrap_or(&kind)
}

/// Whether a `moved` block is known to be able to turn a `from` into a `to`.
///
/// This says nothing of providers that the catalogue does not hold, which may support more.
pub fn can_move(from: &str, to: &str) -> bool {
    from == to || PAIRS.iter().any(|row| row.heading == "move" && row.kind == from && row.words.contains(&to))
}
