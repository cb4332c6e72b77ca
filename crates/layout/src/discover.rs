//! Puts the steps of discovery in order.

use std::sync::Arc;

use infralint_module::{Module, Modules};
use infralint_scan::RepoPath;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::draft::Root;
use crate::folders::{self, Candidate};
use crate::input_files::{self, Served, Tie};
use crate::places::{self, Place};
use crate::siblings::Survey;
use crate::{Deployment, Folder, Layout, Settings, StateAddress, backend, runs, units, workspaces};

/// Finds a project's modules, roots and deployments.
pub fn discover(modules: &Modules, settings: &Settings) -> Layout {
    let snapshot = modules.snapshot();
    let read_commands = || rayon::join(|| infralint_workflow::read(snapshot), || infralint_workflow::scripts(snapshot));
    let load = || rayon::join(|| folders::load(modules), || units::load(modules, settings));
    let ((loaded, units), (workflows, scripts)) = rayon::join(load, read_commands);
    let module_folders = loaded.iter().map(|module| &module.folder);
    let mut paths: Vec<RepoPath> = module_folders.chain(units.iter().map(|unit| &unit.folder)).cloned().collect();
    paths.sort();
    paths.dedup();
    let survey = Survey { modules, settings, folders: &paths, units: &units };
    let places: FxHashMap<&RepoPath, Place> = paths.iter().zip(places::locate(&survey)).collect();
    let candidates = candidates(&loaded, &survey, &places);

    let is_alone = candidates.len() == 1;
    let mut is_root: Vec<bool> =
        candidates.par_iter().map(|folder| folder.is_evident_root(settings, is_alone)).collect();
    let is_host =
        |(candidate, is_root): &(&Candidate, &bool)| !candidate.is_unit && (**is_root || candidate.may_be_root());
    let hosts: Vec<&Candidate> = candidates.iter().zip(&is_root).filter(is_host).map(|(host, _)| host).collect();
    let called = candidates.iter().filter(|candidate| !candidate.callers.is_empty() || candidate.place.is_in_library);
    let around_units = units.iter().flat_map(|unit| places::ancestry(&unit.folder));
    let others = called.map(|candidate| candidate.folder().clone()).chain(around_units).collect();
    let served = input_files::assign(modules, &hosts, &others);
    let served_to = |folder| served.get(folder).map_or(&[][..], Vec::as_slice);
    let runs = runs::by_folder(workflows.runs.iter().chain(&scripts));
    for (candidate, is_root) in
        candidates.iter().zip(&mut is_root).filter(|(candidate, is_root)| !**is_root && candidate.may_be_root())
    {
        let folder = candidate.folder();
        *is_root = runs.contains_key(folder) || has_var_file(modules, folder, served_to(folder));
    }

    let workspace_readers = workspace_readers(&candidates);
    let deployments_of = |(candidate, _): (&Candidate, _)| {
        let folder = candidate.folder();
        let runs = runs.get(folder).map_or(&[][..], Vec::as_slice);
        let served = served.get(folder).map_or(&[][..], Vec::as_slice);
        let reads_workspace = workspace_readers.contains(folder);
        Root { modules, settings, candidate, served, runs, reads_workspace }.deployments()
    };
    let roots = candidates.par_iter().zip(&is_root).filter(|(candidate, is_root)| **is_root && !candidate.is_unit);
    let mut deployments: Vec<Deployment> = roots.flat_map_iter(deployments_of).collect();
    forget_assumed_states(&mut deployments, modules, settings);
    let deployed_units = units.par_iter().filter(|unit| !unit.is_template && !unit.is_skipped);
    deployments
        .par_extend(deployed_units.map(|unit| units::deployment(unit, &places[&unit.folder], modules, settings)));
    deployments.sort_by(|left, right| left.root.cmp(&right.root));

    let folders =
        candidates.into_iter().zip(is_root).map(|(candidate, is_root)| folder(candidate, is_root, settings)).collect();
    Layout { folders, deployments: deployments.into_iter().map(Arc::new).collect(), workflows, scripts }
}

fn candidates(loaded: &[Arc<Module>], survey: &Survey, places: &FxHashMap<&RepoPath, Place>) -> Vec<Candidate> {
    let Survey { modules, settings, units, .. } = *survey;
    let calls =
        loaded.iter().flat_map(|module| folders::called_by(module).map(|called| (module.folder.clone(), called)));
    let sources = units
        .iter()
        .flat_map(|unit| units::called_by(unit, modules).into_iter().map(|called| (unit.folder.clone(), called)));
    let mut callers = folders::callers(calls.chain(sources));
    let candidate = |module: &Arc<Module>| {
        let callers = callers.remove(&module.folder).unwrap_or_default();
        let place = places[&module.folder].clone();
        Candidate {
            module: Arc::clone(module),
            has_real_caller: callers.iter().any(|caller| place.is_example || !places[caller].is_example),
            has_legacy_caller: callers.iter().any(|caller| folders::is_legacy(caller, settings)),
            is_unit: units.binary_search_by(|unit| unit.folder.cmp(&module.folder)).is_ok(),
            place,
            callers,
        }
    };
    loaded.iter().map(candidate).collect()
}

fn has_var_file(modules: &Modules, folder: &RepoPath, served: &[Served]) -> bool {
    served.iter().any(|served| matches!(served.tie, Tie::Inside | Tie::Named) && !served.file.is_backend)
        || !input_files::automatic(modules.snapshot(), folder).is_empty()
}

/// The folders that read `terraform.workspace`, themselves or in a module that they call.
fn workspace_readers(candidates: &[Candidate]) -> FxHashSet<&RepoPath> {
    let mut pending: Vec<&RepoPath> = candidates
        .par_iter()
        .filter(|candidate| workspaces::is_read_by(&candidate.module))
        .map(Candidate::folder)
        .collect();
    let mut readers = FxHashSet::default();
    while let Some(folder) = pending.pop() {
        let found = candidates.binary_search_by(|candidate| candidate.folder().cmp(folder));
        if let (true, Ok(index)) = (readers.insert(folder), found) {
            pending.extend(&candidates[index].callers);
        }
    }
    readers
}

/// Deployments that take one address from the very same line are told apart by something that the project does not
/// hold, such as a workspace chosen by hand. So their addresses are unknown, unless the settings spell them out.
fn forget_assumed_states(deployments: &mut [Deployment], modules: &Modules, settings: &Settings) {
    let mut users: FxHashMap<(StateAddress, RepoPath), Vec<usize>> = FxHashMap::default();
    for (index, deployment) in deployments.iter().enumerate() {
        let is_declared = settings.deployments.iter().any(|declared| declared.root == deployment.root);
        let Some(state) = deployment.state.as_ref().filter(|_| !is_declared) else { continue };
        let naming_file = deployment.backend_files.iter().rfind(|path| backend::names_state(&modules.parse(path)));
        users.entry((state.clone(), naming_file.unwrap_or(&deployment.root).clone())).or_default().push(index);
    }
    for index in users.into_values().filter(|users| users.len() > 1).flatten() {
        deployments[index].state = None;
    }
}

fn folder(candidate: Candidate, is_root: bool, settings: &Settings) -> (RepoPath, Folder) {
    let Candidate { module, place, callers, .. } = candidate;
    let environment = place.label.map(|label| settings.with_declared_tier(label.environment));
    (module.folder.clone(), Folder { module, is_root, callers, environment, is_example: place.is_example })
}
