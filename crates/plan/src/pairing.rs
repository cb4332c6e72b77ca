//! Which deployment of the base each deployment of the head continues.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use infralint_eval::{Evaluation, Project};
use infralint_gap::{Gap, GapKind};
use infralint_layout::{Deployment, Workspace};
use infralint_module::ProblemKind;
use infralint_scan::RepoPath;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Plan, Verdict, state_address};

type Evaluated<'a> = &'a Arc<Evaluation>;

/// A plan, as yet without changes, for everything that the two revisions do not share.
pub(crate) fn pair(base: &Project, head: &Project) -> Vec<Plan> {
    let mut by_state: FxHashMap<_, Vec<Evaluated>> = FxHashMap::default();
    for evaluation in base.deployed() {
        by_state.entry(&evaluation.deployment.state).or_default().push(evaluation);
    }
    by_state.remove(&None);

    let (mut pairs, mut new) = (Vec::new(), Vec::new());
    for evaluation in head.deployed() {
        match by_state.get(&evaluation.deployment.state) {
            Some(owners) => {
                let same_place = owners.iter().find(|owner| place(owner) == place(evaluation));
                pairs.push((*same_place.unwrap_or(&owners[0]), evaluation));
            }
            None => new.push(evaluation),
        }
    }
    let kept: FxHashSet<_> = pairs.iter().map(|(base, _)| &base.deployment.state).collect();
    let mut old: Vec<_> = base.deployed().filter(|evaluation| !kept.contains(&evaluation.deployment.state)).collect();

    pairs.extend(take_alike(&mut old, &mut new, |it| Some(place(it))));
    pairs.extend(take_alike(&mut old, &mut new, |it| Some((it.root(), it.environment()))));
    pairs.extend(take_alike(&mut old, &mut new, |it| {
        Some((state_address::known_part(&it.deployment)?, it.environment()))
    }));
    // A deployment that had no environment may gain one with its new folder.
    let named: FxHashSet<_> = old.iter().filter(|it| it.environment().is_some()).map(|it| Arc::as_ptr(it)).collect();
    pairs.extend(take_alike(&mut old, &mut new, |it| {
        state_address::known_part(&it.deployment).filter(|_| !named.contains(&Arc::as_ptr(it)))
    }));
    let mut plans = Vec::new();
    old.retain(|evaluation| {
        let plan = unnamed_workspace(evaluation, head);
        let is_left = plan.is_none();
        plans.extend(plan);
        is_left
    });
    pairs.extend(take_alike(&mut old, &mut new, |it| contents(it, true)));
    pairs.extend(take_alike(&mut old, &mut new, |it| Some((contents(it, false)?, it.environment()))));
    pairs.extend(take_alike(&mut old, &mut new, |it| Some(it.root())));

    // A reader is not evaluated again for a state whose owner is one of several, though its plan may differ.
    let reads_one_of_several =
        |it: Evaluated| it.state_reads.iter().any(|read| head.possible_owners(read).nth(1).is_some());
    let changed = pairs.into_iter().filter(|(base, head)| !Arc::ptr_eq(base, head) || reads_one_of_several(head));
    plans.extend(changed.flat_map(|(base, head)| continued(base, head)));
    plans.extend(old.into_iter().map(abandoned));
    plans.extend(new.into_iter().map(fresh));
    plans.extend(stand_ins(base, head));
    plans.sort_by(|left, right| {
        (place(left.evaluation()), left.head.is_some()).cmp(&(place(right.evaluation()), right.head.is_some()))
    });
    plans
}

/// An address that may be the same as before is taken to be.
fn continued(base: Evaluated, head: Evaluated) -> Vec<Plan> {
    let plan = Plan { base: Some(base.clone()), ..fresh(head) };
    match state_address::compare(&base.deployment, &head.deployment) {
        Verdict::Same => vec![plan],
        Verdict::Different => vec![abandoned(base), Plan { predecessor: Some(base.clone()), ..fresh(head) }],
        Verdict::Maybe => {
            let reason = "the state's address is only partly known, and may now be another";
            let gap = match &head.deployment.backend {
                Some(backend) => Gap::at(GapKind::Uncompared, backend.location.clone(), reason),
                None => Gap::new(GapKind::Uncompared, head.root().clone(), reason),
            };
            vec![Plan { gaps: vec![gap], ..plan }]
        }
    }
}

/// A workspace lives on when the code stops naming it. It is retired only once its root or a var-file is gone, or the
/// code can no longer be planned for it.
fn unnamed_workspace(base: Evaluated, project: &Project) -> Option<Plan> {
    let Workspace::Named(_) = base.deployment.workspace else { return None };
    let is_kept = |path: &RepoPath| project.snapshot().files().binary_search(path).is_ok();
    let sibling = project.layout().deployments_of(base.root()).first()?;
    if !base.deployment.var_files.iter().all(is_kept) {
        return None;
    }
    let mut deployment = Deployment::clone(&base.deployment);
    deployment.unit = sibling.unit.clone();
    let head = project.evaluate(&Arc::new(deployment), None);
    let refusals = |it: &Evaluation| it.problems.iter().filter(|problem| problem.kind == ProblemKind::Invalid).count();
    (refusals(&head) <= refusals(base)).then(|| Plan { base: Some(base.clone()), ..fresh(&Arc::new(head)) })
}

fn fresh(head: Evaluated) -> Plan {
    Plan { head: Some(head.clone()), ..Plan::empty(head) }
}

fn abandoned(base: Evaluated) -> Plan {
    Plan { base: Some(base.clone()), ..Plan::empty(base) }
}

/// Takes out the pairs that are alone on both sides in having one key.
fn take_alike<'a, K: Hash + Eq>(
    old: &mut Vec<Evaluated<'a>>,
    new: &mut Vec<Evaluated<'a>>,
    key: impl Fn(Evaluated<'a>) -> Option<K>,
) -> Vec<(Evaluated<'a>, Evaluated<'a>)> {
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let mut groups: FxHashMap<K, [Vec<Evaluated>; 2]> = FxHashMap::default();
    for (side, evaluations) in [&*old, &*new].into_iter().enumerate() {
        for (key, evaluation) in evaluations.iter().filter_map(|evaluation| Some((key(evaluation)?, *evaluation))) {
            groups.entry(key).or_default()[side].push(evaluation);
        }
    }
    let alone = groups.into_values().filter(|sides| sides.iter().all(|side| side.len() == 1));
    let pairs: Vec<_> = alone.map(|[old, new]| (old[0], new[0])).collect();
    let taken: FxHashSet<_> = pairs.iter().flat_map(|(old, new)| [Arc::as_ptr(old), Arc::as_ptr(new)]).collect();
    old.retain(|evaluation| !taken.contains(&Arc::as_ptr(evaluation)));
    new.retain(|evaluation| !taken.contains(&Arc::as_ptr(evaluation)));
    pairs
}

fn place(evaluation: &Evaluation) -> (&RepoPath, &str) {
    evaluation.deployment.id()
}

/// A digest of what it deploys, by which a root is known again in another folder. One that deploys nothing has none.
fn contents(evaluation: &Evaluation, with_values: bool) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    let opaque: Vec<_> = evaluation.modules.iter().filter(|module| module.opaque.is_some()).collect();
    for instance in &evaluation.instances {
        (&instance.address, with_values.then_some(&instance.attributes)).hash(&mut hasher);
    }
    for module in &opaque {
        (&module.address, with_values.then_some(&module.variables)).hash(&mut hasher);
    }
    (!evaluation.instances.is_empty() || !opaque.is_empty()).then(|| hasher.finish())
}

/// The modules that nothing calls, if both revisions have them and a file at or below one of their folders changed.
fn stand_ins(base: &Project, head: &Project) -> Vec<Plan> {
    let plan = |evaluation: Evaluated| {
        let mut modules = evaluation.modules.iter().flat_map(|instance| &instance.module);
        let before = base.layout().folders.get(evaluation.root()).filter(|folder| !folder.is_root)?;
        modules.any(|module| !head.snapshot().is_same_under(base.snapshot(), &module.folder)).then(|| {
            let before = base.evaluate(&Arc::new(before.stand_in()), None);
            Plan { base: Some(Arc::new(before)), is_stand_in: true, ..fresh(evaluation) }
        })
    };
    head.uncalled().iter().filter_map(plan).collect()
}
