//! Reuses an earlier discovery when only the text of some Terraform files has changed, as on an editor's save.

use std::sync::Arc;

use infralint_module::{Modules, is_module_file, is_var_file};
use infralint_scan::RepoPath;
use infralint_terragrunt::{Site, Unit};
use infralint_workflow::{Run, Workflows};
use rustc_hash::FxHashSet;

use crate::decide::deployments::Root;
use crate::evidence::calls;
use crate::evidence::places::Marks;
use crate::evidence::survey::{self, Survey};
use crate::layout::Layout;
use crate::memory::Conclusion;
use crate::settings::Settings;

/// A discovery of the same list of files. Each method gives one of its results, unless an edit may have changed that.
pub(crate) struct Earlier<'a> {
    modules: &'a Modules,
    layout: &'a Layout,
    /// Sorted.
    edited: &'a [RepoPath],
    edited_folders: FxHashSet<RepoPath>,
}

impl<'a> Earlier<'a> {
    /// `None` if files came or went, or if anything changed that is not Terraform's or Terragrunt's.
    pub(crate) fn new(now: &'a Modules, settings: &Settings, modules: &'a Modules, layout: &'a Layout) -> Option<Self> {
        let (files, edited) = (now.snapshot().files(), now.changed());
        let is_code = |path: &RepoPath| is_module_file(path) || is_var_file(path) || is_hcl(path);
        let is_reusable = edited.iter().all(|path| is_code(path) && files.binary_search(path).is_ok())
            && files == modules.snapshot().files()
            && settings.agrees_with(&layout.memory.settings);
        is_reusable.then(|| Self {
            modules,
            layout,
            edited,
            edited_folders: edited.iter().filter_map(RepoPath::parent).collect(),
        })
    }

    pub(crate) fn commands(&self) -> (Arc<Workflows>, Vec<Run>) {
        (Arc::clone(&self.layout.workflows), self.layout.scripts.clone())
    }

    /// Every unit, if none of them can have changed.
    pub(crate) fn units(&self) -> Option<Vec<Arc<Unit>>> {
        let units = self.layout.memory.units.iter().map(|unit| self.unit(unit.site()));
        (!self.edited.iter().any(is_hcl)).then(|| units.collect())?
    }

    pub(crate) fn unit(&self, site: &Site) -> Option<Arc<Unit>> {
        let units = &self.layout.memory.units;
        let unit = &units[units.binary_search_by(|unit| unit.folder.cmp(&site.folder)).ok()?];
        let is_read = |path: &RepoPath| unit.reads.iter().any(|read| path.starts_with(read));
        let is_edited = self.edited_folders.contains(&unit.own_folder) || self.edited.iter().any(is_read);
        (!is_edited && unit.site() == site).then(|| Arc::clone(unit))
    }

    pub(crate) fn marks(&self, survey: &Survey) -> Option<Arc<Marks>> {
        let memory = &self.layout.memory;
        let says_the_same =
            |folder| survey::testimony(survey.modules, folder) == survey::testimony(self.modules, folder);
        let has_same_units = survey.units.iter().map(Arc::as_ptr).eq(memory.units.iter().map(Arc::as_ptr));
        (has_same_units && self.edited_folders.iter().all(says_the_same)).then(|| Arc::clone(&memory.marks))
    }

    pub(crate) fn reads_workspace(&self, folder: &RepoPath) -> Option<bool> {
        (!self.edited_folders.contains(folder)).then(|| self.layout.memory.workspace_readers.contains(folder))
    }

    pub(crate) fn conclusion(&self, root: &Root) -> Option<Arc<Conclusion>> {
        let candidate = root.candidate;
        let known = self.layout.memory.conclusions.get(candidate.folder())?;
        let mut inputs = known.deployments.iter().flat_map(|one| one.var_files.iter().chain(&one.backend_files));
        let is_edited = self.edited_folders.contains(candidate.folder())
            || inputs.any(|path| self.edited.binary_search(path).is_ok())
            || root.reads_workspace
                && calls::called_by(&candidate.module).any(|called| self.edited_folders.contains(&called));
        (!is_edited && known.rests_on(root)).then(|| Arc::clone(known))
    }
}

fn is_hcl(path: &RepoPath) -> bool {
    path.as_str().ends_with(".hcl")
}
