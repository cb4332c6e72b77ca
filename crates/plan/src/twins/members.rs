//! The objects that may have a twin: those that a plan loses, and those that it gains.

use std::sync::Arc;

use infralint_address::{Endpoint, Key, Mode};
use infralint_catalog::{Replacement, Role};
use infralint_eval::{Evaluation, Instance};
use infralint_expr::{Symbol, Value};
use infralint_module::Source;
use infralint_scan::Location;
use rustc_hash::FxHashSet;

use crate::object::Object;
use crate::{Action, Cause, Change, Plan};

/// One object of a base or a head.
#[derive(Clone)]
pub(super) struct Member<'a> {
    /// Its plan's position in the prediction.
    pub(super) plan: usize,
    pub(super) evaluation: &'a Evaluation,
    pub(super) object: Object<'a>,
    /// Its address in its own revision.
    pub(super) address: Endpoint,
    /// Its address in the plan.
    pub(super) current: Endpoint,
    pub(super) location: Location,
    /// Equal for all that may be twins: a resource type, or a module's source without its version.
    pub(super) family: &'a str,
    /// Whether a `removed` block names it.
    pub(super) is_removed: bool,
    /// Whether it has a key that an unknown `for_each` need not give.
    pub(super) is_supposed: bool,
}

/// What each plan loses and gains. A state whose address changes loses and gains nothing: it is only out of reach.
pub(super) fn of(plans: &[Plan]) -> Vec<(Vec<Member<'_>>, Vec<Member<'_>>)> {
    let left_behind: FxHashSet<_> = plans.iter().flat_map(|plan| &plan.predecessor).map(Arc::as_ptr).collect();
    let is_moved = |plan: &Plan| plan.predecessor.is_some() || left_behind.contains(&Arc::as_ptr(plan.evaluation()));
    let each = plans.iter().enumerate();
    each.map(|(at, plan)| if is_moved(plan) { Default::default() } else { (gone(plan, at), new(plan, at)) }).collect()
}

fn gone(plan: &Plan, position: usize) -> Vec<Member<'_>> {
    let Some(base) = &plan.base else { return Vec::new() };
    let Some(head) = &plan.head else {
        return objects(base).filter_map(|object| Member::new(position, base, object.address())).collect();
    };
    let created: FxHashSet<_> =
        plan.changes.iter().filter(|it| it.action == Action::Create).map(|it| &it.address).collect();
    // An unknown `count` or `for_each` may well still give it.
    let may_stay = |change: &Change| {
        let any = change.address.with_key(Key::Unknown);
        !change.is_certain && object_at(head, &any).is_some() && !created.contains(&any)
    };
    let lost = plan.changes.iter().filter(|it| matches!(it.action, Action::Delete | Action::Forget) && !may_stay(it));
    lost.filter_map(|change| Member::before(plan, position, change)).collect()
}

fn new(plan: &Plan, position: usize) -> Vec<Member<'_>> {
    let gained = plan.changes.iter().filter(|change| change.action == Action::Create || change.is_imported);
    gained.filter_map(|change| Member::after(plan, position, change)).collect()
}

/// Every object of one revision.
pub(super) fn objects(evaluation: &Evaluation) -> impl Iterator<Item = Object<'_>> {
    let opaque = evaluation.modules.iter().filter(|module| module.opaque.is_some());
    evaluation.instances.iter().map(Object::Instance).chain(opaque.map(Object::Opaque))
}

/// Where the written moves leave an address of the base.
pub(super) fn current(plan: &Plan, address: Endpoint) -> Endpoint {
    plan.renames.get(&address).cloned().unwrap_or(address)
}

/// An object's arguments, or a module's inputs.
pub(super) fn arguments(object: Object<'_>) -> Value {
    match object {
        Object::Instance(instance) => instance.attributes.clone(),
        Object::Opaque(module) => Value::object(module.variables.clone()),
        Object::Recorded(recorded) => recorded.attributes.clone(),
    }
}

/// The objects whose computed values a value is made from.
pub(super) fn references(value: &Value) -> impl Iterator<Item = Endpoint> + use<> {
    value.symbols().into_iter().filter_map(|symbol| match symbol {
        Symbol::Instance(address) if address.resource.mode == Mode::Managed => Some(Endpoint::Resource(address)),
        Symbol::Outputs(address) => Some(Endpoint::Module(address)),
        _ => None,
    })
}

fn object_at<'a>(evaluation: &'a Evaluation, address: &Endpoint) -> Option<Object<'a>> {
    match address {
        Endpoint::Resource(address) => evaluation.instance(address).map(Object::Instance),
        Endpoint::Module(address) => evaluation.module(address).filter(|it| it.opaque.is_some()).map(Object::Opaque),
    }
}

impl<'a> Member<'a> {
    /// What a change starts from.
    pub(super) fn before(plan: &'a Plan, position: usize, change: &Change) -> Option<Self> {
        let member =
            Self::new(position, plan.base.as_ref()?, change.previous.as_ref().unwrap_or(&change.address).clone())?;
        let is_removed = matches!(change.cause, Some(Cause::Removed(_)));
        Some(Self { current: change.address.clone(), is_removed, ..member })
    }

    /// What a change leads to.
    pub(super) fn after(plan: &'a Plan, position: usize, change: &Change) -> Option<Self> {
        Self::new(position, plan.head.as_ref()?, change.address.clone())
    }

    pub(super) fn instance(&self) -> Option<&'a Instance> {
        if let Object::Instance(instance) = self.object { Some(instance) } else { None }
    }

    /// Whether none of its immutable values tells it from others of its type, as with a password or a key.
    pub(super) fn is_anonymous(&self) -> bool {
        let Some(instance) = self.instance() else { return false };
        let is_telling = |value: Value| value.as_bool().is_none() && value.as_number().is_none();
        let has_none = |schema: &infralint_catalog::Resource| {
            !schema.arguments_with(Replacement::Yes).any(|path| instance.get(path).is_some_and(is_telling))
        };
        infralint_catalog::role(instance.kind()) == Some(Role::GeneratedValue)
            || instance.object_name().is_none()
                && infralint_catalog::resource(instance.kind(), instance.provider_major).is_some_and(has_none)
    }

    fn new(plan: usize, evaluation: &'a Evaluation, address: Endpoint) -> Option<Self> {
        let object = object_at(evaluation, &address)?;
        let family = match object {
            Object::Instance(instance) if instance.kind() == "null_resource" => "terraform_data",
            Object::Instance(instance) => instance.kind(),
            Object::Opaque(module) => match &module.call.as_ref()?.source {
                Source::Remote { address, .. } => address.split('?').next()?,
                Source::Local(folder) => folder.as_str(),
                Source::Unknown => return None,
            },
            Object::Recorded(_) => return None,
        };
        let location = object.location()?;
        Some(Self {
            plan,
            evaluation,
            object,
            current: address.clone(),
            address,
            location,
            family,
            is_removed: false,
            is_supposed: false,
        })
    }
}
