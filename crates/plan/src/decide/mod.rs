//! Deciding the action for each object of one deployment.

mod adopted;
mod awaited;
mod ignored;
mod imported;
mod kept;
mod outputs;
mod relocated;
mod repetition;
mod unmatched;

use std::cell::RefCell;
use std::rc::Rc;

use infralint_address::{Endpoint, InstanceAddress, ModuleAddress};
use infralint_eval::{Evaluation, Import, Project};
use infralint_expr::with_stack;
use infralint_module::Argument;
use infralint_recorded::State;
use infralint_scan::Location;
use rustc_hash::FxHashMap;

pub(crate) use self::adopted::compare_imports;
use self::awaited::Wait;
use self::ignored::Held;
use self::unmatched::Covers;
use crate::configuration::Configuration;
use crate::moves::{self, Placed, Placement, Statement};
use crate::object::{Object, Objects};
use crate::path::{self, Path};
use crate::removed::Removals;
use crate::upstream::Upstream;
use crate::{
    AttributeChange, Cause, Change, Comparison, Dialect, OutputChange, Refusal, RefusalKind, Renames, blame, parts,
};

/// How often the head is evaluated again, to show readers the values that `ignore_changes` holds back. Holding one
/// back can spare another resource its replacement, which then holds back its own.
const ROUNDS: usize = 8;

/// What the state is taken to hold.
#[derive(Clone, Copy)]
pub(crate) enum Before<'a> {
    Nothing,
    Evaluated(&'a Evaluation),
    Recorded(&'a State),
}

/// One deployment to plan, with its state already moved.
pub(crate) struct Subject<'a> {
    project: &'a Project,
    head: &'a Evaluation,
    base: Option<&'a Evaluation>,
    state: Option<&'a State>,
    upstream: &'a Upstream<'a>,
    pub(crate) configuration: Configuration,
    dialect: Dialect,
    removals: Removals,
    placement: Placement<'a>,
}

pub(crate) struct Outcome {
    pub(crate) changes: Vec<Change>,
    pub(crate) outputs: Vec<OutputChange>,
    pub(crate) renames: Renames,
    /// What Terraform would refuse because of those changes.
    pub(crate) refusals: Vec<Refusal>,
    /// Whether a move gives some object another type.
    pub(crate) changes_a_type: bool,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(
        project: &'a Project,
        head: &'a Evaluation,
        before: Before<'a>,
        applied: &[Statement],
        upstream: &'a Upstream<'a>,
    ) -> Self {
        let (base, state, objects) = match before {
            Before::Nothing => (None, None, Objects::new()),
            Before::Evaluated(base) => (Some(base), None, Object::all_of(base)),
            Before::Recorded(state) => (None, Some(state), Object::all_recorded(state)),
        };
        let configuration = Configuration::of(project, head);
        let dialect = Dialect::of(project, head);
        let (statements, _) = moves::statements_of(&configuration);
        let placement = Placement::new(objects, &statements, applied, &configuration, dialect);
        let removals = Removals::of(&configuration);
        Self { project, head, base, state, upstream, removals, configuration, dialect, placement }
    }

    pub(crate) fn plan(&self) -> Outcome {
        let renames = self.renames();
        let (mut changes, mut outputs, mut held) = Round::new(self, self.head, &renames).decide();
        let mut shown = Held::default();
        for _ in 0..ROUNDS {
            if held.has_same_instances(&shown) {
                break;
            }
            let head = self.project.evaluate(&self.head.deployment, Some(&held));
            shown = held;
            (changes, outputs, held) = Round::new(self, &head, &renames).decide();
        }

        changes.sort_by(|left, right| (&left.address, left.action).cmp(&(&right.address, right.action)));
        let attributes = (changes.iter_mut().flat_map(|change| &mut change.attributes))
            .chain(outputs.iter_mut().flat_map(|output| &mut output.attributes));
        let comparison = Comparison::with(self.base, self.state, self.head, &renames);
        for attribute in attributes {
            attribute.parts = parts::of(attribute, &comparison, self.base, self.head);
            if attribute.location.is_none() {
                attribute.location = self.blamed(attribute);
            }
        }
        let kind = |path| path::resource(path).map(|resource| &resource.kind);
        let changes_a_type = self.placement.objects.iter().any(|(path, placed)| kind(path) != kind(&placed.origin));
        let protected = changes.iter().filter_map(|change| self.protection(change));
        let refusals = protected.chain(repetition::unknown_keys(self.head, &changes)).collect();
        Outcome { changes, outputs, renames, refusals, changes_a_type }
    }

    /// The line that changed a value, or else one that changed a data source or another state behind it.
    fn blamed(&self, attribute: &AttributeChange) -> Option<Location> {
        if attribute.awaits.is_some() {
            return self.upstream.blamed(&attribute.new);
        }
        blame::changed_line(&attribute.old, &attribute.new).or_else(|| {
            let old = blame::data_behind(&attribute.old, self.base?);
            blame::changed_line(&old, &blame::data_behind(&attribute.new, self.head))
        })
    }

    fn renames(&self) -> Renames {
        let mut renames = Renames::default();
        for (path, placed) in self.placement.objects.iter().filter(|(path, it)| !it.is_presumed && **path != it.origin)
        {
            renames.insert(placed.object.address(), path::address(path));
        }
        for module in self.base.iter().flat_map(|base| &base.modules).filter(|module| module.opaque.is_none()) {
            let address = Endpoint::Module(module.address.clone());
            renames.extend(
                self.placement.module_destination(&self.path_in_base(&address)).map(|to| (address, path::address(&to))),
            );
        }
        renames
    }

    fn path_in_base(&self, address: &Endpoint) -> Path {
        self.base.map_or_else(|| path::of(address), |base| path::within(base, address))
    }

    /// The guard belongs to the block, so it also covers an instance that the block no longer has.
    fn protection(&self, change: &Change) -> Option<Refusal> {
        let Endpoint::Resource(address) = &change.address else { return None };
        let is_destroyed = change.action.destroys() && !matches!(change.cause, Some(Cause::Relocated));
        let block =
            self.configuration.block(&path::of(&change.address)).filter(|_| is_destroyed && change.is_certain)?;
        let written = || {
            block
                .lifecycle()?
                .argument("prevent_destroy")
                .filter(|it| it.as_bool() == Some(true))
                .map(Argument::location)
        };
        let guard =
            self.head.instance(address).map_or_else(written, |instance| instance.lifecycle.prevent_destroy.clone())?;
        let message = format!("`{address}` would be destroyed, but has `prevent_destroy`");
        Some(Refusal::new(RefusalKind::PreventDestroy, guard, message).with(block.header()))
    }
}

/// One pass over one evaluation of the head. Actions are decided on demand, since each may depend on others.
struct Round<'a> {
    subject: &'a Subject<'a>,
    head: &'a Evaluation,
    comparison: Comparison<'a>,
    wanted: Objects<'a>,
    imports: FxHashMap<&'a InstanceAddress, &'a Import>,
    covers: Covers<'a>,
    /// Absent until asked for, and `None` while it is being decided or if nothing changes.
    decided: RefCell<FxHashMap<Endpoint, Option<Rc<Change>>>>,
    /// For each data source, the change that puts off reading it.
    deferred: RefCell<FxHashMap<InstanceAddress, Wait>>,
    /// For each unknown, by its digest, the change that it waits for.
    waits: RefCell<FxHashMap<u64, Wait>>,
    /// For each block that loses instances, the line that changed its `count` or `for_each`.
    repetitions: RefCell<FxHashMap<Endpoint, Location>>,
    held: RefCell<Held>,
}

impl<'a> Round<'a> {
    fn new(subject: &'a Subject<'a>, head: &'a Evaluation, renames: &'a Renames) -> Self {
        let wanted = Object::all_of(head);
        Self {
            subject,
            head,
            comparison: Comparison::with(subject.base, subject.state, head, renames).rewired(&subject.upstream.rewired),
            covers: Covers::new(&subject.placement, &wanted, &head.imports),
            wanted,
            imports: head.imports.iter().map(|import| (&import.to, import)).collect(),
            decided: RefCell::default(),
            deferred: RefCell::default(),
            waits: RefCell::default(),
            repetitions: RefCell::default(),
            held: RefCell::default(),
        }
    }

    fn decide(self) -> (Vec<Change>, Vec<OutputChange>, Held) {
        let wanted = self.wanted.values().filter_map(|object| self.change_at(&object.address()));
        let mut changes: Vec<Change> = wanted.map(Rc::unwrap_or_clone).map(repetition::at_worst).collect();
        let placed = self.subject.placement.objects.iter();
        let left = placed.filter(|(path, _)| !self.wanted.contains_key(*path));
        changes.extend(left.filter_map(|(path, placed)| self.left_over(path, placed)));
        (changes, self.outputs(), self.held.into_inner())
    }

    /// What happens to something that the head declares.
    fn change_at(&self, address: &Endpoint) -> Option<Rc<Change>> {
        if let Some(decided) = self.decided.borrow().get(address) {
            return decided.clone();
        }
        self.decided.borrow_mut().insert(address.clone(), None);
        let path = path::within(self.head, address);
        let object = *self.wanted.get(&path)?;
        let change = with_stack(|| match self.subject.placement.objects.get(&path) {
            Some(placed) => self.kept(&path, placed, object),
            None => self.added(&path, object),
        });
        let change = change.map(Rc::new);
        self.decided.borrow_mut().insert(address.clone(), change.clone());
        change
    }

    fn change_of(&self, instance: &InstanceAddress) -> Option<Rc<Change>> {
        self.change_at(&Endpoint::Resource(instance.clone()))
    }

    fn change_of_module(&self, module: &ModuleAddress) -> Option<Rc<Change>> {
        self.change_at(&Endpoint::Module(module.clone()))
    }
}

/// The address in the state of an object that is now at `path`, if it is another.
fn previous(path: &Path, placed: &Placed) -> Option<Endpoint> {
    (*path != placed.origin)
        .then(|| if placed.is_presumed { path::address(&placed.origin) } else { placed.object.address() })
}
