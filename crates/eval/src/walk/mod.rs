//! The walk over one deployment. Values are worked out on demand and remembered, so order in the source is irrelevant
//! and two modules may use each other's outputs, as in Terraform.

mod arguments;
mod calls;
mod collect;
mod frame;
mod lifecycle;
mod providers;
mod remote_state;
mod repetition;
mod resources;
mod root;
mod scope;
mod sources;
mod variables;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use infralint_address::Endpoint;
use infralint_expr::{Allowance, Budget, Files, Pool, Symbol, Value, with_stack};
use infralint_gap::Gap;
use infralint_layout::Deployment;
use infralint_module::{Modules, Problem, ProblemKind};
use infralint_scan::{Location, RepoPath};

use self::frame::Frame;
pub use self::resources::language_type;
use self::root::Root;
use self::variables::RootValues;
use crate::inputs::Inputs;
use crate::installed::Installed;
use crate::shared::Shared;
use crate::versions::Majors;
use crate::{Evaluation, Instance, RemoteCall, StateRead, limits};

/// What was applied before, for when it changes what other resources read.
pub trait Prior {
    /// The attributes that readers of `instance` see, if they are not the ones it is configured with.
    fn attributes(&self, instance: &Instance) -> Option<Value>;
}

/// What a deployment can learn from beyond its own files.
pub(crate) struct Outside<'a> {
    /// The deployments whose outputs it reads.
    pub(crate) upstream: &'a [Arc<Evaluation>],
    pub(crate) prior: Option<&'a dyn Prior>,
    pub(crate) shared: &'a Shared,
    pub(crate) allowance: &'a Arc<Allowance>,
}

pub(crate) fn evaluate(modules: &Modules, deployment: &Arc<Deployment>, outside: &Outside<'_>) -> Evaluation {
    let walk = Walk::new(modules, deployment, outside, BlankDefaults::Used);
    walk.pool.replace(outside.shared.take_pool(&deployment.root));
    let mut evaluation = walk.collect();
    evaluation.find_secret_texts(&walk.pool.borrow());
    outside.shared.return_pool(&deployment.root, walk.pool.take());
    let (mut cost, mut is_cut_off) = (walk.budget.spent(), walk.budget.is_cut_off());
    let is_refusal = |problem: &Problem| problem.kind == ProblemKind::Invalid;
    if walk.used_blank_default.get() && evaluation.problems.iter().any(is_refusal) {
        let second = Walk::new(modules, deployment, outside, BlankDefaults::Unknown);
        let certain = second.collect().problems;
        let is_certain = |problem: &Problem| certain.iter().any(|other| other.location == problem.location);
        evaluation.problems.retain(|problem| !is_refusal(problem) || is_certain(problem));
        (cost, is_cut_off) = (cost + second.budget.spent(), is_cut_off || second.budget.is_cut_off());
    }
    (evaluation.cost, evaluation.cut_off_at) = (cost, is_cut_off.then(|| outside.allowance.limit()));
    evaluation
}

/// A root variable that defaults to `null`, `""`, `[]` or `{}` is usually set by CI. A refusal that goes away once such
/// variables are unknown is not certain.
#[derive(Clone, Copy, PartialEq)]
enum BlankDefaults {
    Used,
    Unknown,
}

struct Walk<'a> {
    modules: &'a Modules,
    deployment: &'a Arc<Deployment>,
    outside: &'a Outside<'a>,
    blank_defaults: BlankDefaults,
    used_blank_default: Cell<bool>,
    /// The folder that Terraform runs in.
    working_folder: RepoPath,
    files: Files,
    majors: Majors,
    installed: OnceCell<Installed>,
    remote_calls: RefCell<Vec<RemoteCall>>,
    root_values: OnceCell<RootValues>,
    /// Every module instance met so far, the root first. Frames name each other by their index here.
    frames: RefCell<Vec<Rc<Frame>>>,
    state_reads: RefCell<Vec<StateRead>>,
    switched_off: RefCell<BTreeMap<Endpoint, Value>>,
    problems: RefCell<Vec<Problem>>,
    gaps: RefCell<Vec<Gap>>,
    inputs: RefCell<Inputs>,
    chain: Cell<usize>,
    instances: Cell<usize>,
    budget: Budget,
    pool: RefCell<Pool>,
}

impl<'a> Walk<'a> {
    fn new(
        modules: &'a Modules,
        deployment: &'a Arc<Deployment>,
        outside: &'a Outside<'a>,
        blank: BlankDefaults,
    ) -> Self {
        let mut inputs = Inputs::default();
        let Root { callee, working_folder, remote_calls, gaps } = Root::of(modules, deployment, &mut inputs);
        let majors = callee.module.as_ref().map(|module| Majors::of(modules, &deployment.root, module, &mut inputs));
        let mut files =
            Files::new(modules.snapshot().clone(), working_folder.clone()).sharing(outside.shared.templates.clone());
        if let Some(unit) = &deployment.unit {
            files = files.overlaid(&unit.own_folder);
        }
        if let Some(download) = &callee.download {
            files.mount(download.home.clone(), download.package.clone());
        }
        Self {
            modules,
            deployment,
            outside,
            blank_defaults: blank,
            used_blank_default: Cell::new(false),
            working_folder,
            files,
            majors: majors.unwrap_or_default(),
            installed: OnceCell::new(),
            remote_calls: RefCell::new(remote_calls),
            root_values: OnceCell::new(),
            frames: RefCell::new(vec![Rc::new(Frame::root(deployment, callee))]),
            state_reads: RefCell::default(),
            switched_off: RefCell::default(),
            problems: RefCell::default(),
            gaps: RefCell::new(gaps),
            inputs: RefCell::new(inputs),
            chain: Cell::new(0),
            instances: Cell::new(0),
            budget: Budget::drawing_on(outside.allowance),
            pool: RefCell::default(),
        }
    }

    fn frame(&self, index: usize) -> Rc<Frame> {
        Rc::clone(&self.frames.borrow()[index])
    }

    /// A value that the evaluation will hold, sharing its memory with those that are the same.
    fn keep(&self, value: Value) -> Value {
        self.pool.borrow_mut().shared(value)
    }

    /// Records a problem. A limit is named once: what follows from it is the same fault.
    fn report(&self, kind: ProblemKind, location: Location, message: String) {
        let mut problems = self.problems.borrow_mut();
        let is_repeat = |problem: &Problem| match kind {
            ProblemKind::Limit => problem.message == message,
            _ => problem.location == location,
        };
        if !problems.iter().rev().take(64).any(is_repeat) {
            problems.push(Problem { location, kind, message });
        }
    }

    /// Records something that is left unevaluated.
    fn leave(&self, gap: Gap) {
        self.gaps.borrow_mut().push(gap);
    }

    /// Follows one more reference, unless the chain is too long.
    fn follow(&self, at: &Location, resolve: impl FnOnce() -> Value) -> Value {
        if self.chain.get() >= limits::REFERENCE_CHAIN {
            let message = format!("a chain of references is longer than the limit of {}", limits::REFERENCE_CHAIN);
            self.report(ProblemKind::Limit, at.clone(), message);
            return failed();
        }
        self.chain.update(|chain| chain + 1);
        let value = with_stack(resolve);
        self.chain.update(|chain| chain - 1);
        value
    }

    /// Whether `count` more instances fit within the limits. If so they are counted.
    fn admit(&self, count: usize, at: &Location) -> bool {
        let message = if count > limits::INSTANCES_OF_BLOCK {
            format!("this block has {count} instances, more than the limit of {}", limits::INSTANCES_OF_BLOCK)
        } else if self.instances.get() + count > limits::INSTANCES {
            format!("the deployment has more instances and generated blocks than the limit of {}", limits::INSTANCES)
        } else if let Err(error) = self.budget.reserve(count * limits::BYTES_OF_INSTANCE, || at.clone()) {
            error.message
        } else {
            self.instances.update(|instances| instances + count);
            return true;
        };
        self.report(ProblemKind::Limit, at.clone(), message);
        false
    }
}

/// The attribute `name` of an unknown object.
fn attribute_of(unknown: &Value, name: &str) -> Value {
    unknown.clone().with_known(Value::object([])).get(name).unwrap_or_else(failed)
}

/// The value of something that could not be worked out.
fn failed() -> Value {
    Value::unknown(Symbol::Failed)
}
