//! Types that are one another's aliases, and changes of type that a `moved` block may make.

use std::sync::LazyLock;

use super::table::{Row, rows};

static PAIRS: LazyLock<Vec<Row>> = LazyLock::new(|| rows(include_str!("../../data/curated/moves.txt")).collect());

/// The other names of a type: `aws_alb` for `aws_lb`.
pub(super) fn aliases(kind: &str) -> impl Iterator<Item = &'static str> {
    PAIRS.iter().filter(move |row| row.heading == "alias" && row.words[0] == kind).map(|row| row.kind)
}

/// Whether a `moved` block is known to be able to turn a `from` into a `to`.
///
/// This says nothing of providers that the catalogue does not hold, which may support more.
pub fn can_move(from: &str, to: &str) -> bool {
    from == to || PAIRS.iter().any(|row| row.heading == "move" && row.kind == from && row.words.contains(&to))
}
