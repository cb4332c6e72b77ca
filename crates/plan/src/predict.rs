//! From paired deployments to their plans.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use infralint_address::Endpoint;
use infralint_eval::{Evaluation, Opaque, Project, contain};
use infralint_gap::{Gap, GapKind};
use infralint_module::ProblemKind;
use infralint_recorded::State;
use infralint_scan::Location;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::configuration::Configuration;
use crate::decide::{Before, Outcome, Subject};
use crate::uncompared::{self, Side};
use crate::upstream::{Exports, Owner, Upstream};
use crate::{Action, Cause, Change, Plan, Prediction, Refusal, RefusalKind, encryption, moves, pairing, providers};

/// What `terraform plan` would do in each deployment of `head`, were `base` applied.
///
/// Make one project with [`Project::revised`] from the other: the evaluations that they share need no comparing.
pub fn predict(base: &Project, head: &Project) -> Prediction {
    let pairs = pairing::pair(base, head);
    let positions: FxHashMap<_, _> = pairs
        .iter()
        .enumerate()
        .filter_map(|(index, pair)| Some((Arc::as_ptr(pair.head.as_ref()?) as usize, index)))
        .collect();
    let position = |evaluation: &Arc<Evaluation>| positions.get(&(Arc::as_ptr(evaluation) as usize)).copied();
    let mut readers = vec![Vec::new(); pairs.len()];
    for (reader, pair) in pairs.iter().enumerate() {
        let owners = pair.head.iter().flat_map(|it| &it.state_reads).flat_map(|read| head.possible_owners(read));
        owners.filter_map(position).for_each(|owner| readers[owner].push(reader));
    }

    // Each deployment is planned alone, and again whenever a state that it reads turns out to change. More changes
    // upstream only bring more downstream, so this also ends for states that read each other.
    let mut exports = vec![Exports::default(); pairs.len()];
    let mut outcomes = BTreeMap::new();
    let mut due: BTreeSet<usize> = (0..pairs.len()).collect();
    for _ in 0..=2 * pairs.len() {
        let owner_of = |it: &Arc<Evaluation>| {
            position(it).map(|at| Owner { base: pairs[at].base.as_ref(), exports: &exports[at] })
        };
        let plan = |index: usize| {
            let pair = &pairs[index];
            let work = || compared(pair, base, head, &Upstream::new(pair, [base, head], &owner_of));
            (index, contain(|| format!("predicting the plan of {}", pair.evaluation().root()), work))
        };
        let planned: Vec<_> = std::mem::take(&mut due).into_par_iter().map(plan).collect();
        for (index, outcome) in planned {
            if !readers[index].is_empty() {
                let news = outcome.as_ref().map_or_else(|_| Exports::unknown(), Exports::of);
                due.extend(readers[index].iter().filter(|_| news != exports[index]));
                exports[index] = news;
            }
            outcomes.insert(index, outcome);
        }
        if due.is_empty() {
            break;
        }
    }

    let mut prediction = Prediction::default();
    for outcome in outcomes.into_values() {
        match outcome {
            Ok(plan) => prediction.plans.push(plan),
            Err(crash) => prediction.crashes.push(crash),
        }
    }
    crate::decide::compare_imports(&mut prediction.plans, base);
    prediction
}

/// What `terraform plan` would do in one deployment of `project`, whose state is at hand.
pub fn predict_from_state(state: &State, project: &Project, head: &Arc<Evaluation>) -> Plan {
    let outcome = Subject::new(project, head, Before::Recorded(state), &[], &Upstream::default()).plan();
    filled(Plan { head: Some(Arc::clone(head)), ..Plan::empty(head) }, project, head, outcome)
}

/// The plan of a pair of deployments.
fn compared(pair: &Plan, base: &Project, head: &Project, upstream: &Upstream) -> Plan {
    let mut plan = Plan { unsettled_reads: upstream.unsettled.clone(), ..pair.clone() };
    let Some(after) = &pair.head else { return plan };
    let Some(before) = &pair.base else {
        let outcome = Subject::new(head, after, Before::Nothing, &[], upstream).plan();
        return filled(plan, head, after, outcome);
    };
    let configuration = Configuration::of(base, before);
    let (applied, _) = moves::statements_of(&configuration);
    let subject = Subject::new(head, after, Before::Evaluated(before), &applied, upstream);
    let mut outcome = subject.plan();
    outcome.refusals.extend(providers::refusals(before, after, &subject.configuration, &outcome.changes));
    outcome.refusals.extend(encryption::refusal(before, after));
    if before.is_complete() && after.is_complete() {
        let old = Side { project: base, evaluation: before, configuration: &configuration };
        let new = Side { project: head, evaluation: after, configuration: &subject.configuration };
        plan.gaps.extend(uncompared::gaps(old, new, &outcome.renames));
        plan.gaps.sort();
        plan.gaps.dedup();
    }
    filled(plan, head, after, outcome)
}

fn filled(mut plan: Plan, project: &Project, head: &Evaluation, outcome: Outcome) -> Plan {
    plan.is_complete = head.is_complete() && plan.base.as_ref().is_none_or(|base| base.is_complete());
    (plan.changes, plan.outputs, plan.renames) = (outcome.changes, outcome.outputs, outcome.renames);
    plan.errors = configuration_errors(head);
    if let Some(base) = plan.base.as_ref().filter(|_| head.is_complete()) {
        // The base is taken to be applied, so what seems wrong there too must be settled by inputs from elsewhere.
        let invalid = base.problems.iter().filter(|it| it.kind == ProblemKind::Invalid).map(|it| it.message.clone());
        let known: FxHashSet<_> = invalid.chain(misfit_calls(base).map(|it| it.message)).collect();
        plan.errors.retain(|error| !known.contains(&error.message));
    }

    if plan.is_complete {
        // The provider is only asked about a change of type when the state has such an object.
        let is_met = |refusal: &Refusal| refusal.kind != RefusalKind::UnrelatedType || outcome.changes_a_type;
        plan.errors.extend(crate::refusals(project, head).into_iter().filter(is_met));
        plan.errors.extend(outcome.refusals);
    } else {
        plan.outputs.clear();
        plan.changes.retain(|change| {
            change.is_certain
                && matches!(change.action, Action::Update | Action::Replace)
                && change.attributes.iter().any(|attribute| attribute.is_certain && attribute.awaits.is_none())
        });
    }
    let guesses = plan.changes.extract_if(.., |change| plan.is_stand_in && is_guess_about_callee(change));
    if let Some(guess) = guesses.collect::<Vec<_>>().first()
        && let Some(call) = head.calls_to(guess.address.module()).last()
    {
        let reason = format!("what this call passes may change `{}`, and is not known", guess.address);
        plan.gaps.push(Gap::at(GapKind::Uncompared, call.section.header(), reason));
    }
    move_out_of_downloads(&mut plan, head);
    plan.errors.sort();
    plan.errors.dedup();
    plan
}

/// Moves each error and gap that lies in a downloaded module to the project's own call of it.
fn move_out_of_downloads(plan: &mut Plan, head: &Evaluation) {
    let own = |location: &Location| head.own_location(location).or_else(|| plan.base.as_ref()?.own_location(location));
    for error in plan.errors.iter_mut().filter(|error| !error.location.is_ours()) {
        error.location = own(&error.location).unwrap_or_else(|| error.location.clone());
        error.other.take_if(|other| !other.is_ours());
    }
    for gap in &mut plan.gaps {
        if let Some(location) = gap.location.as_ref().filter(|location| !location.is_ours()).and_then(own) {
            *gap = Gap::at(gap.kind, location, format!("in the downloaded module, {}", gap.reason));
        }
    }
}

/// With every input unknown, one reworded expression may change all that it is passed to. One gap says as much.
fn is_guess_about_callee(change: &Change) -> bool {
    let is_guess = match &change.attributes[..] {
        [] => matches!(change.cause, Some(Cause::Repetition(_) | Cause::Triggered(..))),
        attributes => attributes.iter().all(|attribute| !attribute.is_certain),
    };
    let is_in_callee = matches!(&change.address, Endpoint::Resource(address) if !address.module.is_root());
    is_guess && is_in_callee && !change.is_certain && change.previous.is_none()
}

fn configuration_errors(head: &Evaluation) -> Vec<Refusal> {
    let refusal = |location, message| Refusal::new(RefusalKind::Configuration, location, message);
    let problems = head.problems.iter().map(|problem| {
        let prefix = if problem.kind == ProblemKind::Limit { "this cannot be predicted: " } else { "" };
        refusal(problem.location.clone(), format!("{prefix}{}", problem.message))
    });
    let unreadable = head.modules.iter().filter(|module| module.opaque == Some(Opaque::Unreadable));
    let missing = (unreadable.filter_map(|module| Some(module.call.as_ref()?.source_location())))
        .filter(|source| head.problems.iter().all(|problem| problem.location != *source))
        .map(|source| refusal(source, "this module's folder is missing or holds no Terraform files".to_owned()));
    // A cycle of values is among the problems already. One through `depends_on` or a provider is not.
    let graph = head.graph();
    let cycles = graph.cycles().into_iter().filter(|_| head.problems.is_empty()).filter_map(|cycle| {
        let reference = cycle.edges.iter().find_map(|edge| edge.reference)?;
        Some(refusal(reference.location.clone(), "this reference is part of a dependency cycle".to_owned()))
    });
    problems.chain(missing).chain(misfit_calls(head)).chain(cycles).collect()
}

/// The arguments that calls give in vain, and the required ones that they omit.
fn misfit_calls(evaluation: &Evaluation) -> impl Iterator<Item = Refusal> {
    let calls = evaluation.modules.iter().filter_map(|it| Some((it.call.as_ref()?, it.module.as_ref()?)));
    calls.filter(|(_, module)| module.is_complete()).flat_map(|(call, module)| {
        let refusal = move |location, fault: String| {
            let message = format!("`module.{}` {fault}", call.section.block().labels.join("."));
            Refusal::new(RefusalKind::Configuration, location, message)
        };
        let undeclared = (call.inputs().filter(|argument| !module.variables.contains_key(argument.name())))
            .map(move |argument| refusal(argument.location(), format!("has no variable `{}`", argument.name())));
        let omitted = (module.variables.iter())
            .filter(|(name, variable)| variable.argument("default").or(call.section.argument(name)).is_none())
            .map(move |(name, _)| refusal(call.section.header(), format!("does not set `{name}`")));
        undeclared.chain(omitted)
    })
}
