//! How much was checked.

use std::collections::BTreeSet;
use std::sync::Arc;

use infralint_eval::{Opaque, Project};
use infralint_layout::Tier;
use infralint_module::{ProblemKind, Source};
use rustc_hash::FxHashSet;

/// What a check covered, and what it could not.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Module files, var-files, backend files and Terragrunt units read.
    pub files: usize,
    /// Deployments evaluated, less examples and fixtures.
    pub deployments: usize,
    /// Examples and fixtures evaluated.
    pub examples: usize,
    /// The deployments' environments. Shared roots have none.
    pub environments: BTreeSet<Arc<str>>,
    /// Their resource instances.
    pub instances: usize,
    /// Calls of modules that are remote and not installed.
    pub remote_modules: usize,
    /// Calls of modules that are missing, or that lie outside the project's files.
    pub missing_modules: usize,
    /// Files that do not parse or that pass a limit, CI workflows among them.
    pub broken_files: usize,
}

impl Summary {
    /// Counts what is in a project.
    pub fn of(project: &Project) -> Self {
        let modules = || project.layout().folders.values().map(|folder| &folder.module);
        let mut summary = Self { files: modules().map(|module| module.files.len()).sum(), ..Self::default() };
        let (mut inputs, mut calls) = (FxHashSet::default(), FxHashSet::default());
        for evaluation in project.deployed() {
            let deployment = &evaluation.deployment;
            summary.deployments += 1;
            summary.instances += evaluation.instances.len();
            summary.files += usize::from(deployment.unit.is_some());
            summary
                .environments
                .extend(evaluation.environment().filter(|_| evaluation.tier() != Some(Tier::Shared)).cloned());
            inputs.extend(deployment.var_files.iter().chain(&deployment.backend_files));
            for (module, opaque) in evaluation.modules.iter().filter_map(|module| Some((module, module.opaque?))) {
                let is_new = module
                    .call
                    .as_ref()
                    .is_none_or(|call| calls.insert((Arc::as_ptr(call.section.file()), call.section.block().header)));
                let is_local = module.call.as_ref().is_some_and(|call| matches!(call.source, Source::Local(_)));
                let is_remote = opaque == Opaque::Remote && !is_local;
                let count = if is_remote { &mut summary.remote_modules } else { &mut summary.missing_modules };
                *count += usize::from(is_new);
            }
        }
        summary.files += inputs.len();
        summary.examples = project.evaluations().count() - summary.deployments;

        let problems = modules()
            .flat_map(|module| &module.problems)
            .chain(project.deployed().flat_map(|evaluation| &evaluation.problems));
        let broken =
            problems.filter(|problem| problem.kind != ProblemKind::Invalid).map(|problem| problem.location.path());
        let workflows = project.layout().workflows.problems.iter().map(|problem| problem.location.path());
        summary.broken_files = broken.chain(workflows).collect::<FxHashSet<_>>().len();
        summary
    }

    /// Everything that could not be analysed.
    pub fn not_analysed(&self) -> usize {
        self.remote_modules + self.missing_modules + self.broken_files
    }
}
