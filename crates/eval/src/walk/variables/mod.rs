//! Variables: where each gets its value, its type, and its validation.

mod root_values;
mod text_inputs;

use infralint_expr::{HopKind, Symbol, Type, Value};
use infralint_module::{Argument, Module, Section};
use infralint_scan::Location;
use infralint_syntax::Name;
use rustc_hash::FxHashMap;

pub(super) use self::root_values::RootValues;
use super::scope::Place;
use super::{BlankDefaults, failed};

/// The type of each variable of a module that has a valid one.
pub(super) struct Types(FxHashMap<Name, Type>);

impl Types {
    fn of(module: &Module) -> Self {
        let typed = module.variables.iter().filter_map(|(name, section)| {
            let written = section.argument("type")?;
            Some((name.clone(), Type::from_expr(written.expr(), written.file).ok()?))
        });
        Self(typed.collect())
    }
}

impl Place<'_> {
    pub(super) fn variable(self, name: &Name) -> Option<Value> {
        let section = self.module.variables.get(name)?;
        self.frame.known.variables.get(name, || {
            let is_on = |setting| section.argument(setting).and_then(Argument::as_bool);
            let given = self.given(name, section).filter(|value| !value.is_null() || is_on("nullable") != Some(false));
            let value = given.or_else(|| self.fallback(name, section)).unwrap_or_else(|| self.unset(name));
            let value = self.top_level().typed(name, section, value).kept_under(name);
            let value = if is_on("sensitive") == Some(true) { value.mark_sensitive() } else { value };
            self.walk.keep(value.hop(HopKind::Variable(name.clone()), section.header()))
        })
    }

    /// Refuses each `validation` or `precondition` among `checks` that is certainly false.
    pub(super) fn check_conditions(self, checks: impl Iterator<Item = Section>, what: &dyn Fn() -> String) {
        for check in checks.filter(|_| self.is_certain) {
            let Some(condition) = check.argument("condition") else { continue };
            let verdict = self.value_of(condition);
            if verdict.as_bool() == Some(false) && !self.reads_ignored_argument(&verdict) {
                let reason = check.argument("error_message").and_then(Argument::as_str);
                let reason = reason.map(|reason| format!(": {}", reason.trim())).unwrap_or_default();
                self.refuse(
                    self.to_mend(condition, &verdict),
                    format!("{} fails its {}{reason}", what(), check.kind()),
                );
            }
        }
    }

    /// A condition of the project's own, or else the line of the project that gives it the value which fails.
    fn to_mend(self, condition: Argument<'_>, verdict: &Value) -> Location {
        let own = Some(condition.value_location()).filter(Location::is_ours);
        own.or_else(|| given_at(verdict)).unwrap_or_else(|| self.frame.own_location(condition.value_location()))
    }

    fn given(self, name: &Name, section: &Section) -> Option<Value> {
        let Some(caller) = &self.frame.caller else { return self.walk.root_values().get(name, section) };
        self.walk.call_argument(caller, caller.call.section.argument(name)?)
    }

    /// The default, unless a command may set the variable.
    fn fallback(self, name: &Name, section: &Section) -> Option<Value> {
        let default = self.default(name, section);
        if self.frame.caller.is_none() { self.walk.root_values().over_default(name, default) } else { default }
    }

    fn default(self, name: &Name, section: &Section) -> Option<Value> {
        let default = section.argument("default")?;
        let value = self.top_level().value_of(default);
        let is_root = self.frame.caller.is_none();
        if is_root && self.walk.root_values().is_partial {
            return None;
        }
        if is_root && (value.is_null() || value.as_str() == Some("") || value.len() == Some(0)) {
            self.walk.used_blank_default.set(true);
            if self.walk.blank_defaults == BlankDefaults::Unknown {
                return None;
            }
        }
        Some(value.hop(HopKind::Default(name.clone()), default.location()))
    }

    /// Whoever runs a root supplies what it lacks. A call that omits a required input is a fault of its own.
    fn unset(self, name: &Name) -> Value {
        if self.frame.caller.is_none() { Value::unknown(Symbol::Input(name.clone())) } else { failed() }
    }

    fn typed(self, name: &Name, section: &Section, value: Value) -> Value {
        let types = self.frame.known.types.get_or_init(|| self.module.summary(Types::of));
        let Some(constraint) = types.0.get(name) else { return value };
        value.convert(constraint).unwrap_or_else(|reason| {
            // A job's script is followed too loosely to blame it.
            if self.frame.caller.is_none() && self.walk.root_values().is_from_ci(name) {
                return Value::applied("convert", [value.clone()]);
            }
            let location = given_at(&value).unwrap_or_else(|| section.header());
            self.refuse(location, format!("this value does not suit `var.{name}`: {reason}"))
        })
    }
}

/// The last line of the project's own that a value came through.
fn given_at(value: &Value) -> Option<Location> {
    value.origin().trail().into_iter().map(|hop| hop.location).find(Location::is_ours)
}
