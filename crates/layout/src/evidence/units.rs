//! Loads Terragrunt's units, and reads what they use.

use std::collections::BTreeMap;
use std::sync::Arc;

use infralint_expr::Value;
use infralint_module::{Modules, is_module_file};
use infralint_scan::{Entry, RepoPath};
use infralint_syntax::Name;
use infralint_terragrunt::{Site, Unit};
use rayon::prelude::*;

use super::{calls, input_files, scope};
use crate::names::{Tier, Vocabulary};
use crate::settings::Settings;

/// Every unit of the project, sorted by folder. `known` gives those that need not be read again.
pub(crate) fn load(
    modules: &Modules,
    settings: &Settings,
    known: impl Fn(&Site) -> Option<Arc<Unit>> + Sync,
) -> Vec<Arc<Unit>> {
    let variables = settings.environment_variables.iter();
    let variables = variables.map(|(name, value)| (name.clone(), value.as_str().into())).collect();
    let load = |site: &Site| known(site).unwrap_or_else(|| Arc::new(Unit::load(modules, site, &variables)));
    infralint_terragrunt::sites(modules, &variables).par_iter().with_max_len(1).map(load).collect()
}

/// The folders whose Terraform files a unit uses: the one that it runs or, if its file does not parse, seems to; its own
/// subfolders that the module calls; and those of the fragments that it reads in order to generate files.
pub(crate) fn called_by(unit: &Unit, modules: &Modules) -> Vec<RepoPath> {
    let is_fragment = |path: &&RepoPath| is_module_file(path) && modules.snapshot().entry(path) == Entry::File;
    let mut called: Vec<_> = unit.reads.iter().filter(is_fragment).filter_map(RepoPath::parent).collect();
    called.extend(unit.module_folder().cloned());
    if unit.source.is_some() {
        let module = unit.module(modules);
        called.extend(module.iter().flat_map(|it| calls::called_by(it)).filter(|it| it.starts_with(&unit.own_folder)));
    } else {
        let config = modules.parse(&unit.own_folder.join("terragrunt.hcl"));
        let text = if config.problem.is_some() { &**config.file.text() } else { "" };
        called.extend(calls::sources_in(text, &unit.folder));
    }
    called
}

/// Values of a variable, each with a file that is read when the variable has it.
pub(crate) type ValuesWithFiles = BTreeMap<String, RepoPath>;

/// The values of the variable `name` for which a unit finds a file that it cannot do without, as `dev` and `prod` for
/// `vars/${get_env("ENV")}.hcl`. There are none unless one of them is known as an environment.
pub(crate) fn values_with_files(
    unit: &Unit,
    name: &str,
    modules: &Modules,
    vocabulary: &Vocabulary,
) -> ValuesWithFiles {
    // With a value that no path holds by chance, the paths that the unit looks for show where the value goes.
    const BLANK: &str = "\u{2400}";
    let trial = unit.with_variable(modules, name, BLANK);
    let needed = trial.missing_data.iter().chain(trial.passed().var_files()).map(RepoPath::as_str);
    let mut found = BTreeMap::new();
    // A file that is optional does not show which values the variable can have.
    if !needed.chain(trial.problems.iter().map(|problem| &*problem.message)).any(|text| text.contains(BLANK)) {
        return found;
    }
    let is_name = |value: &&str| {
        !(value.is_empty()
            || value.contains('/')
            || input_files::is_filler(value)
            || input_files::is_illustration(value))
    };
    for (before, after) in trial.reads.iter().filter_map(|pattern| pattern.as_str().split_once(BLANK)) {
        let folder = RepoPath::new(before.rsplit_once('/').unwrap_or_default().0);
        for path in modules.snapshot().files_under(&folder).filter(|path| !trial.reads.contains(path)) {
            let value = path.as_str().strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
            if let Some(value) = value.filter(is_name) {
                found.entry(value.to_owned()).or_insert_with(|| path.clone());
            }
        }
    }
    let is_known = |value: &String| vocabulary.tier_of(value).is_some_and(|tier| tier != Tier::Shared);
    if found.keys().any(is_known) { found } else { BTreeMap::new() }
}

/// What a unit's inputs call its environment.
pub(crate) fn stated_environments(unit: &Unit) -> Vec<Name> {
    scope::environment_entries(&unit.passed().inputs).iter().filter_map(Value::to_text).collect()
}
