//! The project's own modules, once each, for the rules that judge their text.

use std::sync::Arc;

use infralint_core::Finding;
use infralint_eval::{Evaluation, Graph, GraphModule, Project};
use infralint_module::{Module, ProblemKind, Version};
use infralint_scan::{Location, RepoPath};
use rustc_hash::FxHashMap;

/// A module, and the evaluations that include it.
pub(crate) struct Used<'a> {
    pub(crate) module: Arc<Module>,
    pub(crate) evaluations: Vec<&'a Evaluation>,
}

/// Each module that is not a downloaded copy. That of a Terragrunt unit includes the unit's generated files.
pub(crate) fn used(project: &Project) -> Vec<Used<'_>> {
    let (mut all, mut positions) = (Vec::new(), FxHashMap::default());
    for evaluation in project.judged() {
        for (_, module) in own(&evaluation.graph()) {
            let position = *positions.entry(Arc::as_ptr(module)).or_insert_with(|| {
                all.push(Used { module: Arc::clone(module), evaluations: Vec::new() });
                all.len() - 1
            });
            let users = &mut all[position].evaluations;
            if users.last().is_none_or(|last| !std::ptr::eq(*last, evaluation)) {
                users.push(evaluation);
            }
        }
    }
    all
}

/// The modules of a graph that are at hand and are not downloaded copies.
pub(crate) fn own(graph: &Graph) -> impl Iterator<Item = (&GraphModule, &Arc<Module>)> {
    graph.modules().iter().filter(|it| !it.is_vendored).filter_map(|it| Some((it, it.module.as_ref()?)))
}

impl Used<'_> {
    /// Names the environments that use the module. The same text at fault in several places becomes one finding.
    pub(crate) fn attribute(&self, finding: Finding) -> Finding {
        let text = finding.location.text().to_owned();
        self.evaluations.iter().copied().fold(finding.group(text), Finding::environment)
    }

    /// Whether `evaluation-error` reports this place already.
    pub(crate) fn is_refused_at(&self, location: &Location) -> bool {
        self.evaluations.iter().any(|evaluation| is_refused_at(evaluation, location))
    }

    /// Whether it only ever runs on releases of Terraform older than `version`.
    pub(crate) fn predates(&self, version: Version) -> bool {
        caps_below(&self.module, version) || self.evaluations.iter().all(|it| predates(it, version))
    }
}

/// Whether `evaluation-error` reports this place already.
pub(crate) fn is_refused_at(evaluation: &Evaluation, location: &Location) -> bool {
    evaluation.problems.iter().any(|it| it.kind == ProblemKind::Invalid && it.location == *location)
}

/// Whether the root's `required_version` allows only releases older than `version`.
pub(crate) fn predates(evaluation: &Evaluation, version: Version) -> bool {
    evaluation.root_module().module.as_ref().is_some_and(|root| caps_below(root, version))
}

fn caps_below(module: &Module, version: Version) -> bool {
    module.required_versions.iter().any(|(constraint, _)| !constraint.allows_from(version))
}

/// Whether all that Terraform would read in this module of a deployment is known, so that what seems absent is.
pub(crate) fn is_whole(project: &Project, evaluation: &Evaluation, place: &GraphModule) -> bool {
    let is_generated_in_part = evaluation.deployment.unit.as_ref().is_some_and(|unit| !unit.is_complete);
    let is_added_to = |module: &Module| project.layout().folders.get(&module.folder).is_some_and(|it| it.is_incomplete);
    place.module.as_deref().is_some_and(|module| module.is_complete() && !is_added_to(module))
        && !(place.call.is_none() && is_generated_in_part)
}

/// The files whose top-level arguments set a deployment's variables: its var-files, and a unit's own configuration.
pub(crate) fn input_files<'a>(project: &'a Project, evaluation: &'a Evaluation) -> impl Iterator<Item = RepoPath> {
    let unit = evaluation.deployment.unit.iter().map(|unit| unit.folder.join("terragrunt.hcl"));
    let unit = unit.filter(|path| project.snapshot().files().binary_search(path).is_ok());
    evaluation.deployment.var_files.iter().cloned().chain(unit)
}
