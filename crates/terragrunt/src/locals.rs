//! `locals`, evaluated in the order that their references need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use infralint_expr::{Error, HopKind, Symbol, Value};
use infralint_module::{Argument, Section};
use infralint_syntax::{Expr, ExprKind, Name};

use crate::scope::{FileScope, step_name};

/// Fills the scope's locals. No recursion is involved, so a chain of any length is safe.
pub(crate) fn evaluate(scope: &mut FileScope) {
    let parsed = Arc::clone(&scope.parsed);
    let blocks: Vec<_> = parsed.body.blocks_of("locals").map(|block| Section::new(&parsed.file, block)).collect();
    let declared: BTreeMap<&Name, Argument> =
        blocks.iter().flat_map(Section::arguments).map(|argument| (argument.name(), argument)).collect();

    let mut waiting: BTreeMap<&Name, BTreeSet<Name>> = BTreeMap::new();
    let mut users: BTreeMap<Name, Vec<&Name>> = BTreeMap::new();
    let mut ready = Vec::new();
    for (&name, argument) in &declared {
        let mut needs = locals_used(argument.expr());
        needs.retain(|other| declared.contains_key(other));
        needs.iter().for_each(|other| users.entry(other.clone()).or_default().push(name));
        if needs.is_empty() {
            ready.push(name);
        }
        waiting.insert(name, needs);
        scope.locals.entries.insert(name.clone(), Value::unknown(Symbol::Failed));
    }
    scope.locals.is_closed = parsed.problem.is_none();

    while let Some(name) = ready.pop() {
        let value = scope.value(declared[name].expr()).kept_under(name);
        scope.locals.entries.insert(name.clone(), value.hop(HopKind::Local(name.clone()), declared[name].location()));
        waiting.remove(name);
        for &user in users.get(name).into_iter().flatten() {
            if waiting.get_mut(user).is_some_and(|needs| needs.remove(name) && needs.is_empty()) {
                ready.push(user);
            }
        }
    }
    if let Some(name) = in_cycle(&waiting) {
        let message = format!("`local.{name}` depends on itself, directly or through other locals");
        scope.run.report(Error::new(declared[name].location(), message));
    }
}

fn locals_used(expr: &Expr) -> BTreeSet<Name> {
    let mut names = BTreeSet::new();
    expr.walk(&mut |part| {
        if let ExprKind::Traversal(base, steps) = &part.kind
            && matches!(&base.kind, ExprKind::Variable(root) if &**root == "local")
        {
            names.extend(steps.first().and_then(step_name).cloned());
        }
    });
    names
}

/// A local that is part of a cycle, rather than one that only waits for it.
fn in_cycle<'a>(waiting: &'a BTreeMap<&Name, BTreeSet<Name>>) -> Option<&'a Name> {
    let mut seen = BTreeSet::new();
    let mut name = *waiting.keys().next()?;
    while seen.insert(name) {
        name = waiting.get(name)?.first()?;
    }
    Some(name)
}
