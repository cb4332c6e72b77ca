//! The order in which moves apply, whatever order they are written in.

use rustc_hash::FxHashMap;

use super::Statement;
use crate::path::{self, Block, Keys, Step};

/// The statements that can be put in order, and one cycle among the rest if there are any.
pub(super) fn in_order(statements: &[Statement]) -> (Vec<&Statement>, Vec<&Statement>) {
    let needs = needs(statements);
    let mut waiting: Vec<usize> = needs.iter().map(Vec::len).collect();
    let mut followers = vec![Vec::new(); statements.len()];
    for (later, needs) in needs.iter().enumerate() {
        needs.iter().for_each(|earlier| followers[*earlier].push(later));
    }

    let mut ordered: Vec<usize> = (0..statements.len()).filter(|index| waiting[*index] == 0).collect();
    let mut done = 0;
    while let Some(&earlier) = ordered.get(done) {
        for &later in &followers[earlier] {
            waiting[later] -= 1;
            ordered.extend((waiting[later] == 0).then_some(later));
        }
        done += 1;
    }

    // Each statement that still waits needs another such, so following them must come round.
    let mut trail = Vec::new();
    let mut next = waiting.iter().position(|count| *count > 0);
    while let Some(index) = next.filter(|index| !trail.contains(index)) {
        trail.push(index);
        next = needs[index].iter().copied().find(|earlier| waiting[*earlier] > 0);
    }
    let cycle = trail.into_iter().skip_while(|index| Some(*index) != next);
    (ordered.into_iter().map(|index| &statements[index]).collect(), cycle.map(|index| &statements[index]).collect())
}

/// For each statement, those that apply before it. Only statements that start at the same block can be related.
fn needs(statements: &[Statement]) -> Vec<Vec<usize>> {
    fn first_blocks(statement: &Statement) -> impl Iterator<Item = &Block> {
        [&statement.from, &statement.to].into_iter().filter_map(|end| Some(&end.first()?.block))
    }
    let mut by_block: FxHashMap<&Block, Vec<usize>> = FxHashMap::default();
    for (index, statement) in statements.iter().enumerate() {
        first_blocks(statement).for_each(|block| by_block.entry(block).or_default().push(index));
    }
    let needs_of = |(index, statement): (usize, &Statement)| {
        let related = first_blocks(statement).flat_map(|block| &by_block[block]).copied();
        let mut needs: Vec<_> =
            related.filter(|other| *other != index && follows(statement, &statements[*other])).collect();
        needs.sort_unstable();
        needs.dedup();
        needs
    };
    statements.iter().enumerate().map(needs_of).collect()
}

/// Whether `later` carries on where `earlier` ends, works inside its destination, or moves what it works inside.
fn follows(later: &Statement, earlier: &Statement) -> bool {
    if is_chained(&later.from, &earlier.to) {
        return true;
    }
    let is_nested = [&later.from, &later.to].into_iter().any(|end| is_inside(end, &earlier.to))
        || [&earlier.from, &earlier.to].into_iter().any(|end| is_inside(end, &later.from));
    // A module's own moves lie inside both ends of a move that only changes its key, and come after it.
    let only_rekeys = path::resource(&later.from).is_none() && path::blocks(&later.from) == path::blocks(&later.to);
    is_nested && !(later.depth < earlier.depth && only_rekeys)
}

fn is_chained(source: &[Step], destination: &[Step]) -> bool {
    source.len() == destination.len()
        && path::may_start_with(source, destination)
        && (path::resource(source).is_none() || is_whole(source) == is_whole(destination))
}

fn is_inside(inner: &[Step], outer: &[Step]) -> bool {
    path::may_start_with(inner, outer) && (inner.len() > outer.len() || is_whole(outer) && !is_whole(inner))
}

fn is_whole(end: &[Step]) -> bool {
    end.last().is_some_and(|last| last.keys == Keys::All)
}
