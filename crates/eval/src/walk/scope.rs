//! What names mean at one place in a module.

use std::sync::Arc;

use infralint_address::{Mode, ResourceName};
use infralint_expr::{Budget, Error, Files, HopKind, Scope, Symbol, Value};
use infralint_module::{Argument, Module, ProblemKind};
use infralint_scan::{Location, SourceFile};
use infralint_syntax::{Expr, Name, Step};

use super::frame::Frame;
use super::repetition::Each;
use super::{Walk, failed};
use crate::AbsentFile;

/// A module instance, and the `count`, `each` and `dynamic` iterators in force.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) walk: &'a Walk<'a>,
    pub(super) frame: &'a Frame,
    pub(super) module: &'a Module,
    pub(super) each: &'a Each,
    pub(super) iterators: &'a [(Name, Value)],
    /// Whether this place surely exists, so that a refusal here is certain.
    pub(super) is_certain: bool,
}

impl<'a> Place<'a> {
    /// The top level of a module instance, unless it is opaque.
    pub(super) fn of(walk: &'a Walk<'a>, frame: &'a Frame) -> Option<Self> {
        let module = frame.callee.module.as_deref().ok()?;
        Some(Self { walk, frame, module, each: &Each::Single, iterators: &[], is_certain: frame.is_certain() })
    }

    /// Inside one instance of a block.
    pub(super) fn within(self, each: &'a Each) -> Self {
        Self { each, is_certain: self.is_certain && !each.is_symbolic(), ..self }
    }

    pub(super) fn top_level(self) -> Self {
        Self { each: &Each::Single, iterators: &[], is_certain: self.frame.is_certain(), ..self }
    }

    /// An argument's value. A refusal is recorded and leaves it unknown.
    pub(super) fn value_of(self, argument: Argument<'_>) -> Value {
        self.evaluate(argument.expr(), argument.file)
    }

    pub(super) fn evaluate(self, expr: &Expr, file: &Arc<SourceFile>) -> Value {
        let keep = |value: Value| self.walk.budget.keep(&value, || file.at(expr.range)).map(|()| value);
        infralint_expr::evaluate(expr, file, &self).and_then(keep).unwrap_or_else(|error| self.fail(error))
    }

    /// The value of an argument that rules will read whole, for each instance that has it.
    pub(super) fn attribute_value(self, argument: Argument<'_>) -> Value {
        let value = self.value_of(argument);
        self.walk.budget.spend_on(&value, || argument.location()).map_or_else(|error| self.fail(error), |()| value)
    }

    fn fail(self, error: Error) -> Value {
        if error.is_limit {
            self.walk.report(ProblemKind::Limit, error.location, error.message);
        } else if let Some(path) = error.missing_file {
            // This is no refusal, since a build step may write the file before Terraform runs.
            let absent = AbsentFile { path, location: error.location, module: self.frame.address.clone() };
            self.frame.known.absent_files.borrow_mut().extend(self.is_certain.then_some(absent));
        } else {
            self.refuse(error.location, error.message);
        }
        failed()
    }

    /// Records that Terraform would refuse something here, and gives the value to go on with. A fault that
    /// lies wholly in a downloaded module is its authors' affair.
    pub(super) fn refuse(self, location: Location, message: String) -> Value {
        if self.is_certain && location.is_ours() {
            self.walk.report(ProblemKind::Invalid, location, message);
        }
        failed()
    }

    pub(super) fn local(self, name: &Name) -> Option<Value> {
        let argument = self.module.locals.get(name)?.argument();
        self.frame.known.locals.get(name, || {
            let value = self.top_level().value_of(argument).kept_under(name);
            self.walk.keep(value.hop(HopKind::Local(name.clone()), argument.location()))
        })
    }

    /// The value of a declared thing. `try` and `can` do not excuse an undeclared name or a cycle, so both are recorded
    /// here instead of being returned as errors.
    fn declared(
        self,
        is_declared: bool,
        at: &Location,
        shown: impl Fn() -> String,
        value: impl FnOnce() -> Option<Value>,
    ) -> Value {
        let refuse = |fault| self.top_level().refuse(at.clone(), format!("`{}` {fault}", shown()));
        if !is_declared {
            return refuse("is not declared in this module");
        }
        self.walk.follow(at, || value().unwrap_or_else(|| refuse("depends on itself")))
    }

    fn resource_reference(self, mode: Mode, kind: &Name, name: &Name, at: &Location) -> Value {
        let resource = ResourceName { mode, kind: kind.clone(), name: name.clone() };
        if let Some(expanded) = self.frame.known.resources.peek(&resource) {
            return self.reference_to(&expanded);
        }
        let value = || self.resource(&resource).map(|expanded| self.reference_to(&expanded));
        self.declared(self.module.resources.contains_key(&resource), at, || resource.to_string(), value)
    }

    fn path(self, name: &str) -> Option<Value> {
        let (working_folder, folder) = (&self.walk.working_folder, &self.module.folder);
        let home = self.frame.callee.download.as_ref().map(|download| download.home_of(folder));
        Some(match name {
            "module" => home.as_ref().unwrap_or(folder).relative_to(working_folder).into(),
            "root" => ".".into(),
            "cwd" => self.walk.modules.snapshot().absolute(working_folder).into(),
            _ => return None,
        })
    }

    fn workspace(self) -> Value {
        self.walk.deployment.workspace.name().map_or_else(|| external("terraform.workspace"), Value::from)
    }
}

impl Scope for Place<'_> {
    fn fills_erb(&self) -> bool {
        self.walk.deployment.fills_erb
    }

    fn resolve(&self, root: &Name, steps: &[Step], at: &Location) -> Result<(Value, usize), Error> {
        if let Some((_, value)) = self.iterators.iter().rev().find(|(name, _)| name == root) {
            return Ok((value.clone(), 0));
        }
        let name_at = |index: usize| match steps.get(index) {
            Some(Step::Attribute(name)) => Some(name),
            Some(Step::Index(key)) => key.as_str(),
            _ => None,
        };
        let invalid = || {
            let message = format!(
                "`{}` is not a valid reference here",
                name_at(0).map_or(root.to_string(), |name| format!("{root}.{name}"))
            );
            (self.refuse(at.clone(), message), steps.len())
        };
        let Some(name) = name_at(0) else { return Ok(invalid()) };
        let shown = || format!("{root}.{name}");
        let (module, known) = (self.module, &self.frame.known);
        Ok(match (&**root, name_at(1)) {
            // Most references are to one of these that has been worked out before.
            ("var", _) if let Some(value) = known.variables.peek(name) => (value, 1),
            ("local", _) if let Some(value) = known.locals.peek(name) => (value, 1),
            ("var", _) => (self.declared(module.variables.contains_key(name), at, shown, || self.variable(name)), 1),
            ("local", _) => (self.declared(module.locals.contains_key(name), at, shown, || self.local(name)), 1),
            ("module", _) => {
                let mut taken = 1;
                let value = || self.call_reference(name, &steps[1..], &mut taken);
                (self.declared(module.calls.contains_key(name), at, shown, value), taken)
            }
            ("count" | "each", _) => self.each.get(root, name).map_or_else(invalid, |value| (value, 1)),
            ("path", _) => self.path(name).map_or_else(invalid, |value| (value, 1)),
            ("terraform" | "tofu", _) if &**name == "workspace" => (self.workspace(), 1),
            ("terraform" | "tofu" | "self", _) => (external(&shown()), 1),
            ("data", Some(label)) => (self.resource_reference(Mode::Data, name, label, at), 2),
            ("ephemeral", Some(label)) => (self.resource_reference(Mode::Ephemeral, name, label, at), 2),
            ("resource", Some(label)) => (self.resource_reference(Mode::Managed, name, label, at), 2),
            _ => (self.resource_reference(Mode::Managed, root, name, at), 1),
        })
    }

    fn files(&self) -> Option<&Files> {
        Some(&self.walk.files)
    }

    fn budget(&self) -> Option<&Budget> {
        Some(&self.walk.budget)
    }
}

fn external(name: &str) -> Value {
    Value::unknown(Symbol::External(name.into()))
}
