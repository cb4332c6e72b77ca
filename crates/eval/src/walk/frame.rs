//! One module instance while it is being evaluated.

use std::cell::{OnceCell, RefCell};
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
use super::variables::Types;
use crate::{AbsentFile, Download, ModuleSource, Opaque, Provider, Repetition};

pub(super) struct Frame {
    pub(super) index: usize,
    pub(super) address: ModuleAddress,
    pub(super) callee: Callee,
    pub(super) caller: Option<Caller>,
    /// Whether everything that declares things in this module could be read.
    pub(super) is_complete: bool,
    pub(super) known: Known,
}

/// The module of which a frame is an instance.
#[derive(Clone)]
pub(super) struct Callee {
    pub(super) module: Result<Arc<Module>, Opaque>,
    pub(super) source: Arc<ModuleSource>,
    /// The package that it lies in, if a remote source led to it.
    pub(super) download: Option<Download>,
    /// The project's own call that leads here, if this module is a downloaded one.
    pub(super) vendored_by: Option<Location>,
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
    pub(super) types: OnceCell<Arc<Types>>,
    pub(super) variables: Memo<Name, Value>,
    pub(super) locals: Memo<Name, Value>,
    pub(super) outputs: Memo<Name, Value>,
    pub(super) resources: Memo<ResourceName, Rc<Expanded>>,
    pub(super) calls: Memo<Name, Rc<Children>>,
    pub(super) call_values: Memo<Name, Value>,
    pub(super) providers: Memo<usize, Arc<Provider>>,
    pub(super) absent_files: RefCell<Vec<AbsentFile>>,
}

impl Frame {
    pub(super) fn root(deployment: &Deployment, callee: Callee) -> Self {
        let (address, known) = Default::default();
        let is_complete = callee.module.as_ref().is_ok_and(|module| module.is_complete())
            && deployment.unit.as_ref().is_none_or(|unit| unit.is_complete);
        Self { index: 0, address, callee, caller: None, is_complete, known }
    }

    /// Whether a refusal here would happen: the module is read whole and surely has this instance.
    pub(super) fn is_certain(&self) -> bool {
        self.is_complete && !self.address.is_symbolic()
    }

    /// A place in this module if it is the project's own, or else the project's own call that leads here.
    pub(super) fn own_location(&self, location: Location) -> Location {
        self.callee.vendored_by.clone().filter(|_| !location.is_ours()).unwrap_or(location)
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
    /// The result for `key`, if it has been computed.
    pub(super) fn peek(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key)?.clone()
    }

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
