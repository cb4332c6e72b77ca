//! Literals that a module gives to every environment alike.
//!
//! Nothing here reads conditions or lookup tables. A literal that either of them chooses is known by its effect: some
//! deployment has the block without it.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use infralint_core::Finding;
use infralint_eval::{Evaluation, Project};
use infralint_expr::{Part, Value};
use infralint_scan::{Location, RepoPath};
use infralint_syntax::Name;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::consumer::Consumer;
use crate::reach::{Reach, are_several};

/// A literal of a shared module that no deployment replaces with another.
pub(crate) struct Fixed<'a> {
    pub(crate) location: Location,
    pub(crate) reach: &'a Reach<'a>,
    /// One for each deployment that gets it, so at least one.
    pub(crate) uses: Vec<Use<'a>>,
}

/// A literal's arrival in an argument.
pub(crate) struct Use<'a> {
    pub(crate) consumer: Consumer<'a>,
    /// The names that lead to the value, from the argument's.
    pub(crate) path: Vec<Name>,
    pub(crate) value: Value,
    /// The known stretch of the value that holds the literal. It may be secret.
    pub(crate) text: Arc<str>,
}

/// A [`Use`] as it is kept with its evaluation, with the position of its consumer.
#[derive(Clone)]
struct Arrival {
    position: usize,
    path: Vec<Name>,
    value: Value,
    text: Arc<str>,
}

type Found = FxHashMap<Location, Arrival>;

/// What one rule found in an evaluation, and with which pattern.
struct Kept<W>(String, Found, PhantomData<fn() -> W>);

/// What a rule is looking for.
pub(crate) trait Wanted: Sync + 'static {
    /// The pattern that its answers depend on, if that differs from one project to the next.
    fn pattern(&self) -> &str {
        ""
    }

    /// Whether a block may hold such a literal. It is asked of every block, so it should be quick.
    fn is_in(&self, consumer: &Consumer<'_>) -> bool;

    /// Whether this text, at this path in a block, is one.
    fn is(&self, consumer: &Consumer<'_>, path: &[Name], text: &str) -> bool;
}

/// The fixed literals that are wanted, in order of place.
pub(crate) fn fixed_literals<'a>(
    project: &Project,
    modules: &'a FxHashMap<&'a RepoPath, Reach<'a>>,
    wanted: &impl Wanted,
) -> Vec<Fixed<'a>> {
    let mut evaluations: Vec<&Evaluation> = modules.values().flat_map(|reach| &reach.evaluations).copied().collect();
    evaluations
        .sort_by_key(|evaluation| (evaluation.root(), &evaluation.deployment.label, std::ptr::from_ref(*evaluation)));
    evaluations.dedup_by(|right, left| std::ptr::eq(*left, *right));

    let found: Vec<_> =
        evaluations.into_par_iter().with_max_len(1).map(|evaluation| uses_in(evaluation, wanted)).collect();
    let mut uses: BTreeMap<Location, Vec<Use<'a>>> = BTreeMap::new();
    found.into_iter().flatten().for_each(|(location, used)| uses.entry(location).or_default().push(used));
    (uses.into_iter())
        .filter_map(|(location, uses)| {
            Some(Fixed { reach: modules.get(&owner(project, location.path())?)?, location, uses })
        })
        .filter(|literal| !(literal.is_chosen() || literal.reach.folder.is_root && literal.is_default()))
        .collect()
}

/// Literals that go into one block, together.
pub(crate) fn by_block<'a, 'b>(literals: &'b [Fixed<'a>]) -> impl Iterator<Item = Vec<&'b Fixed<'a>>> {
    let mut blocks: BTreeMap<Location, Vec<_>> = BTreeMap::new();
    literals
        .iter()
        .for_each(|literal| blocks.entry(literal.first().consumer.section.header()).or_default().push(literal));
    blocks.into_values()
}

impl<'a> Fixed<'a> {
    pub(crate) fn first(&self) -> &Use<'a> {
        &self.uses[0]
    }

    /// The environments that get it.
    pub(crate) fn environments(&self) -> impl Iterator<Item = &'a Name> {
        self.uses.iter().filter_map(|used| used.consumer.evaluation.environment())
    }

    pub(crate) fn reaches_several(&self) -> bool {
        are_several(self.environments())
    }

    /// Whether it is a variable's default, which a caller could replace.
    pub(crate) fn is_default(&self) -> bool {
        self.reach.folder.module.variables.values().any(|variable| variable.location().contains(&self.location))
    }

    /// Adds the way to its block, and each deployment that gets it.
    pub(crate) fn cite(&self, finding: Finding) -> Finding {
        let finding = self.uses.iter().fold(finding, |finding, used| used.consumer.cite(finding));
        let hops = self.first().value.origin().trail();
        let is_on_trail = hops.last().is_some_and(|hop| hop.location == self.location);
        if is_on_trail && !self.first().consumer.section.location().contains(&self.location) {
            return finding.trail(&self.first().value);
        }
        finding
    }

    fn is_chosen(&self) -> bool {
        let getters: FxHashSet<_> = self.uses.iter().map(|used| std::ptr::from_ref(used.consumer.evaluation)).collect();
        let block = self.first().consumer.section.header();
        (self.reach.evaluations.iter().filter(|evaluation| !getters.contains(&std::ptr::from_ref(**evaluation)))).any(
            |evaluation| {
                Consumer::all(evaluation)
                    .any(|it| it.section.block().header == block.range && it.section.header() == block)
            },
        )
    }
}

impl Use<'_> {
    /// The argument's dotted path, for messages.
    pub(crate) fn argument(&self) -> String {
        self.path.join(".")
    }
}

/// One use of each literal: that by the block which holds it, if there is one, since others only refer to that block.
fn search(evaluation: &Evaluation, wanted: &impl Wanted) -> Found {
    let mut found = Found::default();
    for (position, consumer) in Consumer::numbered(evaluation).filter(|(_, consumer)| wanted.is_in(consumer)) {
        Part::of(&consumer.arguments).for_each_leaf(&mut |path, leaf| {
            if !may_be_wanted(leaf.bare(), &|text| wanted.is(&consumer, path, text))
                || consumer.lists_outside_hosts(path)
            {
                return;
            }
            let value = leaf.to_value();
            for_each_known_part(&value, &mut |part| {
                let Some(text) = part.to_text().filter(|text| wanted.is(&consumer, path, text)) else { return };
                for (location, written) in part.origin().writers() {
                    let is_news = !found.contains_key(&location) || consumer.section.location().contains(&location);
                    if is_news && written.to_text().is_some_and(|written| wanted.is(&consumer, path, &written)) {
                        let (path, value, text) = (path.to_vec(), value.clone(), text.clone());
                        found.insert(location, Arrival { position, path, value, text });
                    }
                }
            });
        });
    }
    found
}

/// What [`search`] finds. An editor's save searches only the deployments that it changes.
fn uses_in<'a, W: Wanted>(evaluation: &'a Evaluation, wanted: &W) -> Vec<(Location, Use<'a>)> {
    let keep = |_: &Evaluation| Kept::<W>(wanted.pattern().to_owned(), search(evaluation, wanted), PhantomData);
    let kept = evaluation.summary(keep);
    let found = if kept.0 == wanted.pattern() { kept.1.clone() } else { search(evaluation, wanted) };
    let used = |(location, Arrival { position, path, value, text })| {
        Some((location, Use { consumer: Consumer::at(evaluation, position)?, path, value, text }))
    };
    found.into_iter().filter_map(used).collect()
}

/// Whether a value is or carries a text that passes `test`. Unlike [`for_each_known_part`], this copies no history.
fn may_be_wanted(value: &Value, test: &dyn Fn(&str) -> bool) -> bool {
    let mut is_wanted = |leaf: &Value| may_be_wanted(leaf, test);
    value.as_str().map_or_else(|| value.to_text().is_some_and(|text| test(&text)), test)
        || value.carried().iter().any(|operand| operand.has_leaf(&mut is_wanted))
}

fn for_each_known_part(value: &Value, visit: &mut dyn FnMut(&Value)) {
    if value.is_wholly_known() {
        visit(value);
    }
    value.carried().iter().for_each(|operand| operand.for_each_leaf(&mut |_, leaf| for_each_known_part(leaf, visit)));
}

/// The module that a file belongs to. A template may lie below it. Inputs belong to none.
fn owner(project: &Project, path: &RepoPath) -> Option<RepoPath> {
    if path.file_name().contains(".tfvars") || path.file_name().ends_with(".hcl") {
        return None;
    }
    path.ancestors().skip(1).find(|folder| project.layout().folders.contains_key(folder))
}
