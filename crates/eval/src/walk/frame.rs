//! One module instance while it is being evaluated.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use infralint_address::{ModuleAddress, ResourceName};
use infralint_expr::Value;
use infralint_layout::Deployment;
use infralint_module::{Call, Module};
use infralint_scan::Location;
use infralint_syntax::Name;
use rustc_hash::FxHashMap;

use super::calls::Children;
use super::repetition::Each;
use super::resources::Expanded;
use crate::{Opaque, Provider, Repetition};

pub(super) struct Frame {
    pub(super) index: usize,
    pub(super) address: ModuleAddress,
    pub(super) module: Result<Arc<Module>, Opaque>,
    pub(super) caller: Option<Caller>,
    /// The project's own call that leads here, if this module is a downloaded one.
    pub(super) vendored_by: Option<Location>,
    /// Whether everything that declares things in this module could be read.
    pub(super) is_complete: bool,
    pub(super) known: Known,
}

/// The call that made a module instance.
pub(super) struct Caller {
    pub(super) frame: usize,
    pub(super) call: Call,
    pub(super) repetition: Repetition,
    pub(super) each: Each,
}

/// What has been worked out in a module instance so far.
#[derive(Default)]
pub(super) struct Known {
    pub(super) variables: Memo<Name, Value>,
    pub(super) locals: Memo<Name, Value>,
    pub(super) outputs: Memo<Name, Value>,
    pub(super) resources: Memo<ResourceName, Rc<Expanded>>,
    pub(super) calls: Memo<Name, Rc<Children>>,
    pub(super) call_values: Memo<Name, Value>,
    pub(super) providers: Memo<usize, Arc<Provider>>,
}

impl Frame {
    pub(super) fn root(deployment: &Deployment, module: Option<Arc<Module>>) -> Self {
        let opaque = if deployment.module.is_some() { Opaque::Unreadable } else { Opaque::Remote };
        let (address, known) = Default::default();
        let is_complete = module.as_ref().is_some_and(|module| module.is_complete())
            && deployment.unit.as_ref().is_none_or(|unit| unit.is_complete);
        Self { index: 0, address, module: module.ok_or(opaque), caller: None, vendored_by: None, is_complete, known }
    }

    /// Whether a refusal here is the project's own, and would happen: the module is read whole and surely has this instance.
    pub(super) fn is_certain(&self) -> bool {
        self.is_complete && self.vendored_by.is_none() && !self.address.is_symbolic()
    }
}

/// Results by key, which also notices a computation that needs its own result.
pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, Option<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    /// The result for `key`, or `None` if it is being computed further up the stack.
    pub(super) fn get(&self, key: &K, compute: impl FnOnce() -> V) -> Option<V> {
        if let Some(known) = self.0.borrow().get(key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), None);
        let value = compute();
        self.0.borrow_mut().insert(key.clone(), Some(value.clone()));
        Some(value)
    }
}
