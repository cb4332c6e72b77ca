//! One revision of a project, discovered and evaluated.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use infralint_expr::Allowance;
use infralint_expr::limits::PROJECT;
use infralint_layout::{Deployment, Layout, Settings, StateAddress};
use infralint_module::Modules;
use infralint_scan::{RepoPath, Snapshot};
use infralint_syntax::Name;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::graph::stages;
use crate::limits::{self, evaluate_within};
use crate::shared::Shared;
use crate::walk::{self, Outside, Prior};
use crate::{Evaluation, StateRead};

/// A snapshot with its layout and the evaluation of every deployment.
pub struct Project {
    modules: Modules,
    layout: Layout,
    owners: Owners,
    /// One for each of the layout's deployments.
    steps: Vec<Result<Step, Crash>>,
    uncalled: OnceLock<Vec<Arc<Evaluation>>>,
}

type Observe<'a> = &'a (dyn Fn(&Evaluation) + Sync);

/// A panic that was contained.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crash {
    /// What was being done.
    pub task: String,
    /// The panic's message.
    pub message: String,
}

/// Runs `work`, turning a panic into a [`Crash`] in the `task` named.
pub fn contain<T>(task: impl FnOnce() -> String, work: impl FnOnce() -> T) -> Result<T, Crash> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Crash { task: task(), message: message.unwrap_or("no message").to_owned() }
    })
}

/// A deployment is first evaluated alone, which shows the states it reads, and then again with their owners' outputs.
#[derive(Clone)]
struct Step {
    alone: Arc<Evaluation>,
    upstream: Vec<Arc<Evaluation>>,
    result: Arc<Evaluation>,
}

impl Project {
    /// Discovers and evaluates everything in `snapshot`.
    pub fn new(snapshot: Snapshot, settings: &Settings) -> Self {
        Self::observed(None, snapshot, settings, &|_| {})
    }

    /// The same project in another snapshot. A deployment whose inputs are unchanged shares its evaluation with this one.
    pub fn revised(&self, snapshot: Snapshot, settings: &Settings) -> Self {
        Self::observed(Some(self), snapshot, settings, &|_| {})
    }

    /// Like [`Self::new`], or [`Self::revised`] from an `earlier` one. Each fresh evaluation goes to `observe` as soon as
    /// it is made, while its values are still in the processor's cache and other threads are still evaluating.
    pub fn observed(earlier: Option<&Self>, snapshot: Snapshot, settings: &Settings, observe: Observe<'_>) -> Self {
        let modules = match earlier {
            Some(earlier) => earlier.modules.for_snapshot(snapshot),
            None => Modules::new(snapshot),
        };
        Self::build(modules, settings, earlier, observe)
    }

    /// Its files.
    pub fn snapshot(&self) -> &Snapshot {
        self.modules.snapshot()
    }

    /// Its parsed files and modules.
    pub fn modules(&self) -> &Modules {
        &self.modules
    }

    /// What was discovered.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Every deployment's evaluation in the layout's order, examples included.
    pub fn evaluations(&self) -> impl Iterator<Item = &Arc<Evaluation>> {
        self.steps.iter().flatten().map(|step| &step.result)
    }

    /// The evaluations of real deployments: not those of examples and test fixtures.
    pub fn deployed(&self) -> impl Iterator<Item = &Arc<Evaluation>> {
        self.evaluations().filter(|evaluation| !evaluation.deployment.is_example)
    }

    /// Each module that nothing here calls, evaluated by itself with every input unknown. Examples call nothing that
    /// counts, and are themselves left out.
    pub fn uncalled(&self) -> &[Arc<Evaluation>] {
        // In sequence: a thread that waited here for parallel work could be handed a task that asks again.
        self.uncalled.get_or_init(|| {
            let is_example = |path| self.layout.folders.get(path).is_some_and(|folder| folder.is_example);
            let (shared, allowance) = (&Shared::default(), &Allowance::new(PROJECT));
            let outside = Outside { upstream: &[], prior: None, shared, allowance };
            (self.layout.folders.values())
                .filter(|folder| !folder.is_root && !folder.is_example && folder.callers.iter().all(is_example))
                .map(|folder| Arc::new(walk::evaluate(&self.modules, &Arc::new(folder.stand_in()), &outside)))
                .collect()
        })
    }

    /// The real deployments, and the stand-ins for modules that nothing here calls.
    pub fn judged(&self) -> impl Iterator<Item = &Evaluation> {
        self.deployed().chain(self.uncalled()).map(|evaluation| &**evaluation)
    }

    /// The deployments whose evaluation panicked. They are missing from [`Self::evaluations`].
    pub fn crashes(&self) -> impl Iterator<Item = &Crash> {
        self.steps.iter().filter_map(|step| step.as_ref().err())
    }

    /// The one deployment that owns the state which is read, if it is in this project.
    pub fn owner(&self, read: &StateRead) -> Option<&Arc<Evaluation>> {
        self.steps[self.owners.of(read)?].as_ref().ok().map(|step| &step.result)
    }

    /// The owner of the state which is read. For a unit that has several deployments, none of them the reader's
    /// counterpart, that may be any of them.
    pub fn possible_owners(&self, read: &StateRead) -> impl Iterator<Item = &Arc<Evaluation>> {
        let owner = self.owners.of(read);
        let all = read.unit.as_ref().filter(|_| owner.is_none()).and_then(|folder| self.owners.units.get(folder));
        let indexes = owner.into_iter().chain(all.into_iter().flatten().map(|(_, index)| *index));
        indexes.filter_map(|index| Some(&self.steps[index].as_ref().ok()?.result))
    }

    /// Evaluates a deployment afresh, letting `prior` say what readers see of each resource. The deployment need not be
    /// one of the layout's.
    pub fn evaluate(&self, deployment: &Arc<Deployment>, prior: Option<&dyn Prior>) -> Evaluation {
        let step = self.steps.iter().flatten().find(|step| step.result.deployment == *deployment);
        let evaluate = |upstream: &[Arc<Evaluation>]| {
            let allowance = &Allowance::new(step.and_then(|step| step.result.cut_off_at).unwrap_or(PROJECT));
            let outside = Outside { upstream, prior, shared: &Shared::default(), allowance };
            walk::evaluate(&self.modules, deployment, &outside)
        };
        if let Some(step) = step {
            return evaluate(&step.upstream);
        }
        let alone = evaluate(&[]);
        let upstream: Vec<_> = alone.state_reads.iter().filter_map(|read| self.owner(read)).cloned().collect();
        if upstream.is_empty() { alone } else { evaluate(&upstream) }
    }

    fn build(modules: Modules, settings: &Settings, earlier: Option<&Self>, observe: Observe<'_>) -> Self {
        let layout = match earlier {
            Some(earlier) => infralint_layout::rediscover(&modules, settings, &earlier.modules, &earlier.layout),
            None => infralint_layout::discover(&modules, settings),
        };
        let owners = Owners::new(&layout);
        let kept = earlier.map(|earlier| earlier.steps_that_hold(&modules, &layout)).unwrap_or_default();
        let kept = |index: usize| kept.get(index).copied().flatten();
        let shared = Shared::default();
        let evaluate = |index: usize, upstream: &[Arc<Evaluation>], allowance: &Arc<Allowance>| {
            let deployment = &layout.deployments[index];
            let outside = || Outside { upstream, prior: None, shared: &shared, allowance };
            let work = || Arc::new(walk::evaluate(&modules, deployment, &outside()));
            // One that reads another's outputs is evaluated again, once those are known.
            let is_final = |evaluation: &Evaluation| {
                !upstream.is_empty() || evaluation.state_reads.iter().all(|read| owners.of(read).is_none())
            };
            let outcome = contain(|| format!("evaluating {}", deployment.root), work);
            outcome.iter().filter(|it| it.cut_off_at.is_none() && is_final(it)).for_each(|it| observe(it));
            outcome
        };

        let kept_alone = (0..layout.deployments.len()).map(|index| Some(Arc::clone(&kept(index)?.alone))).collect();
        let alone = evaluate_within(PROJECT, kept_alone, |index, allowance| evaluate(index, &[], allowance));
        let first_step = |alone: Arc<Evaluation>| Step { result: Arc::clone(&alone), alone, upstream: Vec::new() };
        let mut steps: Vec<Result<Step, Crash>> = alone.into_iter().map(|alone| alone.map(first_step)).collect();

        // The second evaluations have a limit of their own, so that a large project keeps the values that pass between states.
        let mut left = PROJECT;
        for wave in waves(&steps, &owners) {
            let upstream_of = |needs: &[usize]| -> Vec<_> {
                needs.iter().flat_map(|need| &steps[*need]).map(|step| Arc::clone(&step.result)).collect()
            };
            let wave: Vec<_> = wave.iter().map(|(index, needs)| (*index, upstream_of(needs))).collect();
            let current = wave.iter().map(|(index, upstream)| {
                let is_current =
                    |step: &&Step| step.upstream.iter().map(Arc::as_ptr).eq(upstream.iter().map(Arc::as_ptr));
                kept(*index).filter(is_current).map(|step| Arc::clone(&step.result))
            });
            let again = |position: usize, allowance: &Arc<Allowance>| {
                let (index, upstream) = &wave[position];
                evaluate(*index, upstream, allowance)
            };
            let results = evaluate_within(left, current.collect(), again);
            left = left - limits::total(results.iter().flatten());
            for ((index, upstream), result) in wave.into_iter().zip(results) {
                steps[index] = steps[index].clone().and_then(|step| Ok(Step { upstream, result: result?, ..step }));
            }
        }
        Self { modules, layout, owners, steps, uncalled: OnceLock::new() }
    }

    /// For each deployment of another revision, this one's step if it would come out the same there.
    fn steps_that_hold(&self, modules: &Modules, layout: &Layout) -> Vec<Option<&Step>> {
        let mut by_root: FxHashMap<&RepoPath, Vec<&Step>> = FxHashMap::default();
        self.steps.iter().flatten().for_each(|step| by_root.entry(step.alone.root()).or_default().push(step));
        (layout.deployments.par_iter())
            .map(|deployment| {
                let step = by_root.get(&deployment.root)?.iter().find(|step| step.alone.deployment == *deployment)?;
                let holds = |evaluation: &Evaluation| evaluation.inputs.hold_in(modules, modules.changed());
                (holds(&step.alone) && (step.upstream.is_empty() || holds(&step.result))).then_some(*step)
            })
            .collect()
    }
}

/// Which deployment, by index, owns each state and each Terragrunt folder. `None` where several own a state.
struct Owners {
    states: BTreeMap<StateAddress, Option<usize>>,
    /// With the label of each.
    units: BTreeMap<RepoPath, Vec<(Name, usize)>>,
}

impl Owners {
    fn new(layout: &Layout) -> Self {
        let mut owners = Self { states: BTreeMap::new(), units: BTreeMap::new() };
        for (index, deployment) in layout.deployments.iter().enumerate() {
            if let Some(state) = &deployment.state {
                owners.states.entry(state.clone()).and_modify(|owner| *owner = None).or_insert(Some(index));
            }
            if deployment.unit.is_some() {
                owners.units.entry(deployment.root.clone()).or_default().push((deployment.label.clone(), index));
            }
        }
        owners
    }

    fn of(&self, read: &StateRead) -> Option<usize> {
        let Some(folder) = &read.unit else { return *self.states.get(read.state.as_ref()?)? };
        match &self.units.get(folder)?[..] {
            [(_, only)] => Some(*only),
            several => several.iter().find(|(label, _)| *label == read.label).map(|(_, index)| *index),
        }
    }
}

/// The deployments that read others' outputs, each with those it reads, in waves that need only earlier waves. Those
/// in a cycle share a wave, and see what the others give when evaluated alone.
fn waves(steps: &[Result<Step, Crash>], owners: &Owners) -> Vec<Vec<(usize, Vec<usize>)>> {
    let needs_of = |(index, step): (usize, &Result<Step, Crash>)| {
        let reads = step.iter().flat_map(|step| &step.alone.state_reads);
        let mut needs: Vec<usize> = reads.filter_map(|read| owners.of(read)).filter(|need| *need != index).collect();
        needs.sort_unstable();
        needs.dedup();
        needs
    };
    let needs: Vec<_> = steps.iter().enumerate().map(needs_of).collect();
    let reader = |index: usize| (!needs[index].is_empty()).then(|| (index, needs[index].clone()));
    stages(&needs).into_iter().map(|stage| stage.into_iter().filter_map(reader).collect()).collect()
}
