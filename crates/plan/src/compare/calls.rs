//! Comparing the calls of modules whose contents are not known.

use std::collections::BTreeSet;

use infralint_catalog::Replacement;
use infralint_eval::{Evaluation, ModuleInstance};
use infralint_expr::{HopKind, Value};
use infralint_terragrunt::UnitSource;

use super::Differ;
use crate::AttributeChange;

impl Differ<'_> {
    /// The differences in `source`, `version` and inputs. Nothing tells what the module does about any of them.
    pub(crate) fn calls(&self, old: &ModuleInstance, new: &ModuleInstance) -> Vec<AttributeChange> {
        let mut changes = Vec::new();
        let (base, head) = self.comparison.symbols.evaluations();
        for name in ["source", "version"] {
            self.untyped(
                name,
                &setting(base, old, name),
                &setting(Some(head), new, name),
                Replacement::Unknown,
                &mut changes,
            );
        }
        // A module that can be read also lists its defaults among its variables.
        let is_comparable = old.opaque.is_some() && new.opaque.is_some();
        let names: BTreeSet<_> = old.variables.keys().chain(new.variables.keys()).filter(|_| is_comparable).collect();
        for name in names {
            let [old, new] = [old, new].map(|module| module.variables.get(name).cloned().unwrap_or_else(Value::null));
            self.untyped(name, &old, &new, Replacement::Unknown, &mut changes);
        }
        changes
    }
}

/// A Terragrunt unit has no `module` block, and gives its root module's source itself.
fn setting(evaluation: Option<&Evaluation>, module: &ModuleInstance, name: &str) -> Value {
    let written = match &module.call {
        Some(call) => call.section.argument(name).and_then(|it| Some((it.as_str()?.clone(), it.value_location()))),
        None => match evaluation.and_then(|it| it.deployment.unit.as_ref()?.source.as_ref()) {
            Some((UnitSource::Remote(address), location)) if name == "source" => {
                Some((address.clone(), location.clone()))
            }
            _ => None,
        },
    };
    let Some((text, location)) = written else { return Value::null() };
    let value = Value::from(&*text).hop(HopKind::Literal, location);
    if may_hold_credentials(&text) { value.mark_secret() } else { value }
}

/// A URL may carry a password before its host, or a key in its query.
fn may_hold_credentials(source: &str) -> bool {
    let user = source.split_once("://").and_then(|(_, rest)| rest.split('/').next()?.rsplit_once('@'));
    let mut parameters = source.split_once('?').into_iter().flat_map(|(_, query)| query.split('&'));
    user.is_some_and(|(user, _)| user != "git")
        || parameters
            .any(|parameter| !["ref=", "depth=", "version=", "archive="].iter().any(|it| parameter.starts_with(it)))
}
