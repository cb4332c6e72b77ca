//! What all the files behind one unit share, and the record of what was looked at.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::Arc;

use infralint_expr::{Budget, Error, Files, Symbol, Value};
use infralint_gap::{Gap, GapKind};
use infralint_module::{Modules, Parsed, Problem, ProblemKind};
use infralint_scan::{Entry, Location, RepoPath};

use crate::record::Record;
use crate::site::{Site, is_generated};
use crate::stack::{self, CopiedFolder, Copies};
use crate::values::external;
use crate::{Dependency, Target, Variables, config};

/// What reading `values` fails with where no stack gives any.
pub(crate) const NO_VALUES: &str = "`values` is read, but no stack gives any";

/// The names of a folder's configuration, in the order that Terragrunt prefers them.
pub(crate) const CONFIG_NAMES: [&str; 2] = ["terragrunt.hcl.json", "terragrunt.hcl"];

/// How deep calls of `read_terragrunt_config` may nest.
const MAX_READ_DEPTH: usize = 16;

pub(crate) type OutputsOf<'a> = &'a dyn Fn(&Dependency) -> Value;

/// One evaluation of one unit.
pub(crate) struct Run<'a> {
    pub(crate) modules: &'a Modules,
    pub(crate) unit: &'a RepoPath,
    /// The folders that the unit's stack generates, if it has one.
    pub(crate) copies: Option<&'a Copies>,
    pub(crate) variables: &'a Variables,
    pub(crate) outputs_of: Option<OutputsOf<'a>>,
    pub(crate) is_incomplete: Cell<bool>,
    pub(crate) is_template: Cell<bool>,
    /// What each text from `read_tfvars_file` encodes, so that decoding it again loses no origin.
    pub(crate) encoded: RefCell<BTreeMap<Arc<str>, Value>>,
    pub(crate) record: RefCell<Record>,
    pub(crate) dependencies: RefCell<Vec<Dependency>>,
    pub(crate) variables_read: RefCell<BTreeSet<Arc<str>>>,
    /// The files of data that it needs and the project lacks.
    pub(crate) missing_data: RefCell<BTreeSet<RepoPath>>,
    refusals: RefCell<Vec<Error>>,
    pub(crate) budget: Budget,
    /// Each file given to `read_terragrunt_config`: `None` while it is being read.
    configs: RefCell<BTreeMap<RepoPath, Option<Result<Value, Error>>>>,
    depth: Cell<usize>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        modules: &'a Modules,
        site: &'a Site,
        variables: &'a Variables,
        outputs_of: Option<OutputsOf<'a>>,
    ) -> Self {
        Self {
            modules,
            unit: &site.folder,
            copies: site.stack.as_ref().map(|stack| &*stack.copies),
            variables,
            outputs_of,
            is_incomplete: Cell::default(),
            is_template: Cell::default(),
            encoded: RefCell::default(),
            record: RefCell::default(),
            dependencies: RefCell::default(),
            variables_read: RefCell::default(),
            missing_data: RefCell::default(),
            refusals: RefCell::default(),
            budget: Budget::default(),
            configs: RefCell::default(),
            depth: Cell::default(),
        }
    }

    /// What would be at `path` once the unit's stack is generated.
    pub(crate) fn entry(&self, path: &RepoPath) -> Entry {
        self.look_at(&self.original(path));
        self.peek(path)
    }

    /// Like [`Self::entry`], for a file whose text does not matter to the unit.
    pub(crate) fn peek(&self, path: &RepoPath) -> Entry {
        let original = self.original(path);
        let holds_copy = |folder: &RepoPath| {
            let first_below = self.copies.and_then(|all| all.range(folder.join("\0")..).next());
            first_below.is_some_and(|(copy, _)| copy.starts_with(folder))
        };
        match (self.copy_holding(path), original.as_str().split_once(stack::FOLDER)) {
            (Some((_, CopiedFolder { original: None, .. })), _) => Entry::Unknown,
            (_, Some(_)) if holds_copy(path) => Entry::Folder,
            (_, Some((above, _))) if holds_copy(&RepoPath::new(above).join(stack::FOLDER)) => Entry::Missing,
            // Another stack generates it.
            (_, Some(_)) => Entry::Unknown,
            (_, None) => self.modules.snapshot().entry(&original),
        }
    }

    /// The project's file or folder that `path` would be a copy of, or else `path` itself.
    pub(crate) fn original(&self, path: &RepoPath) -> RepoPath {
        let copied = self.copy_holding(path).and_then(|(folder, copy)| {
            Some(copy.original.as_ref()?.join(&path.relative_to(&folder))).filter(|path| !is_generated(path))
        });
        let is_there =
            |copied: &RepoPath| is_generated(path) || self.modules.snapshot().entry(copied) != Entry::Missing;
        copied.filter(is_there).unwrap_or_else(|| path.clone())
    }

    /// What the file functions of a file in `folder` see: the unit's generated folder leads to the one that it copies.
    pub(crate) fn files(&self, folder: RepoPath) -> Files {
        let files = Files::new(self.modules.snapshot().clone(), folder.clone());
        for home in [folder, self.unit.clone()].into_iter().filter(|home| self.original(home) != *home) {
            files.mount(home.clone(), self.original(&home));
        }
        files
    }

    fn copy_holding(&self, path: &RepoPath) -> Option<(RepoPath, &'a CopiedFolder)> {
        let copies = self.copies?;
        path.ancestors().find_map(|folder| copies.get(&folder).map(|copy| (folder, copy)))
    }

    pub(crate) fn look_at(&self, path: &RepoPath) {
        self.record.borrow_mut().reads.insert(path.clone());
    }

    pub(crate) fn parse(&self, path: &RepoPath) -> Arc<Parsed> {
        let path = self.original(path);
        let parsed = self.modules.parse(&path);
        self.look_at(&path);
        let mut record = self.record.borrow_mut();
        record.texts.insert(path, Arc::clone(parsed.file.text()));
        if let Some(problem) = &parsed.problem {
            record.problems.insert(problem.clone());
            self.is_incomplete.set(true);
        }
        parsed
    }

    /// Records something that cannot be worked out.
    pub(crate) fn give_up(&self, at: &Location, reason: impl Into<String>) {
        self.record.borrow_mut().gaps.insert(Gap::at(GapKind::Undecided, at.clone(), reason));
    }

    /// Keeps a setting whose effect is not worked out, so that another revision's can be compared with it.
    pub(crate) fn keep_to_compare(&self, what: impl Into<String>, value: impl Hash, at: &Location) {
        self.record.borrow_mut().unmodelled.add(what, value, at);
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
        let earlier = self.refusals.borrow().len();
        let known = self.dependencies.borrow().len();
        let (_, value) = config::load(self, path);
        // The call may be under `try`, which forgives a dependency that is missing.
        self.dependencies.borrow_mut()[known..].iter_mut().for_each(|dependency| dependency.target = Target::Possible);
        let result = self.refusals.borrow_mut().drain(earlier..).next().map_or(Ok(value), Err);
        self.depth.set(depth);
        self.configs.borrow_mut().insert(path.clone(), Some(result.clone()));
        result
    }

    /// Records `error`, and gives the value that stands in for what failed.
    pub(crate) fn report(&self, error: Error) -> Value {
        if let Some(path) = error.missing_file {
            self.missing_data.borrow_mut().insert(path);
            return external(error.message);
        }
        // Only a stack can have meant to give them.
        if error.message.ends_with(NO_VALUES) && self.copies.is_none() {
            self.is_template.set(true);
        }
        self.refusals.borrow_mut().push(error);
        Value::unknown(Symbol::Failed)
    }

    /// All that has been recorded since the last call. A template is judged only on its syntax, since its paths start
    /// elsewhere.
    pub(crate) fn take_record(&self) -> Record {
        let mut record = self.record.take();
        for error in self.refusals.take().into_iter().filter(|_| !self.is_template.get()) {
            let kind = if error.is_limit { ProblemKind::Limit } else { ProblemKind::Invalid };
            record.problems.insert(Problem { location: error.location, kind, message: error.message });
        }
        record
    }
}
