//! Which folders are units, and what one unit comes to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use infralint_expr::Value;
use infralint_module::{Module, Modules, Problem, is_module_file};
use infralint_scan::{Entry, Location, RepoPath};
use infralint_syntax::Name;

use crate::generate::{self, Generated};
use crate::run::{CONFIG_NAMES, Run};
use crate::scope::FileScope;
use crate::{Dependency, UnitSource, arguments, config, include};

/// The folders that Terragrunt can run, in order. A `terragrunt.hcl` that others include makes no unit, nor does one
/// with nothing to run.
pub fn units(modules: &Modules, environment_variables: &BTreeMap<String, String>) -> Vec<RepoPath> {
    let snapshot = modules.snapshot();
    let is_config = |path: &&RepoPath| {
        CONFIG_NAMES.contains(&path.file_name()) && path.segments().all(|segment| segment != ".terragrunt-cache")
    };
    let mut included = BTreeSet::new();
    let mut candidates = Vec::new();
    for path in snapshot.files().iter().filter(is_config) {
        let folder = path.parent().unwrap_or_else(RepoPath::top);
        let run = Run::new(modules, &folder, environment_variables, None);
        let scope = FileScope::new(&run, path, &folder);
        included.extend(include::declared(&scope).into_iter().map(|include| include.path).filter(|to| to != path));
        let has_work = run.is_incomplete.get()
            || scope.sections("include").next().is_some()
            || scope.sections("terraform").any(|block| block.argument("source").is_some());
        candidates.push((path, has_work, folder.clone()));
    }
    let is_unit = |(path, has_work, folder): &(&RepoPath, bool, RepoPath)| {
        !included.contains(*path) && (*has_work || snapshot.files_in(folder).any(is_module_file))
    };
    let folders: BTreeSet<_> = candidates.into_iter().filter(is_unit).map(|(_, _, folder)| folder).collect();
    folders.into_iter().collect()
}

/// One folder's Terragrunt configuration, with its includes merged. Two units are equal when they were loaded from the
/// same text and came to the same result.
#[derive(Debug, Clone, PartialEq)]
pub struct Unit {
    /// The folder.
    pub folder: RepoPath,
    /// `terraform.source`. Without one, the unit runs its own folder.
    pub source: Option<(UnitSource, Location)>,
    /// The backend's kind, its settings as an object and its place, from `remote_state` or a generated file.
    pub backend: Option<(Name, Value, Location)>,
    /// The var-files that `extra_arguments` passes to a plan, lowest precedence first.
    pub var_files: Vec<RepoPath>,
    /// The units that it certainly depends on.
    pub dependencies: Vec<Dependency>,
    /// Files that do not parse, and what Terragrunt certainly refuses.
    pub problems: Vec<Problem>,
    /// Every file and folder that was looked at, found or not, in order.
    pub reads: Vec<RepoPath>,
    /// Whether every included and generated file is known. If not, a backend or provider that seems absent may exist.
    pub is_complete: bool,
    /// Whether `skip` or `exclude` certainly keeps it from being applied.
    pub is_skipped: bool,
    /// Whether it reads `values` that only a stack supplies, and so is copied elsewhere before it runs.
    pub is_template: bool,
    inputs: Value,
    generated: Vec<Generated>,
    environment_variables: BTreeMap<String, String>,
    texts: Vec<Arc<str>>,
}

impl Unit {
    /// Evaluates the configuration in `folder`. `get_env` knows only `environment_variables`.
    pub fn load(modules: &Modules, folder: &RepoPath, environment_variables: &BTreeMap<String, String>) -> Self {
        Self::from_run(&Run::new(modules, folder, environment_variables, None))
    }

    /// The inputs as an object, with the outputs of dependencies unknown. Where some inputs cannot be listed, the
    /// object is open: any other name gives an unknown.
    pub fn static_inputs(&self) -> &Value {
        &self.inputs
    }

    /// Like [`Self::static_inputs`], given each dependency's outputs as an object. Mock outputs are never used.
    pub fn inputs(&self, modules: &Modules, outputs_of: &dyn Fn(&Dependency) -> Value) -> Value {
        if !self.dependencies.iter().any(|dependency| dependency.reads_outputs) {
            return self.inputs.clone();
        }
        Self::from_run(&Run::new(modules, &self.folder, &self.environment_variables, Some(outputs_of))).inputs
    }

    /// The folder whose module it runs, if that is in the project.
    pub fn module_folder(&self) -> Option<&RepoPath> {
        match &self.source {
            None => Some(&self.folder),
            Some((UnitSource::Local(folder), _)) => Some(folder),
            Some(_) => None,
        }
    }

    /// The module that Terraform sees: the source's files, with the unit's own and the generated ones laid over them.
    /// It has no files if the source is missing.
    pub fn module(&self, modules: &Modules) -> Option<Arc<Module>> {
        let (source, own) = (modules.load(self.module_folder()?), modules.load(&self.folder));
        let is_own = own.folder == source.folder;
        let adds_nothing = self.generated.is_empty() && (is_own || own.files.is_empty());
        if adds_nothing || (!is_own && modules.snapshot().entry(&source.folder) != Entry::Folder) {
            return Some(source);
        }
        let mut files = BTreeMap::new();
        for parsed in source.files.iter().chain(&own.files) {
            files.insert(source.folder.join(parsed.file.path().file_name()), Arc::clone(parsed));
        }
        for generated in self.generated.iter().filter(|generated| !generated.is_override()) {
            files.insert(source.folder.join(generated.name.as_str()), Arc::clone(&generated.parsed));
        }
        Some(Arc::new(Module::new(source.folder.clone(), files.into_values().collect())))
    }

    fn from_run(run: &Run) -> Self {
        let (config, _) = config::load(run, &run.config_in(run.unit));
        let source = config.source.map(|(value, location)| (UnitSource::of(run, &value), location));
        let mut working_folders = vec![run.unit];
        if let Some((UnitSource::Local(folder), _)) = &source {
            working_folders.push(folder);
        }

        let mut inputs = config.inputs;
        let var_files = arguments::apply(run, &config.extra_arguments, &working_folders, &mut inputs);
        let generated = generate::files(run, config.generate.values(), &working_folders, &mut inputs);
        let backend = merge_backends(generate::backend(&generated), config.remote_state.as_ref(), run);
        let problems = run.problems();
        let mut log = run.log.take();
        let mut folders: BTreeSet<_> = log.dependencies.iter().map(|dependency| dependency.folder.clone()).collect();
        log.dependencies.extend(config.ordering.into_iter().filter(|listed| folders.insert(listed.folder.clone())));
        Self {
            folder: run.unit.clone(),
            source,
            backend,
            var_files,
            dependencies: log.dependencies,
            problems,
            reads: log.reads.into_iter().collect(),
            is_complete: !run.is_incomplete.get() && !generated.iter().any(Generated::is_override),
            is_skipped: config.is_skipped || config.is_excluded == Some(true),
            is_template: run.is_template.get(),
            inputs: inputs.passed(run.unit),
            generated,
            environment_variables: run.environment_variables.clone(),
            texts: log.files.into_values().map(|parsed| Arc::clone(parsed.file.text())).collect(),
        }
    }
}

type Backend = (Name, Value, Location);

/// Unless it generates its own file, `remote_state` is passed to `init`, where it completes a generated backend block.
fn merge_backends(generated: Option<Backend>, remote_state: Option<&(Value, Location)>, run: &Run) -> Option<Backend> {
    let Some((remote_state, location)) = remote_state else { return generated };
    let Some(kind) = remote_state.get("backend").and_then(|kind| kind.to_text()) else {
        run.is_incomplete.set(true);
        return generated;
    };
    let mut config = remote_state.get("config").filter(|config| !config.is_null()).unwrap_or_else(|| Value::object([]));
    if let Some((_, partial, _)) = generated.filter(|(other, ..)| *other == kind && config.len().is_some()) {
        config = Value::object(partial.entries().chain(config.entries()).collect::<BTreeMap<_, _>>());
    }
    Some((kind, config, location.clone()))
}
