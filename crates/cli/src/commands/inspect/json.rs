//! Version 1 of the JSON form.

use std::collections::BTreeMap;

use infralint_core::Config;
use infralint_core::eval::{self, Evaluation, Project};
use infralint_core::layout::Tier;
use infralint_core::scan::RepoPath;
use infralint_core::syntax::Name;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Document<'a> {
    version: u32,
    modules: Vec<Module<'a>>,
    deployments: Vec<Deployment<'a>>,
}

#[derive(Serialize)]
struct Module<'a> {
    path: &'a RepoPath,
}

#[derive(Serialize)]
struct Deployment<'a> {
    root: &'a RepoPath,
    environment: Option<&'a Name>,
    tier: Option<Tier>,
    var_files: &'a [RepoPath],
    state: Option<String>,
    instances: Vec<Instance>,
}

#[derive(Serialize)]
struct Instance {
    address: String,
    stateful: bool,
    attributes: BTreeMap<Name, serde_json::Value>,
    unknown: Vec<Name>,
}

impl<'a> Document<'a> {
    pub(super) fn new(project: &'a Project, config: &Config) -> Self {
        let modules = project.layout().folders.iter().filter(|(_, folder)| !folder.is_root);
        Self {
            version: 1,
            modules: modules.map(|(path, _)| Module { path }).collect(),
            deployments: project.deployed().map(|evaluation| Deployment::new(evaluation, config)).collect(),
        }
    }
}

impl<'a> Deployment<'a> {
    fn new(evaluation: &'a Evaluation, config: &Config) -> Self {
        Self {
            root: evaluation.root(),
            environment: evaluation.environment(),
            tier: evaluation.tier(),
            var_files: &evaluation.deployment.var_files,
            state: evaluation.deployment.state.as_ref().map(ToString::to_string),
            instances: evaluation.instances.iter().map(|instance| Instance::new(instance, config)).collect(),
        }
    }
}

impl Instance {
    fn new(instance: &eval::Instance, config: &Config) -> Self {
        let (known, unknown): (Vec<_>, Vec<_>) =
            instance.attributes.entries().partition(|(_, value)| value.is_wholly_known());
        Self {
            address: instance.address.to_string(),
            stateful: config.is_stateful(&instance.address),
            attributes: known.into_iter().map(|(name, value)| (name, value.to_json())).collect(),
            unknown: unknown.into_iter().map(|(name, _)| name).collect(),
        }
    }
}
