//! What all the files behind one unit share, and the record of what was looked at.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use infralint_expr::{Budget, Error, Symbol, Value};
use infralint_module::{Modules, Parsed, Problem, ProblemKind};
use infralint_scan::{Entry, Location, RepoPath};

use crate::values::external;
use crate::{Dependency, config};

/// The names of a folder's configuration, in the order that Terragrunt prefers them.
pub(crate) const CONFIG_NAMES: [&str; 2] = ["terragrunt.hcl.json", "terragrunt.hcl"];

/// How deep calls of `read_terragrunt_config` may nest.
const MAX_READ_DEPTH: usize = 16;

pub(crate) type OutputsOf<'a> = &'a dyn Fn(&Dependency) -> Value;

/// One evaluation of one unit.
pub(crate) struct Run<'a> {
    pub(crate) modules: &'a Modules,
    pub(crate) unit: &'a RepoPath,
    pub(crate) environment_variables: &'a BTreeMap<String, String>,
    pub(crate) outputs_of: Option<OutputsOf<'a>>,
    pub(crate) is_incomplete: Cell<bool>,
    pub(crate) is_template: Cell<bool>,
    /// What each text from `read_tfvars_file` encodes, so that decoding it again loses no origin.
    pub(crate) encoded: RefCell<BTreeMap<Arc<str>, Value>>,
    pub(crate) log: RefCell<Log>,
    pub(crate) budget: Budget,
    /// Each file given to `read_terragrunt_config`: `None` while it is being read.
    configs: RefCell<BTreeMap<RepoPath, Option<Result<Value, Error>>>>,
    depth: Cell<usize>,
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) reads: BTreeSet<RepoPath>,
    pub(crate) files: BTreeMap<RepoPath, Arc<Parsed>>,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) syntax_problems: Vec<Problem>,
    refusals: Vec<Error>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        modules: &'a Modules,
        unit: &'a RepoPath,
        environment_variables: &'a BTreeMap<String, String>,
        outputs_of: Option<OutputsOf<'a>>,
    ) -> Self {
        Self {
            modules,
            unit,
            environment_variables,
            outputs_of,
            is_incomplete: Cell::default(),
            is_template: Cell::default(),
            encoded: RefCell::default(),
            log: RefCell::default(),
            budget: Budget::default(),
            configs: RefCell::default(),
            depth: Cell::default(),
        }
    }

    pub(crate) fn entry(&self, path: &RepoPath) -> Entry {
        self.log.borrow_mut().reads.insert(path.clone());
        self.modules.snapshot().entry(path)
    }

    pub(crate) fn parse(&self, path: &RepoPath) -> Arc<Parsed> {
        let parsed = self.modules.parse(path);
        let mut log = self.log.borrow_mut();
        log.reads.insert(path.clone());
        log.files.insert(path.clone(), Arc::clone(&parsed));
        if let Some(problem) = &parsed.problem {
            log.syntax_problems.push(problem.clone());
            self.is_incomplete.set(true);
        }
        parsed
    }

    /// The configuration file of `folder`, which need not exist.
    pub(crate) fn config_in(&self, folder: &RepoPath) -> RepoPath {
        let [json, native] = CONFIG_NAMES.map(|name| folder.join(name));
        if self.entry(&json) == Entry::File { json } else { native }
    }

    /// Where `path` leads from `folder`, unless it is an absolute path outside the project.
    pub(crate) fn resolve(&self, folder: &RepoPath, path: &str) -> Option<RepoPath> {
        if std::path::Path::new(path).has_root() {
            return self.modules.snapshot().relative(path);
        }
        Some(folder.join(path))
    }

    pub(crate) fn absolute(&self, path: &RepoPath) -> Value {
        self.modules.snapshot().absolute(path).into()
    }

    /// The relative path between two folders, either of which may lie above the project's top.
    pub(crate) fn way(&self, from: &RepoPath, to: &RepoPath) -> Value {
        let [from, to] = [from, to].map(|folder| RepoPath::new(&self.modules.snapshot().absolute(folder)));
        to.relative_to(&from).into()
    }

    /// Each folder above `folder`, nearest first, as far as the repository's root.
    pub(crate) fn folders_above(&self, folder: &RepoPath) -> impl Iterator<Item = RepoPath> + use<'a> {
        let snapshot = self.modules.snapshot();
        let up = move |below: &RepoPath| {
            snapshot.relative(&snapshot.absolute(&below.join(".."))).filter(|above| above != below)
        };
        std::iter::successors(up(folder), up)
    }

    pub(crate) fn repository(&self) -> RepoPath {
        self.folders_above(&RepoPath::top()).last().unwrap_or_else(RepoPath::top)
    }

    /// What `read_terragrunt_config` gives for a file that exists. A fault in it fails the call, which `try` may catch.
    pub(crate) fn read_config(&self, path: &RepoPath, at: &Location) -> Result<Value, Error> {
        match self.configs.borrow().get(path) {
            Some(Some(result)) => return result.clone(),
            Some(None) => {
                return Err(Error::new(at.clone(), format!("`{path}` reads itself, directly or through other files")));
            }
            None => {}
        }
        let depth = self.depth.get();
        if depth == MAX_READ_DEPTH {
            let message = format!("read_terragrunt_config nests more than {MAX_READ_DEPTH} files deep");
            return Err(Error::limit(at.clone(), message));
        }
        self.configs.borrow_mut().insert(path.clone(), None);
        self.depth.set(depth + 1);
        let earlier = self.log.borrow().refusals.len();
        let (_, value) = config::load(self, path);
        let result = self.log.borrow_mut().refusals.drain(earlier..).next().map_or(Ok(value), Err);
        self.depth.set(depth);
        self.configs.borrow_mut().insert(path.clone(), Some(result.clone()));
        result
    }

    /// Records `error`, and gives the value that stands in for what failed.
    pub(crate) fn report(&self, error: Error) -> Value {
        if error.is_missing_file {
            return external(error.message);
        }
        self.log.borrow_mut().refusals.push(error);
        Value::unknown(Symbol::Failed)
    }

    /// Each problem once, in order. A template is judged only on its syntax, since its paths start elsewhere.
    pub(crate) fn problems(&self) -> Vec<Problem> {
        let log = self.log.borrow();
        let refusals = log.refusals.iter().filter(|_| !self.is_template.get()).map(|error| {
            let kind = if error.is_limit { ProblemKind::Limit } else { ProblemKind::Invalid };
            Problem { location: error.location.clone(), kind, message: error.message.clone() }
        });
        let mut problems: Vec<_> = refusals.chain(log.syntax_problems.iter().cloned()).collect();
        problems.sort();
        problems.dedup();
        problems
    }
}
