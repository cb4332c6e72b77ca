//! The environments for which one Terragrunt unit is run.

use std::collections::BTreeSet;

use infralint_terragrunt::Unit;
use infralint_workflow::Run;

use crate::commands::Commands;
use crate::evidence::places::Place;
use crate::evidence::units::ValuesWithFiles;
use crate::names;
use crate::settings::{DeclaredDeployment, Settings};

/// One way in which a unit is applied.
#[derive(Default)]
pub(super) struct Variant<'a> {
    /// The variable that names its environment, and the value that `get_env` gives for it.
    pub(super) given: Option<(&'a str, String)>,
    pub(super) declared: Option<&'a DeclaredDeployment>,
    /// Why it is taken to exist, where no declaration or path says so.
    pub(super) reason: Option<String>,
    pub(super) is_guess: bool,
}

/// `files` has the values that its variable may have if no job or declaration gives any.
pub(super) fn variants<'a>(
    unit: &'a Unit,
    commands: &Commands,
    files: &ValuesWithFiles,
    place: &Place,
    settings: &'a Settings,
) -> Vec<Variant<'a>> {
    let declared: Vec<_> = settings.deployments.iter().filter(|declared| declared.root == unit.folder).collect();
    let in_jobs = commands.deploying().find_map(|run| naming_variable(unit, run, settings));
    let values: BTreeSet<&str> = commands.deploying().filter_map(|run| value_in(run, in_jobs?)).collect();
    if !declared.is_empty() {
        // Jobs and files know best how the variable spells an environment.
        let spellings = || values.iter().copied().chain(files.keys().map(String::as_str));
        let spelt = |own: &str| {
            let other = || spellings().find(|it| names::same_environment(it, own));
            spellings().find(|it| *it == own).or_else(other).unwrap_or(own).to_owned()
        };
        let by_name = || unit.variables_read.iter().map(|name| &**name).find(|name| names::is_environment_key(name));
        let name = in_jobs.or_else(by_name).filter(|_| declared.len() > 1);
        let variant = |declared: &'a DeclaredDeployment| Variant {
            given: name.zip(declared.environment.as_deref().map(spelt)),
            declared: Some(declared),
            ..Variant::default()
        };
        return declared.into_iter().map(variant).collect();
    }
    let name = in_jobs.or_else(|| open_variable(unit, settings));
    let Some(name) = name.filter(|_| is_unplaced(place) && !(values.is_empty() && files.is_empty())) else {
        return vec![Variant::default()];
    };
    let variant = |value: &str, reason, is_guess| Variant {
        given: Some((name, value.to_owned())),
        declared: None,
        reason: Some(reason),
        is_guess,
    };
    if values.is_empty() {
        // Such files may serve many units, and not each of those is deployed everywhere.
        files.iter().map(|(value, path)| variant(value, format!("`{name}` may choose `{path}`"), true)).collect()
    } else {
        values.iter().map(|value| variant(value, format!("a job sets `{name}` to `{value}`"), false)).collect()
    }
}

/// Whether a path leaves the environment open.
pub(super) fn is_unplaced(place: &Place) -> bool {
    place.environment().is_none() && !place.is_example
}

/// The variable that the unit reads, that is named like an environment's, and that the settings give no value.
pub(super) fn open_variable<'a>(unit: &'a Unit, settings: &Settings) -> Option<&'a str> {
    let is_open = |name: &&str| names::is_environment_key(name) && !settings.environment_variables.contains_key(*name);
    unit.variables_read.iter().map(|name| &**name).find(is_open)
}

/// The variable that the unit reads and in which `run` names an environment, unless the settings give its value.
fn naming_variable<'a>(unit: &'a Unit, run: &Run, settings: &Settings) -> Option<&'a str> {
    let names_environment = |name: &&str| {
        let is_environment = |value: &str| match settings.vocabulary().environment_in(value) {
            Some(environment) => environment.name.eq_ignore_ascii_case(value) || names::is_environment_key(name),
            None => names::is_environment_key(name),
        };
        !settings.environment_variables.contains_key(*name) && value_in(run, name).is_some_and(is_environment)
    };
    unit.variables_read.iter().map(|name| &**name).find(names_environment)
}

pub(super) fn value_in<'a>(run: &'a Run, name: &str) -> Option<&'a str> {
    run.environment.iter().find(|given| given.name == name)?.value.value.as_deref().filter(|value| !value.is_empty())
}
