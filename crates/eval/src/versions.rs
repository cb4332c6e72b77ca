//! Which major version of each provider a deployment uses.

use std::collections::BTreeMap;

use infralint_module::{Constraint, Module, Modules, Source, Version};
use infralint_scan::RepoPath;
use rustc_hash::FxHashSet;

use crate::inputs::Inputs;

/// Major versions by provider type, such as `aws`. A provider that is absent may be the newest.
#[derive(Default)]
pub(crate) struct Majors(BTreeMap<String, u32>);

impl Majors {
    /// The lock file in `root` decides; without an entry there, the constraints of `module` and of what it calls.
    pub(crate) fn of(modules: &Modules, root: &RepoPath, module: &Module, inputs: &mut Inputs) -> Self {
        let mut constraints = BTreeMap::new();
        constrain(modules, module, &mut constraints, inputs);
        let mut majors: BTreeMap<String, u32> = constraints
            .into_iter()
            .filter_map(|(name, constraint)| Some((name, constraint.highest_major()?)))
            .collect();

        let lock_file = root.join(".terraform.lock.hcl");
        if modules.snapshot().files().binary_search(&lock_file).is_ok() {
            majors.extend(modules.parse(&lock_file).body.blocks_of("provider").filter_map(|block| {
                let version = Version::parse(block.body.attribute("version")?.value.as_str()?)?;
                Some((provider_type(block.labels.first()?), version.major))
            }));
        }
        inputs.paths.push(lock_file);
        Self(majors)
    }

    pub(crate) fn for_resource(&self, kind: &str) -> Option<u32> {
        self.0.get(kind.split('_').next()?).copied()
    }
}

fn constrain(modules: &Modules, root: &Module, constraints: &mut BTreeMap<String, Constraint>, inputs: &mut Inputs) {
    let mut seen = FxHashSet::default();
    let mut pending = Vec::new();
    let mut visit = |module: &Module, pending: &mut Vec<RepoPath>| {
        for (name, requirement) in &module.required_providers {
            let all = constraints.entry(provider_type(requirement.source.as_ref().unwrap_or(name))).or_default();
            *all = all.and(&requirement.version.clone().unwrap_or_default());
        }
        pending.extend(module.calls.values().filter_map(|call| match &call.source {
            Source::Local(folder) => seen.insert(folder.clone()).then(|| folder.clone()),
            _ => None,
        }));
    };
    visit(root, &mut pending);
    while let Some(folder) = pending.pop() {
        let module = modules.load(&folder);
        visit(&module, &mut pending);
        inputs.modules.push(module);
    }
}

/// `google` for both `hashicorp/google` and `hashicorp/google-beta`, which share resource types and version numbers.
fn provider_type(source: &str) -> String {
    source.rsplit('/').next().unwrap_or(source).trim_end_matches("-beta").to_ascii_lowercase()
}
