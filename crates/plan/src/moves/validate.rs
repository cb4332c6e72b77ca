//! The moves that Terraform refuses.

use infralint_address::Endpoint;
use infralint_eval::Evaluation;
use rustc_hash::FxHashMap;

use super::{Statement, order};
use crate::configuration::Configuration;
use crate::path::{self, Block, Path};
use crate::{Refusal, RefusalKind};

pub(crate) fn refusals(statements: &[Statement], configuration: &Configuration, head: &Evaluation) -> Vec<Refusal> {
    let mut instances: FxHashMap<Vec<Block>, Vec<_>> = FxHashMap::default();
    for module in head.modules.iter().filter(|_| !statements.is_empty()) {
        let path = path::of(&Endpoint::Module(module.address.clone()));
        instances.entry(path::blocks(&path)).or_default().push((&module.address, path));
    }

    let mut refusals = Vec::new();
    let (mut sources, mut destinations) = (Claims::default(), Claims::default());
    for statement in statements {
        let Statement { written, depth, .. } = statement;
        let (from, to) = (&written.from, &written.to);
        if from == to {
            let message = format!("`{from}` is moved to itself");
            refusals.push(Refusal::new(RefusalKind::MoveToItself, written.location_of("to"), message));
            continue;
        }
        refusals.extend(unrelated_type(statement));
        for (module, above) in instances.get(&path::blocks(&statement.from[..*depth])).into_iter().flatten() {
            let [source, destination] = [&statement.from, &statement.to].map(|end| [above, &end[*depth..]].concat());
            let declared = configuration.block(&source).filter(|_| {
                let from = from.within(module);
                // A whole block counts even without instances, but only in a module instance that exists.
                let is_housed = || head.module(&from.callers().iter().cloned().collect()).is_some();
                if written.is_whole() { is_housed() } else { head.has(&from) }
            });
            refusals.extend(declared.map(|block| {
                let message = format!("`{from}` is moved to `{to}`, but is still declared");
                Refusal::new(RefusalKind::MovedStillDeclared, written.location_of("from"), message).with(block.header())
            }));
            refusals.extend(sources.rival(&source, &destination, statement).map(|rival| {
                let message = format!("`{from}` is moved both to `{}` and to `{to}`", rival.written.to);
                Refusal::new(RefusalKind::TwoDestinations, written.location_of("from"), message)
                    .with(rival.written.location_of("from"))
            }));
            refusals.extend(destinations.rival(&destination, &source, statement).map(|rival| {
                let message = format!("both `{}` and `{from}` are moved to `{to}`", rival.written.from);
                Refusal::new(RefusalKind::TwoSources, written.location_of("to"), message)
                    .with(rival.written.location_of("to"))
            }));
        }
    }
    refusals.extend(cycle(statements));
    refusals
}

/// For each address at one end of a move, the other end and the first statement to say so.
#[derive(Default)]
struct Claims<'a>(FxHashMap<Path, (Path, &'a Statement)>);

impl<'a> Claims<'a> {
    fn rival(&mut self, end: &Path, other_end: &Path, statement: &'a Statement) -> Option<&'a Statement> {
        let (claimed, first) = self.0.entry(end.clone()).or_insert_with(|| (other_end.clone(), statement));
        (claimed != other_end).then_some(*first)
    }
}

/// The new type's provider decides, so nothing can be said of one that the catalogue does not hold.
fn unrelated_type(statement: &Statement) -> Option<Refusal> {
    let (from, to) = (&path::resource(&statement.from)?.kind, &path::resource(&statement.to)?.kind);
    (infralint_catalog::resource(to, None).is_some() && !infralint_catalog::can_move(from, to)).then(|| {
        let message = format!("the provider cannot turn `{from}` into `{to}`");
        Refusal::new(RefusalKind::UnrelatedType, statement.written.location_of("to"), message)
    })
}

fn cycle(statements: &[Statement]) -> Option<Refusal> {
    let (_, mut cycle) = order::in_order(statements);
    cycle.sort_by_key(|statement| statement.written.section.header());
    let (last, first) = (&cycle.last()?.written, &cycle.first()?.written);
    let message = format!("the move from `{}` to `{}` is part of a cycle of moves", last.from, last.to);
    Some(Refusal::new(RefusalKind::MoveCycle, last.location_of("to"), message).with(first.section.header()))
}
