//! Which folders hold modules, what calls each, and which are roots.

use std::sync::{Arc, LazyLock};

use infralint_module::{Module, Modules, Section, Source, is_module_file};
use infralint_scan::RepoPath;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::Settings;
use crate::places::Place;

static LOCAL_SOURCE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bsource"?\s*[=:]\s*"(\.\.?/[^"\r\n]*)"#));
static BACKEND: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^\s*(backend\s+"|cloud\s*\{)"#));

/// A module folder, while it is being decided whether it is a root.
pub(crate) struct Candidate {
    pub(crate) module: Arc<Module>,
    pub(crate) place: Place,
    pub(crate) callers: Vec<RepoPath>,
    /// Whether anything but an example or a test calls it.
    pub(crate) has_real_caller: bool,
    pub(crate) has_legacy_caller: bool,
    /// Whether Terragrunt runs here.
    pub(crate) is_unit: bool,
    /// Whether it has a Terragrunt file that units only include, so that its own files are there to be copied.
    pub(crate) is_included: bool,
    /// Whether the folder above it holds a module too.
    pub(crate) is_nested: bool,
    pub(crate) is_root: bool,
}

/// Every module of the project, sorted by folder.
pub(crate) fn load(modules: &Modules) -> Vec<Arc<Module>> {
    let files = modules.snapshot().files().par_iter();
    let mut folders: Vec<RepoPath> = files.filter(|path| is_module_file(path)).filter_map(RepoPath::parent).collect();
    folders.dedup();
    folders.sort_unstable();
    folders.dedup();
    folders.par_iter().with_max_len(1).map(|folder| modules.load(folder)).collect()
}

/// The callers of each folder, sorted, from pairs of a caller and what it calls.
pub(crate) fn callers(calls: impl Iterator<Item = (RepoPath, RepoPath)>) -> FxHashMap<RepoPath, Vec<RepoPath>> {
    let mut callers: FxHashMap<RepoPath, Vec<RepoPath>> = FxHashMap::default();
    for (caller, called) in calls.filter(|(caller, called)| caller != called) {
        callers.entry(called).or_default().push(caller);
    }
    for list in callers.values_mut() {
        list.sort_unstable();
        list.dedup();
    }
    callers
}

/// The folders that a module calls. A file that does not parse is searched as text, so that a typo in a caller does not
/// turn its modules into roots.
pub(crate) fn called_by(module: &Module) -> impl Iterator<Item = RepoPath> {
    let parsed = module.calls.values().filter_map(|call| match &call.source {
        Source::Local(folder) => Some(folder.clone()),
        Source::Remote { .. } | Source::Unknown => None,
    });
    parsed.chain(broken_texts(module).flat_map(|text| sources_in(text, &module.folder)))
}

/// The local sources that a text which does not parse seems to name.
pub(crate) fn sources_in<'a>(text: &'a str, folder: &'a RepoPath) -> impl Iterator<Item = RepoPath> + 'a {
    LOCAL_SOURCE.captures_iter(text).map(|found| folder.join(&found[1]))
}

/// The variables that have no default.
pub(crate) fn required_variables(module: &Module) -> impl Iterator<Item = &str> {
    module.variables.iter().filter(|(_, block)| block.argument("default").is_none()).map(|(name, _)| &**name)
}

impl Candidate {
    pub(crate) fn folder(&self) -> &RepoPath {
        &self.module.folder
    }

    /// Whether it is a root by its own blocks and place. `is_alone` means that the project has no other module.
    pub(crate) fn is_evident_root(&self, settings: &Settings, is_alone: bool) -> bool {
        let (folder, module) = (self.folder(), &*self.module);
        if self.is_unit || settings.deployments.iter().any(|declared| declared.root == *folder) {
            return true;
        }
        if !self.callers.is_empty() {
            return self.is_root_though_called(settings);
        }
        if self.is_included {
            return false;
        }
        if self.place.is_in_library {
            // Terragrunt fills in an empty block, so modules written for it have one.
            return module.backend.as_ref().is_some_and(|block| !is_empty(block));
        }
        if self.has_backend() || settings.legacy.contains(folder) {
            return true;
        }
        if self.has_provider() {
            // Providers with nothing to apply are there to be linked or copied into roots.
            return self.may_be_root() || is_alone || self.place.is_example || self.place.environment().is_some();
        }
        if folder.file_name().starts_with('.') && folder.parent().is_some_and(|parent| !parent.is_top()) {
            return false;
        }
        // Without its neighbour's variables it cannot be planned, so it is a part that was left beside a root.
        if self.is_nested && module.is_complete() && self.lacks_variables() {
            return false;
        }
        let needs_inputs = required_variables(module).next().is_some();
        if is_alone && folder.is_top() {
            return !needs_inputs || module.outputs.is_empty();
        }
        self.place.environment().is_some() && (self.does_something() || !module.is_complete())
            || self.does_something() && module.is_complete() && !needs_inputs && !self.lacks_variables()
            || self.place.is_example && !module.calls.is_empty()
    }

    /// Whether a var-file or a workflow would be enough to make it a root.
    pub(crate) fn may_be_root(&self) -> bool {
        self.callers.is_empty()
            && !self.is_included
            && !self.place.is_in_library
            && (self.does_something() || !self.module.is_complete())
    }

    fn is_root_though_called(&self, settings: &Settings) -> bool {
        if self.place.is_in_library {
            return false;
        }
        let is_left_behind = settings.is_legacy(self.folder()) && !self.has_legacy_caller;
        settings.legacy.contains(self.folder())
            || is_left_behind && self.has_provider()
            || self.has_backend() && (is_left_behind || !self.has_real_caller || self.place.label.is_some())
    }

    fn has_backend(&self) -> bool {
        self.module.backend.is_some() || broken_texts(&self.module).any(|text| BACKEND.is_match(text))
    }

    /// A block with only an alias is how older modules ask their caller for a provider.
    fn has_provider(&self) -> bool {
        let is_request = |block: &Section| block.argument("alias").is_some() && block.arguments().count() == 1;
        self.module.providers.iter().any(|block| !is_request(block))
    }

    fn does_something(&self) -> bool {
        let module = &self.module;
        !(module.resources.is_empty()
            && module.calls.is_empty()
            && module.removed.is_empty()
            && module.outputs.is_empty())
    }

    /// Whether it reads variables and declares none, because a tool adds their declarations.
    fn lacks_variables(&self) -> bool {
        let mut reads_variable = false;
        for parsed in self.module.files.iter().filter(|_| self.module.variables.is_empty()) {
            parsed.body.walk(&mut |expr| {
                reads_variable |= matches!(expr.reference().as_deref(), Some([root, _, ..]) if &***root == "var")
            });
        }
        reads_variable
    }
}

fn is_empty(block: &Section) -> bool {
    block.arguments().next().is_none() && block.sections().next().is_none()
}

fn broken_texts(module: &Module) -> impl Iterator<Item = &str> {
    module.files.iter().filter(|parsed| parsed.problem.is_some()).map(|parsed| &**parsed.file.text())
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
