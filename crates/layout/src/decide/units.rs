//! Terragrunt units as deployments.

use std::collections::BTreeSet;
use std::sync::Arc;

use infralint_expr::Value;
use infralint_module::Modules;
use infralint_scan::{Entry, RepoPath};
use infralint_terragrunt::{Unit, UnitBackend};
use infralint_workflow::Run;

use super::commands::CommandIndex;
use super::deployments::number_equal_labels;
use super::draft;
use super::environment::{label_of, of_lone_deployment};
use crate::backend::Backend;
use crate::commands::Commands;
use crate::deployment::{Confidence, Deployment};
use crate::evidence::places::Place;
use crate::evidence::scope::RootScope;
use crate::evidence::units::{stated_environments, values_with_files};
use crate::evidence::var_files;
use crate::names::{self, Environment};
use crate::settings::{DeclaredDeployment, Settings};
use crate::workspace::Workspace;

/// One way in which a unit is applied.
#[derive(Default)]
struct Variant<'a> {
    /// The variable that names its environment, and the value that `get_env` gives for it.
    given: Option<(&'a str, String)>,
    declared: Option<&'a DeclaredDeployment>,
    /// Why it is taken to exist, where no declaration or path says so.
    reason: Option<String>,
    is_guess: bool,
}

/// A unit is one deployment, unless it takes its environment from `get_env` or the settings list it several times.
pub(crate) fn deployments(
    unit: &Arc<Unit>,
    place: &Place,
    index: &CommandIndex,
    modules: &Modules,
    settings: &Settings,
) -> Vec<Arc<Deployment>> {
    let commands = index.in_root(&unit.folder, true);
    let finish = |variant: Variant| match &variant.given {
        None => deployment(unit, commands.narrowed(|_| Some(true)), variant, place, modules, settings),
        Some((name, value)) => {
            let commands = commands.narrowed(|run| Some(value_in(run, name)? == value));
            let unit = Arc::new(unit.with_variables(modules, [((*name).to_owned(), Value::from(&**value))].into()));
            Deployment {
                label: value.as_str().into(),
                ..deployment(&unit, commands, variant, place, modules, settings)
            }
        }
    };
    let mut deployments: Vec<_> = variants(unit, &commands, place, modules, settings).into_iter().map(finish).collect();
    deployments.sort_by(|left, right| left.label.cmp(&right.label));
    number_equal_labels(&mut deployments);
    deployments.into_iter().map(Arc::new).collect()
}

fn variants<'a>(
    unit: &'a Unit,
    commands: &Commands,
    place: &Place,
    modules: &Modules,
    settings: &'a Settings,
) -> Vec<Variant<'a>> {
    let declared: Vec<_> = settings.deployments.iter().filter(|declared| declared.root == unit.folder).collect();
    let in_jobs = commands.deploying().find_map(|run| naming_variable(unit, run, settings));
    let values: BTreeSet<&str> = commands.deploying().filter_map(|run| value_in(run, in_jobs?)).collect();
    let name = in_jobs.or_else(|| open_variable(unit, settings));
    if !declared.is_empty() {
        // The jobs know best how the variable spells an environment.
        let spelt = |own: &str| values.iter().find(|it| names::same_environment(it, own)).unwrap_or(&own).to_string();
        let name = name.filter(|_| declared.len() > 1);
        let variant = |declared: &'a DeclaredDeployment| Variant {
            given: name.zip(declared.environment.as_deref().map(spelt)),
            declared: Some(declared),
            ..Variant::default()
        };
        return declared.into_iter().map(variant).collect();
    }
    let Some(name) = name.filter(|_| place.environment().is_none() && !place.is_example) else {
        return vec![Variant::default()];
    };
    let variant = |value: String, reason, is_guess| Variant {
        given: Some((name, value)),
        declared: None,
        reason: Some(reason),
        is_guess,
    };
    if !values.is_empty() {
        let of_job = |value: &str| variant(value.to_owned(), format!("a job sets `{name}` to `{value}`"), false);
        return values.into_iter().map(of_job).collect();
    }
    // Such files may serve many units, and not each of those is deployed everywhere.
    let files = values_with_files(unit, name, modules, &settings.vocabulary());
    let of_file = |(value, path)| variant(value, format!("it reads `{path}` if `{name}` says so"), true);
    if files.len() > 1 { files.into_iter().map(of_file).collect() } else { vec![Variant::default()] }
}

/// The variable that the unit reads, that is named like an environment's, and that the settings give no value.
fn open_variable<'a>(unit: &'a Unit, settings: &Settings) -> Option<&'a str> {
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

fn value_in<'a>(run: &'a Run, name: &str) -> Option<&'a str> {
    run.environment.iter().find(|given| given.name == name)?.value.value.as_deref().filter(|value| !value.is_empty())
}

fn deployment(
    unit: &Arc<Unit>,
    commands: Commands,
    variant: Variant,
    place: &Place,
    modules: &Modules,
    settings: &Settings,
) -> Deployment {
    let unit = &as_run_by(unit, &commands, modules);
    let mut var_files = var_files(unit, modules);
    var_files.extend(commands.var_files().into_iter().filter(|path| modules.snapshot().entry(path) == Entry::File));
    let backend = match &unit.backend {
        Some(UnitBackend { kind, config, location }) => {
            Some(Backend::new(kind.clone(), config.clone(), location.clone()))
        }
        None => own_backend(unit, modules, &var_files),
    };
    let Variant { given, declared, reason, is_guess } = variant;
    let vocabulary = settings.vocabulary();
    let named = given.map(|(_, value)| vocabulary.environment_in(&value).unwrap_or_else(|| Environment::named(&value)));
    let (environment, reason) = match declared.and_then(|declared| declared.environment.as_deref()) {
        Some(name) => (Some(Environment::named(name)), draft::DECLARED.to_owned()),
        None => named.zip(reason).map_or_else(
            || of_lone_deployment(place, backend.as_ref(), || stated_environments(unit), &vocabulary),
            |(it, why)| (Some(it), why),
        ),
    };
    let environment = environment.map(|it| vocabulary.with_final_tier(it, || stated_environments(unit)));
    let confidence = match declared {
        Some(_) => Confidence::Declared,
        None if is_guess => Confidence::Guessed,
        None if commands.has_own_job() => Confidence::Run,
        None => Confidence::Inferred,
    };
    let workspace = match declared.and_then(|declared| declared.workspace.as_deref()) {
        Some(name) => Workspace::named(name),
        None if backend.as_ref().is_some_and(Backend::needs_workspace) => Workspace::Unknown,
        None => Workspace::Default,
    };
    let stands_for_several =
        environment.is_none() && !(place.is_example || declared.is_some()) && open_variable(unit, settings).is_some();
    Deployment {
        stands_for_several,
        fills_erb: false,
        root: unit.folder.clone(),
        module: unit.module_folder().cloned(),
        label: label_of(environment.as_ref()),
        environment,
        reason,
        confidence,
        var_files: var_files
            .into_iter()
            .chain(declared.into_iter().flat_map(|given| given.var_files.clone()))
            .collect(),
        backend_files: Vec::new(),
        has_hidden_inputs: false,
        commands,
        // Without a backend, state lies in Terragrunt's cache, at no fixed place.
        state: backend.as_ref().and_then(|backend| backend.state(&workspace, &unit.folder)),
        workspace,
        backend,
        unit: Some(Arc::clone(unit)),
        is_example: place.is_example,
        is_legacy: settings.is_legacy(&unit.folder),
    }
}

/// The unit as it is when `get_env` sees what its commands set. One variable may lead it to read another.
fn as_run_by(unit: &Arc<Unit>, commands: &Commands, modules: &Modules) -> Arc<Unit> {
    let (mut unit, mut known) = (Arc::clone(unit), 0);
    loop {
        let variables = commands.environment(&unit.variables_read);
        if variables.len() <= known {
            return unit;
        }
        known = variables.len();
        unit = Arc::new(unit.with_variables(modules, variables));
    }
}

/// Terragrunt copies a unit's files over its source's, so the automatic var-files of both apply.
fn var_files(unit: &Unit, modules: &Modules) -> Vec<RepoPath> {
    let own = var_files::automatic(modules.snapshot(), &unit.own_folder);
    let mut files =
        unit.module_folder().map_or_else(Vec::new, |source| var_files::automatic(modules.snapshot(), source));
    files.retain(|path| own.iter().all(|ours| ours.file_name() != path.file_name()));
    files.extend(own);
    files.retain(|path| !unit.passed().replaces(path));
    var_files::sort_automatic(&mut files);
    files.extend(unit.passed().var_files().cloned());
    files
}

/// The backend block of a unit that has no `remote_state`. A source's block is left to whatever runs the unit.
fn own_backend(unit: &Unit, modules: &Modules, var_files: &[RepoPath]) -> Option<Backend> {
    let module = modules.load(&unit.own_folder);
    Some(Backend::read(
        module.backend.as_ref()?,
        std::iter::empty(),
        &RootScope::new(modules, &module, var_files, None),
    ))
}
