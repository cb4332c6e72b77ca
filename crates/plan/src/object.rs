//! What a state holds, and what a configuration wants it to hold.

use std::collections::BTreeMap;

use infralint_address::{Endpoint, Mode};
use infralint_eval::{Evaluation, Instance, ModuleInstance};
use infralint_scan::Location;

use crate::path::{self, Path};

/// Something with an address of its own in a plan.
#[derive(Clone, Copy)]
pub(crate) enum Object<'a> {
    Instance(&'a Instance),
    /// All that a module of unknown contents holds.
    Opaque(&'a ModuleInstance),
    /// An instance in a state file.
    Recorded(&'a infralint_recorded::Object),
}

pub(crate) type Objects<'a> = BTreeMap<Path, Object<'a>>;

impl<'a> Object<'a> {
    pub(crate) fn all_of(evaluation: &'a Evaluation) -> Objects<'a> {
        let opaque = evaluation.modules.iter().filter(|module| module.opaque.is_some()).map(Self::Opaque);
        (evaluation.instances.iter().map(Self::Instance).chain(opaque))
            .map(|object| (path::within(evaluation, &object.address()), object))
            .collect()
    }

    pub(crate) fn all_recorded(state: &'a infralint_recorded::State) -> Objects<'a> {
        (state.objects.iter())
            .filter(|object| object.address.resource.mode == Mode::Managed && object.deposed.is_none())
            .map(Self::Recorded)
            .map(|object| (path::of(&object.address()), object))
            .collect()
    }

    pub(crate) fn address(self) -> Endpoint {
        match self {
            Self::Instance(instance) => Endpoint::Resource(instance.address.clone()),
            Self::Opaque(module) => Endpoint::Module(module.address.clone()),
            Self::Recorded(object) => Endpoint::Resource(object.address.clone()),
        }
    }

    pub(crate) fn location(self) -> Option<Location> {
        match self {
            Self::Instance(instance) => Some(instance.location()),
            Self::Opaque(module) => module.call.as_ref().map(|call| call.section.header()),
            Self::Recorded(_) => None,
        }
    }

    pub(crate) fn is_opaque(self) -> bool {
        matches!(self, Self::Opaque(_))
    }

    /// Whether it stands for an unknown number of instances, perhaps none.
    pub(crate) fn is_symbolic(self) -> bool {
        match self {
            Self::Instance(instance) => instance.address.is_symbolic(),
            Self::Opaque(module) => module.address.is_symbolic(),
            Self::Recorded(_) => false,
        }
    }
}
