//! Finds var-files and backend files, and the roots that each one serves.

use std::collections::BTreeMap;
use std::sync::Arc;

use infralint_module::{Modules, Parsed};
use infralint_scan::{Entry, RepoPath, Snapshot};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::folders::{self, Candidate};
use crate::{backend, names, places, siblings, words};

/// Words that mark a file as a layer for every root or environment.
const COMMON: [&str; 8] = ["common", "shared", "global", "globals", "default", "defaults", "base", "all"];

/// Words that say what sort of file this is, and nothing about whom it serves.
const FILLER: &str = "auto azurerm backend backends cfg conf config configs configuration env environment environments \
    envs gcs hcl input inputs json main parameters params remote s3 secret secrets settings state terraform tf tfbackend \
    tfconfig tfstate tfvars tofu value values var variable variables vars workspace workspaces";

/// A var-file or backend file that Terraform does not load by itself.
#[derive(Debug)]
pub(crate) struct InputFile {
    pub(crate) parsed: Arc<Parsed>,
    pub(crate) is_backend: bool,
    /// The way to it from the nearest folder above it that has roots in or below it.
    pub(crate) way: String,
}

/// A file that serves a root.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Served {
    pub(crate) file: Arc<InputFile>,
    pub(crate) tie: Tie,
}

/// Why a file is taken to serve a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tie {
    /// It lies in the root's folder or below.
    Inside,
    /// Its path names the root.
    Named,
    /// It lies nearby and sets what the root needs.
    Fits,
    /// It lies nearby, and is only a layer under files with a closer tie.
    Beneath,
}

/// The var-files that Terraform loads from a folder unasked, lowest precedence first.
pub(crate) fn automatic(snapshot: &Snapshot, folder: &RepoPath) -> Vec<RepoPath> {
    let mut files: Vec<RepoPath> = snapshot.files_in(folder).filter(|path| is_automatic(path)).cloned().collect();
    // A link to a file that each user writes for themselves leads nowhere.
    files.retain(|path| snapshot.entry(path) == Entry::File);
    sort_automatic(&mut files);
    files
}

pub(crate) fn sort_automatic(files: &mut [RepoPath]) {
    files.sort_by_cached_key(|path| (path.file_name().contains(".auto."), path.file_name().to_owned()));
}

/// The files that serve each of `hosts`, the sorted folders that are or may be roots. `others` are the remaining
/// folders that Terraform or Terragrunt reads: what lies in them serves no root.
pub(crate) fn assign(
    modules: &Modules,
    hosts: &[&Candidate],
    others: &FxHashSet<RepoPath>,
) -> FxHashMap<RepoPath, Vec<Served>> {
    let has_hosts = |folder: &RepoPath| places::under(hosts, folder, |host| host.folder()).next().is_some();
    let is_host = |folder: &RepoPath| hosts.binary_search_by(|host| host.folder().cmp(folder)).is_ok();
    let read = |path: &RepoPath| {
        let home = places::ancestry(&path.parent()?).find(|folder| others.contains(folder) || has_hosts(folder))?;
        let way = path.relative_to(&home);
        let is_loaded_anyway = is_automatic(path) && !way.contains('/') && is_host(&home);
        if is_loaded_anyway || is_illustration(&way) || !has_hosts(&home) {
            return None;
        }
        Some((home, Arc::new(InputFile::read(modules, path, way)?)))
    };
    let files: Vec<_> =
        modules.snapshot().files().par_iter().filter(|path| may_be_input(path)).filter_map(read).collect();
    let mut pools: BTreeMap<RepoPath, Vec<Arc<InputFile>>> = BTreeMap::new();
    for (home, file) in files {
        pools.entry(home).or_default().push(file);
    }
    let shares: Vec<_> = pools.par_iter().flat_map_iter(|(home, files)| share(home, files, hosts)).collect();
    let mut served: FxHashMap<RepoPath, Vec<Served>> = FxHashMap::default();
    for (root, file) in shares {
        served.entry(root.clone()).or_default().push(file);
    }
    served
}

pub(crate) fn is_filler(word: &str) -> bool {
    COMMON.contains(&word) || FILLER.split(' ').any(|filler| filler == word)
}

pub(crate) fn is_automatic(path: &RepoPath) -> bool {
    let name = path.file_name();
    let name = name.strip_suffix(".json").unwrap_or(name);
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

impl PartialEq for InputFile {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.parsed, &other.parsed) && self.way == other.way
    }
}

impl InputFile {
    pub(crate) fn path(&self) -> &RepoPath {
        self.parsed.file.path()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.parsed.body.attributes.iter().map(|attribute| &*attribute.name)
    }

    /// `backend.tfvars` is a backend file by its keys, since `backend` is also a common name for a service.
    fn read(modules: &Modules, path: &RepoPath, way: String) -> Option<Self> {
        let mut file = Self { parsed: modules.parse(path), is_backend: false, way };
        let settings = file.keys().filter(|key| backend::is_setting(key)).count();
        let others = file.keys().count() - settings;
        let is_named_so = words::has_any(&file.way, &["backend", "backends", "tfstate", "state"]);
        let holds_settings =
            settings > others || others == 0 && is_var_file(path) || backend::names_state(&file.parsed) && others == 0;
        file.is_backend = path.as_str().ends_with(".tfbackend")
            || is_named_so && holds_settings
            || !is_var_file(path) && settings > 0 && others == 0 && backend::names_state(&file.parsed);
        (file.is_backend || is_var_file(path)).then_some(file)
    }

    fn is_common(&self) -> bool {
        words::has_any(self.path().file_name(), &COMMON)
    }

    fn names_nothing_but_environment(&self) -> bool {
        let below_first_folder = self.way.split_once('/').map_or(&*self.way, |(_, rest)| rest);
        words::split(below_first_folder)
            .iter()
            .all(|word| is_filler(&word.text) || names::meaning(&word.text).is_some())
    }

    /// The names that its folders and its stem could give a root, the deepest first.
    fn root_names(&self) -> impl Iterator<Item = String> {
        let spellings = |name: &str| [root_name(name.split('.').next().unwrap_or(name), false), root_name(name, true)];
        self.way.rsplit('/').flat_map(spellings).filter(|name| !name.is_empty() && !COMMON.contains(&name.as_str()))
    }
}

/// Deals the files of one home among the roots in and below it.
fn share<'a>(home: &RepoPath, files: &[Arc<InputFile>], hosts: &[&'a Candidate]) -> Vec<(&'a RepoPath, Served)> {
    let (owner, below): (Vec<&Candidate>, Vec<&Candidate>) = places::under(hosts, home, |host| host.folder())
        .filter(|host| !host.place.is_example)
        .partition(|host| host.folder() == home);
    let mut by_name: FxHashMap<String, Namesakes> = FxHashMap::default();
    for host in &below {
        let way = host.folder().relative_to(home);
        let mut names: Vec<String> = way.rsplit('/').map(|name| root_name(name, false)).collect();
        names.retain(|name| !name.is_empty() && name != "terraform");
        if let Some(name) = names.into_iter().next() {
            by_name.entry(name).or_default().add(host);
        }
    }
    let mut shares = Vec::new();
    let mut give = |host: &'a Candidate, file: &Arc<InputFile>, tie| {
        shares.push((host.folder(), Served { file: Arc::clone(file), tie }));
    };
    let mut unnamed = Vec::new();
    for file in files {
        let namesakes =
            file.root_names().find_map(|name| by_name.get(&name).filter(|_| !(file.is_backend && is_filler(&name))));
        match namesakes {
            Some(namesakes) => namesakes.closest(file).into_iter().for_each(|host| give(host, file, Tie::Named)),
            None => unnamed.push(file),
        }
    }
    let is_per_root = unnamed.len() < files.len();
    for (host, file) in owner.iter().flat_map(|host| unnamed.iter().map(move |file| (host, file))) {
        give(host, file, Tie::Inside);
    }
    // In a folder of files named after roots, any other name is that of a root which is gone.
    unnamed.retain(|file| !is_per_root || file.is_common() || file.names_nothing_but_environment());
    let mut batches: BTreeMap<(&str, bool), Vec<&Arc<InputFile>>> = BTreeMap::new();
    for file in unnamed {
        batches
            .entry((file.way.split_once('/').map_or("", |(first, _)| first), file.is_backend))
            .or_default()
            .push(file);
    }
    for ((_, is_backend), batch) in batches {
        let keys: FxHashSet<&str> = batch.iter().flat_map(|file| file.keys()).collect();
        for host in below.iter().filter(|host| !host.place.is_shared()) {
            let fits = if is_backend { host.module.backend.is_some() } else { fits(host, &keys, !owner.is_empty()) };
            let is_relevant = !is_backend && host.module.variables.keys().any(|name| keys.contains(&**name));
            for file in &batch {
                if fits && !(is_per_root && file.is_common()) {
                    give(host, file, Tie::Fits);
                } else if fits || is_relevant {
                    give(host, file, Tie::Beneath);
                }
            }
        }
    }
    shares
}

/// The roots that have one name.
#[derive(Default)]
struct Namesakes<'a> {
    all: Vec<&'a Candidate>,
    /// By each name in their paths.
    by_step: FxHashMap<&'a str, Vec<&'a Candidate>>,
}

impl<'a> Namesakes<'a> {
    fn add(&mut self, host: &'a Candidate) {
        self.all.push(host);
        let steps: FxHashSet<&str> = host.folder().segments().collect();
        steps.into_iter().for_each(|step| self.by_step.entry(step).or_default().push(host));
    }

    /// Of those whose paths share the rarest name with the file's, the ones that have the most in common with it.
    fn closest(&self, file: &InputFile) -> Vec<&'a Candidate> {
        let steps: Vec<&str> = file.way.split('/').collect();
        let sharing = steps.iter().filter_map(|step| self.by_step.get(step));
        let hosts = sharing.min_by_key(|hosts| hosts.len()).unwrap_or(&self.all);
        let overlap = |host: &Candidate| host.folder().segments().filter(|name| steps.contains(name)).count();
        let most = hosts.iter().map(|host| overlap(host)).max();
        hosts.iter().copied().filter(|host| Some(overlap(host)) == most).collect()
    }
}

/// Whether files with these keys set most of what a root requires or, unless another root owns them, set little else.
fn fits(host: &Candidate, keys: &FxHashSet<&str>, have_owner: bool) -> bool {
    let (given, missing): (Vec<&str>, Vec<&str>) =
        folders::required_variables(&host.module).partition(|name| keys.contains(name));
    let declared = host.module.variables.keys().filter(|name| keys.contains(&***name)).count();
    !given.is_empty() && given.len() >= missing.len() || !have_owner && declared * 2 > keys.len()
}

/// A folder's or file's name without its environment and, if asked, without filler.
fn root_name(name: &str, drops_filler: bool) -> String {
    let is_kept = |word: &String| !(names::is_plain_word(word) || drops_filler && is_filler(word));
    words::split(name).into_iter().map(|word| word.text).filter(is_kept).collect::<Vec<_>>().join("-")
}

pub(crate) fn is_var_file(path: &RepoPath) -> bool {
    path.as_str().ends_with(".tfvars") || path.as_str().ends_with(".tfvars.json")
}

fn may_be_input(path: &RepoPath) -> bool {
    let is_reserved =
        |name: &str| name.starts_with('.') || name.starts_with("terragrunt.") || name.contains(".tftest.");
    match path.extension() {
        Some("tfvars" | "tfbackend" | "backend" | "tfconfig") => true,
        Some("json") => is_var_file(path),
        Some("hcl") => !is_reserved(path.file_name()),
        Some("conf" | "config" | "cfg") => path.as_str().contains("backend"),
        _ => false,
    }
}

fn is_illustration(way: &str) -> bool {
    let (folders, name) = way.rsplit_once('/').unwrap_or(("", way));
    words::has_any(name, &["example", "sample", "template", "tpl", "tmpl", "dist", "fixture", "fixtures"])
        || folders.split('/').any(|folder| siblings::holds_examples(folder) || words::has_any(folder, &["template"]))
}
