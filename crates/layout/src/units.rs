//! Terragrunt units as deployments.

use std::sync::Arc;

use infralint_expr::Value;
use infralint_module::Modules;
use infralint_scan::RepoPath;
use infralint_terragrunt::Unit;
use rayon::prelude::*;

use crate::earlier::Earlier;
use crate::places::Place;
use crate::scope::{self, RootScope};
use crate::{Backend, Deployment, Environment, Settings, Workspace, draft, folders, input_files, names};

/// Every unit of the project, sorted by folder.
pub(crate) fn load(modules: &Modules, settings: &Settings, earlier: Option<&Earlier>) -> Vec<Arc<Unit>> {
    let variables = &settings.environment_variables;
    let folders =
        earlier.and_then(Earlier::unit_folders).unwrap_or_else(|| infralint_terragrunt::units(modules, variables));
    let load = |folder| {
        earlier
            .and_then(|earlier| earlier.unit(folder))
            .unwrap_or_else(|| Arc::new(Unit::load(modules, folder, variables)))
    };
    folders.par_iter().with_max_len(1).map(load).collect()
}

/// The folder that a unit runs or, if its file does not parse, seems to.
pub(crate) fn called_by(unit: &Unit, modules: &Modules) -> Vec<RepoPath> {
    if unit.source.is_some() {
        return unit.module_folder().cloned().into_iter().collect();
    }
    let config = modules.parse(&unit.folder.join("terragrunt.hcl"));
    let text = if config.problem.is_some() { &**config.file.text() } else { "" };
    folders::sources_in(text, &unit.folder).collect()
}

pub(crate) fn deployment(unit: &Arc<Unit>, place: &Place, modules: &Modules, settings: &Settings) -> Deployment {
    let var_files = var_files(unit, modules);
    let backend = match &unit.backend {
        Some((kind, config, location)) => Some(Backend::new(kind.clone(), config.clone(), location.clone())),
        None => own_backend(unit, modules, &var_files),
    };
    let declared = settings.deployments.iter().find(|declared| declared.root == unit.folder);
    let (environment, reason) = match declared.and_then(|declared| declared.environment.as_deref()) {
        Some(name) => (Some(Environment::named(name)), draft::DECLARED.to_owned()),
        None => draft::environment_without_draft(place, backend.as_ref()),
    };
    let environment = environment.map(|environment| {
        let stated = || names::agreed_tier(&stated_environments(unit));
        settings.with_final_tier(Environment { tier: environment.tier.or_else(stated), ..environment })
    });
    let workspace = match declared.and_then(|declared| declared.workspace.as_deref()) {
        Some(name) => Workspace::named(name),
        None if backend.as_ref().is_some_and(Backend::needs_workspace) => Workspace::Unknown,
        None => Workspace::Default,
    };
    Deployment {
        root: unit.folder.clone(),
        module: unit.module_folder().cloned(),
        label: draft::label_of(environment.as_ref()),
        environment,
        reason,
        var_files: var_files
            .into_iter()
            .chain(declared.into_iter().flat_map(|given| given.var_files.clone()))
            .collect(),
        backend_files: Vec::new(),
        has_hidden_inputs: false,
        supplied_variables: Vec::new(),
        // Without a backend, state lies in Terragrunt's cache, at no fixed place.
        state: backend.as_ref().and_then(|backend| backend.state(&workspace, &unit.folder)),
        workspace,
        backend,
        unit: Some(Arc::clone(unit)),
        is_example: place.is_example,
        is_legacy: settings.is_legacy(&unit.folder),
    }
}

/// What a unit's inputs call its environment.
pub(crate) fn stated_environments(unit: &Unit) -> Vec<infralint_syntax::Name> {
    scope::environment_entries(unit.static_inputs()).iter().filter_map(Value::to_text).collect()
}

/// Terragrunt copies a unit's files over its source's, so the automatic var-files of both apply.
fn var_files(unit: &Unit, modules: &Modules) -> Vec<RepoPath> {
    let own = input_files::automatic(modules.snapshot(), &unit.folder);
    let mut files =
        unit.module_folder().map_or_else(Vec::new, |source| input_files::automatic(modules.snapshot(), source));
    files.retain(|path| own.iter().all(|ours| ours.file_name() != path.file_name()));
    files.extend(own);
    input_files::sort_automatic(&mut files);
    files.extend(unit.var_files.iter().cloned());
    files
}

/// The backend block of a unit that has no `remote_state`. A source's block is left to whatever runs the unit.
fn own_backend(unit: &Unit, modules: &Modules, var_files: &[RepoPath]) -> Option<Backend> {
    let module = modules.load(&unit.folder);
    Some(Backend::read(
        module.backend.as_ref()?,
        std::iter::empty(),
        &RootScope::new(modules, &module, var_files, None),
    ))
}
