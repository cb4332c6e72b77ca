//! What the readers share while they play one file's jobs through.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use infralint_gap::Unmodelled;
use infralint_scan::{Entry, Location, Range, ReadError, RepoPath, Snapshot, SourceFile};

use crate::disk::Disk;
use crate::shell::Memory;
use crate::yaml::{self, Node};
use crate::{Job, Problem, Run, Tool, Workflows};

/// How much work one file may cause, with all that it calls. The unit is about one byte of script.
const MAX_WORK: usize = 16 << 20;

/// How deep workflows, actions, includes, scripts and functions may call each other.
const MAX_CALL_DEPTH: usize = 12;

type Documents = Result<Vec<Node>, Option<Problem>>;

/// Results that are worked out once, by whichever thread needs one first.
type Shared<K, V> = Mutex<HashMap<K, Arc<OnceLock<V>>>>;

/// What a call found, and the work that it took.
type Played = (Workflows, usize);

/// The repository as CI sees it.
pub(crate) struct Project<'a> {
    pub(crate) snapshot: &'a Snapshot,
    /// The folder that CI checks out.
    root: RepoPath,
    documents: Shared<RepoPath, Documents>,
    /// What each call has come to, by its file, its depth and all else that decides it.
    calls: Shared<(RepoPath, usize, String), Played>,
    /// The file names of the GitHub workflows that another one calls.
    pub(crate) called_workflows: OnceLock<HashSet<String>>,
}

impl<'a> Project<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot, root: RepoPath) -> Self {
        Self {
            snapshot,
            root,
            documents: Shared::default(),
            calls: Shared::default(),
            called_workflows: OnceLock::new(),
        }
    }

    /// The project's name for a path from the checkout's root.
    pub(crate) fn path(&self, from_root: &str) -> RepoPath {
        let path = self.root.join(from_root);
        if self.root.is_top() { path } else { self.snapshot.relative(&self.snapshot.absolute(&path)).unwrap_or(path) }
    }

    /// The reverse of [`Self::path`].
    pub(crate) fn path_from_root(&self, path: &RepoPath) -> String {
        let absolute = |path| RepoPath::new(&self.snapshot.absolute(path));
        absolute(path).relative_to(&absolute(&self.root))
    }

    fn documents(&self, path: &RepoPath) -> Documents {
        let parse = || match self.snapshot.read(path) {
            Ok(file) => yaml::parse(&file).map_err(Some),
            Err(ReadError::Missing | ReadError::Unavailable) => Err(None),
            Err(error) => Err(Some(Problem {
                location: start_of(path),
                message: format!("this file cannot be read: {error}"),
                is_limit: error == ReadError::TooLarge,
            })),
        };
        once(&self.documents, path.clone(), parse)
    }
}

pub(crate) struct Runner<'a> {
    pub(crate) project: &'a Project<'a>,
    pub(crate) job: Option<Job>,
    pub(crate) disk: Disk<'a>,
    pub(crate) shell: Memory,
    pub(crate) found: Workflows,
    path: &'a RepoPath,
    work: usize,
    depth: usize,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(project: &'a Project<'a>, path: &'a RepoPath) -> Self {
        let (disk, shell) = (Disk::new(project), Memory::default());
        Self { project, job: None, disk, shell, found: Workflows::default(), path, work: 0, depth: 0 }
    }

    /// Moves on to a job, on a fresh machine.
    pub(crate) fn start(&mut self, job: Job) {
        (self.job, self.disk, self.shell) = (Some(job), Disk::new(self.project), Memory::default());
    }

    pub(crate) fn finish(mut self) -> Workflows {
        if self.work > MAX_WORK {
            let message = format!("its jobs expand past the limit of {} MiB of commands", MAX_WORK >> 20);
            self.exceed(&start_of(self.path), message);
        }
        let mut seen = HashSet::new();
        let runs = self.found.runs.iter().filter(|run| seen.insert(*run)).cloned().collect();
        Workflows { runs, ..self.found }
    }

    /// Notes that the job puts a checkout or a copy at `path`.
    pub(crate) fn place(&mut self, path: &str) {
        self.found.placed.extend(self.disk.in_project(path).filter(|_| self.disk.entry(path) == Entry::Missing));
    }

    /// The documents of a YAML file. If it exists but cannot be read, that is recorded as a problem.
    pub(crate) fn documents(&mut self, path: &RepoPath) -> Option<Vec<Node>> {
        self.project.documents(path).map_err(|problem| self.found.problems.extend(problem)).ok()
    }

    /// The only document of a YAML file.
    pub(crate) fn document(&mut self, path: &RepoPath) -> Option<Node> {
        self.documents(path)?.into_iter().next()
    }

    /// Whether there is room left for this much work.
    pub(crate) fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= MAX_WORK
    }

    /// Goes into something that is called at `location`, unless calls nest too deeply.
    pub(crate) fn call<T>(&mut self, location: &Location, inside: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_CALL_DEPTH {
            self.exceed(location, format!("calls nest deeper than the limit of {MAX_CALL_DEPTH}"));
            return None;
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        Some(result)
    }

    /// Plays the jobs of the file at `path` on behalf of the current job. `key` must hold all that they depend on.
    pub(crate) fn play_once(&mut self, path: &RepoPath, key: String, play: impl FnOnce(&mut Runner<'_>)) {
        let (mut found, work) = once(&self.project.calls, (path.clone(), self.depth, key), || {
            let mut runner = Runner { depth: self.depth, ..Runner::new(self.project, path) };
            play(&mut runner);
            (runner.found, runner.work)
        });
        self.spend(work);
        for run in &mut found.runs {
            let environment = run.job.take().and_then(|job| job.environment);
            run.job = self.job.clone().map(|caller| Job { environment, ..caller });
        }
        self.found.add(found);
    }

    pub(crate) fn exceed(&mut self, location: &Location, message: String) {
        let problem = Problem { location: location.clone(), message, is_limit: true };
        if self.found.problems.last() != Some(&problem) {
            self.found.problems.push(problem);
        }
    }

    /// Records that something at `location` may run `tool`, in a way that cannot be followed.
    pub(crate) fn record_unknown(&mut self, tool: Tool, location: &Location) {
        self.record_unknown_with(tool, location, Unmodelled::default());
    }

    /// Like [`Self::record_unknown`], for something whose arguments are known.
    pub(crate) fn record_unknown_with(&mut self, tool: Tool, location: &Location, unmodelled: Unmodelled) {
        self.found.runs.push(Run {
            tool,
            subcommand: String::new(),
            arguments: Vec::new(),
            location: location.clone(),
            folder: None,
            under: Some(self.project.path(".")),
            folder_location: location.clone(),
            is_recursive: false,
            var_files: Vec::new(),
            backend_configs: Vec::new(),
            variables: Vec::new(),
            environment: Vec::new(),
            has_saved_plan: false,
            unmodelled,
            workspace: None,
            job: self.job.clone(),
        });
    }
}

fn once<K: Eq + Hash, V: Clone>(shared: &Shared<K, V>, key: K, work_out: impl FnOnce() -> V) -> V {
    let slot = Arc::clone(shared.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
    slot.get_or_init(work_out).clone()
}

fn start_of(path: &RepoPath) -> Location {
    SourceFile::new(path.clone(), "").at(Range::default())
}
