//! How a change to one state's outputs reaches the deployments that read them.
//!
//! A known output reaches its readers as a value. One that only the apply gives, such as an `id`, is the same unknown
//! to them in both revisions, so its owner's plan has to tell them that it changes.

mod rewired;

use std::sync::Arc;

use infralint_address::Endpoint;
use infralint_eval::{Evaluation, Project, StateRead};
use infralint_expr::{Symbol, Term, Value};
use infralint_scan::Location;
use rustc_hash::FxHashMap;

pub(crate) use self::rewired::Rewired;
use self::rewired::{Reading, reads_name};
use crate::compare::any_term;
use crate::{Action, Plan};

/// Attributes that an update in place leaves as they are.
const STABLE: [&str; 3] = ["arn", "id", "self_link"];

/// What one plan means to the readers of its state.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Exports {
    changed: Vec<ChangedPart>,
    /// The new outputs of a plan that changes no object. They change only for a reader that has been trying to read them.
    added: Vec<String>,
    /// Whether other outputs may change too, in a way that cannot be predicted.
    is_unsettled: bool,
}

/// A part of an output that may change.
#[derive(Clone, PartialEq)]
struct ChangedPart {
    /// Its dotted path, from the output's name.
    path: String,
    /// Whether it is one value that certainly does.
    is_certain: bool,
    /// The line that changes it, or else the output's block.
    location: Option<Location>,
}

impl Exports {
    pub(crate) fn of(plan: &Plan) -> Self {
        let (mut changed, mut added) = (Vec::new(), Vec::new());
        let keeps_objects = plan.changes.iter().all(|change| change.action.is_bookkeeping());
        for output in &plan.outputs {
            added.extend((keeps_objects && output.action == Action::Create).then(|| output.name.to_string()));
            let part = |path: &str, is_certain, line: Option<Location>| ChangedPart {
                path: path.to_owned(),
                is_certain,
                location: line.or_else(|| output.location.clone()),
            };
            changed.extend(output.attributes.is_empty().then(|| part(&output.name, false, None)));
            let parts = output.attributes.iter().filter(|it| !it.is_only_marked);
            changed
                .extend(parts.map(|it| part(&it.path, it.is_certain && it.new.len().is_none(), it.location.clone())));
        }
        Self { changed, added, is_unsettled: plan.head.as_ref().is_some_and(|head| is_unsettled(plan, head)) }
    }

    /// Those of a plan that could not be made.
    pub(crate) fn unknown() -> Self {
        Self { is_unsettled: true, ..Self::default() }
    }
}

fn is_unsettled(plan: &Plan, head: &Evaluation) -> bool {
    let is_updated = |address: Endpoint| plan.change(&address).is_some_and(|it| it.action == Action::Update);
    if head.root_module().opaque.is_some() || !plan.is_complete {
        return !plan.is_zero_change();
    }
    let may_change = |term: &Term| match (term, term.instance_attribute()) {
        (_, Some((address, name))) => !STABLE.contains(&name) && is_updated(Endpoint::Resource(address.clone())),
        (Term::Symbol(Symbol::Outputs(module)), _) => is_updated(Endpoint::Module(module.clone())),
        _ => false,
    };
    let mut unknown = head.outputs.values().filter(|value| !value.is_wholly_known());
    unknown.any(|value| !plan.is_predicted_whole() || any_term(value, &may_change))
}

/// The state that an evaluation of the head continues, and what its plan means to readers.
pub(crate) struct Owner<'a> {
    pub(crate) base: Option<&'a Arc<Evaluation>>,
    pub(crate) exports: &'a Exports,
}

/// The changes to the states that one deployment reads.
#[derive(Default)]
pub(crate) struct Upstream<'a> {
    reads: FxHashMap<Symbol, Read<'a>>,
    /// The reads of states whose outputs may change in a way that cannot be predicted.
    pub(crate) unsettled: Vec<Location>,
    pub(crate) rewired: Rewired,
}

struct Read<'a> {
    reader: Endpoint,
    /// The owner's changed outputs. `None` if it is another state than before, so that any of them may differ.
    changed: Option<&'a [ChangedPart]>,
    /// Those of them that are new, and that the base did not try to read.
    unread: Vec<&'a str>,
    /// How many names lead from the reader to its outputs.
    depth: usize,
}

impl<'a> Upstream<'a> {
    /// `owner_of` knows the evaluations of the head that have a plan.
    pub(crate) fn new(
        plan: &Plan,
        [base, head]: [&Project; 2],
        owner_of: &dyn Fn(&Arc<Evaluation>) -> Option<Owner<'a>>,
    ) -> Self {
        let mut upstream = Self::default();
        let (Some(old), Some(new)) = (&plan.base, &plan.head) else { return upstream };
        let earlier: FxHashMap<Symbol, &StateRead> =
            old.state_reads.iter().filter_map(|read| Some((read.source(old)?.1, read))).collect();
        for read in &new.state_reads {
            let Some((reader, symbol)) = read.source(new) else { continue };
            let evaluation = head.owner(read);
            let owner = evaluation.and_then(owner_of);
            // A data source is told from another by its arguments, but a dependency has only its label.
            let is_rewired = read.unit.is_some()
                && earlier.get(&symbol).is_some_and(|before| {
                    let continued = owner.as_ref().map_or(evaluation, |owner| owner.base);
                    match (base.owner(before), continued) {
                        (Some(before), Some(continued)) => !Arc::ptr_eq(before, continued),
                        _ => before.unit != read.unit,
                    }
                });
            if let Some((evaluation, owner)) = evaluation.zip(owner.as_ref()).filter(|_| !is_rewired) {
                let reading =
                    Reading { reader: [old, new], owner_before: owner.base.map(|it| &**it), owner: evaluation };
                let whole =
                    earlier.get(&symbol).filter(|it| it.state == read.state).map(|_| Value::unknown(symbol.clone()));
                let outputs = whole.and_then(|it| {
                    if read.unit.is_some() { Some(it) } else { it.with_known(Value::object([])).get("outputs") }
                });
                upstream
                    .rewired
                    .extend(reading.rewired(outputs.as_ref()).map(|(name, value)| ((symbol.clone(), name), value)));
            }
            let may_change = |it: Owner| it.exports.is_unsettled || !it.exports.changed.is_empty();
            if evaluation.is_none() && head.possible_owners(read).filter_map(owner_of).any(may_change) {
                upstream.unsettled.push(read.location.clone());
            }
            let exports = owner.map(|owner| owner.exports);
            upstream.unsettled.extend(exports.filter(|it| it.is_unsettled).map(|_| read.location.clone()));
            let changed = (!is_rewired).then(|| exports.map_or(&[][..], |it| &it.changed));
            if changed.is_none_or(|changed| !changed.is_empty()) {
                let (reader, depth) = (Endpoint::Resource(reader), usize::from(read.unit.is_none()));
                let added = exports.into_iter().flat_map(|it| &it.added).map(String::as_str);
                let unread = added.filter(|name| !reads_name(old, name)).collect();
                upstream.reads.insert(symbol, Read { reader, changed, unread, depth });
            }
        }
        upstream
    }

    /// Whether `symbol` stands for a state some of whose outputs may change.
    pub(crate) fn has(&self, symbol: &Symbol) -> bool {
        self.reads.contains_key(symbol)
    }

    /// If `term` is read straight from such a state, the reader, and whether that part changes: certainly, perhaps,
    /// or not at all.
    pub(crate) fn change_to(&self, term: &Term) -> Option<(&Endpoint, Option<bool>)> {
        let (read, wanted) = self.read_by(term)?;
        let is_certain = |part: &ChangedPart| part.is_certain && part.path.split('.').count() == wanted.len();
        let changes = if read.changed.is_some() { read.parts(&wanted).map(is_certain).max() } else { Some(false) };
        Some((&read.reader, changes))
    }

    /// The line, in another deployment, that changes an output which `value` is computed from.
    pub(crate) fn blamed(&self, value: &Value) -> Option<Location> {
        let mut found = None;
        value.substitute(&mut |term| {
            let (read, wanted) = self.read_by(term)?;
            found = found.take().or_else(|| read.parts(&wanted).find_map(|part| part.location.clone()));
            // The shorter paths inside this one lead to other outputs too.
            Some(Value::unknown(Symbol::Failed))
        });
        found
    }

    /// The state that `term` is read straight from, and the names that lead to it from there.
    fn read_by<'t>(&self, mut term: &'t Term) -> Option<(&Read<'a>, Vec<&'t str>)> {
        let mut names = Vec::new();
        while let Term::Attribute(base, name) = term {
            names.push(&**name);
            term = base.as_unknown()?.term();
        }
        let Term::Symbol(symbol) = term else { return None };
        let read = self.reads.get(symbol)?;
        Some((read, names.into_iter().rev().skip(read.depth).flat_map(|name| name.split('.')).collect()))
    }
}

impl Read<'_> {
    /// The changed parts at, above or below a path.
    fn parts(&self, wanted: &[&str]) -> impl Iterator<Item = &ChangedPart> {
        let is_read = wanted.first().is_none_or(|name| !self.unread.contains(name));
        let parts = self.changed.filter(|_| is_read).into_iter().flatten();
        parts.filter(move |part| part.path.split('.').zip(wanted).all(|(changed, wanted)| changed == *wanted))
    }
}
