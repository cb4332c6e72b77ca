//! Finding the deployments that each command may mean.

use std::sync::Arc;

use infralint_scan::RepoPath;
use infralint_workflow::{BackendConfig, Run, Tool, Workflows};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::commands::{Commands, Reach, sets_inputs};
use crate::deployment::{Confidence, Deployment};
use crate::evidence::runs;
use crate::names::{self, Vocabulary};

/// The subcommands that change, or decide, what a state holds. The empty one is any.
const EFFECTIVE: [&str; 11] =
    ["", "apply", "destroy", "import", "init", "plan", "state mv", "state push", "state rm", "taint", "untaint"];

/// A project's commands, by the folder that they run in or below.
#[derive(Default)]
pub(crate) struct CommandIndex(FxHashMap<RepoPath, Vec<Arc<Run>>>);

impl CommandIndex {
    /// `folders` are those of the project's modules and units.
    pub(crate) fn new(workflows: &Workflows, scripts: &[Run], folders: &[RepoPath]) -> Self {
        let mut index = Self::default();
        let in_jobs = workflows.runs.iter().filter(|run| EFFECTIVE.contains(&&*run.subcommand));
        let followed: FxHashSet<_> = workflows.runs.iter().map(|run| &run.location).collect();
        let is_of_use =
            |run: &&Run| sets_inputs(run) && run.input_names().next().is_some() && !followed.contains(&run.location);
        for run in in_jobs.chain(scripts.iter().filter(is_of_use)) {
            if let Some(home) = home_of(run, folders) {
                index.0.entry(home).or_default().push(Arc::new(run.clone()));
            }
        }
        index
    }

    /// The commands that may run in `root`, which is a unit or not. A job's are taken to be for any of its deployments.
    pub(crate) fn in_root(&self, root: &RepoPath, is_unit: bool) -> Commands {
        let runs = root.ancestors().filter_map(|folder| self.0.get(&folder)).flatten();
        let runs = runs.filter(|run| (run.tool == Tool::Terragrunt) == is_unit || run.subcommand.is_empty());
        let reach = |run: &Run| match &run.folder {
            Some(folder) if folder != root && !run.is_recursive => None,
            _ if run.job.is_none() => Some(Reach::Script),
            Some(_) => Some(Reach::SameRoot),
            None => Some(Reach::AnyRoot),
        };
        Commands(runs.filter_map(|run| Some((Arc::clone(run), reach(run)?))).collect())
    }

    /// Gives their commands to the deployments of one root, which is no unit.
    pub(crate) fn assign(&self, deployments: &mut [Arc<Deployment>], vocabulary: &Vocabulary) {
        let mut each = vec![Vec::new(); deployments.len()];
        let all: Vec<&Deployment> = deployments.iter().map(|deployment| &**deployment).collect();
        for (run, reach) in self.in_root(&all[0].root, false).0.iter().cloned() {
            let meant = if reach == Reach::SameRoot { meant_by(&run, &all) } else { (0..all.len()).collect() };
            let is_certain =
                reach == Reach::SameRoot && matches!(meant[..], [only] if fits(&run, all[only], vocabulary));
            for index in meant {
                each[index].push((Arc::clone(&run), if is_certain { Reach::Certain } else { reach }));
            }
        }
        // A root's deployments often have the same commands, which may be all those of a large project.
        let mut commands = Commands::default();
        for (deployment, own) in deployments.iter_mut().zip(each).filter(|(_, own)| !own.is_empty()) {
            if *commands.0 != *own {
                commands = Commands(own.into());
            }
            let deployment = Arc::make_mut(deployment);
            if commands.has_own_job() {
                deployment.confidence = deployment.confidence.max(Confidence::Run);
            }
            deployment.commands = commands.clone();
        }
    }
}

impl Commands {
    /// Narrows the commands of a unit's folder to one deployment's. `is_own` says whether a job's command is for it, if
    /// that can be told.
    pub(crate) fn narrowed(&self, is_own: impl Fn(&Run) -> Option<bool>) -> Self {
        let narrow = |(run, reach): &(Arc<Run>, Reach)| match (reach, is_own(run)) {
            (Reach::SameRoot, Some(is_own)) => is_own.then(|| (Arc::clone(run), Reach::Certain)),
            _ => Some((Arc::clone(run), *reach)),
        };
        Self(self.0.iter().filter_map(narrow).collect())
    }

    /// Whether a job plans or applies this deployment and no other of its root.
    pub(crate) fn has_own_job(&self) -> bool {
        self.0.iter().any(|(run, reach)| *reach == Reach::Certain && sets_inputs(run))
    }

    /// The plans and applies of jobs that are known to run in the deployment's root.
    pub(crate) fn deploying(&self) -> impl Iterator<Item = &Run> {
        self.in_root().map(|(run, _)| &**run).filter(|run| sets_inputs(run))
    }
}

/// The positions of those among one root's deployments that a command may mean, going by each thing that it names.
pub fn meant_by(run: &Run, deployments: &[&Deployment]) -> Vec<usize> {
    let var_files = run.var_files.iter().rev().filter_map(|file| file.value.as_ref());
    let backend_files = run.backend_configs.iter().filter_map(|config| match &config.value {
        Some(BackendConfig::File(path)) => Some(path),
        _ => None,
    });
    let workspace = run.workspace.as_ref().and_then(|workspace| workspace.value.as_deref());
    let job = run.job.iter().flat_map(|job| job.environment.iter().flat_map(|it| &it.value).chain([&job.name]));

    let mut chosen: Vec<usize> = (0..deployments.len()).collect();
    let mut narrow = |is_meant: &dyn Fn(&Deployment) -> bool| {
        if chosen.iter().any(|index| is_meant(deployments[*index])) {
            chosen.retain(|index| is_meant(deployments[*index]));
        }
    };
    narrow(&|deployment| deployment.unit.is_some() && deployment.commands.in_root().any(|(own, _)| **own == *run));
    backend_files.for_each(|file| narrow(&|deployment| deployment.backend_files.contains(file)));
    narrow(&|deployment| workspace.is_some() && deployment.workspace.name() == workspace);
    var_files.for_each(|file| narrow(&|deployment| deployment.var_files.contains(file)));
    let own_words = runs::naming_texts(run).filter(|_| run.var_files.iter().all(|file| file.value.is_some()));
    for name in job.map(String::as_str).chain(own_words) {
        narrow(&|deployment| deployment.environment.as_ref().is_some_and(|it| names::same_environment(&it.name, name)));
    }
    chosen
}

/// Whether nothing says that `run` is for a deployment which was not discovered.
fn fits(run: &Run, deployment: &Deployment, vocabulary: &Vocabulary) -> bool {
    let environments = runs::job_environment(run, vocabulary).zip(deployment.environment.as_ref());
    deployment.gets_its_var_files_from(run)
        && environments.is_none_or(|(theirs, ours)| names::same_environment(&theirs.name, &ours.name))
}

/// The folder of the project that `run` is in or below.
fn home_of(run: &Run, folders: &[RepoPath]) -> Option<RepoPath> {
    let under = run.under.as_ref()?;
    let is_anywhere = under.segments().all(|name| name == "..") && (run.folder.is_none() || run.is_recursive);
    match &run.job {
        _ if !is_anywhere => Some(under.clone()),
        Some(_) => Some(RepoPath::top()),
        // A script that does not say where it runs is for the modules that lie nearest to it.
        None => run.location.path().ancestors().find(|above| folders.iter().any(|folder| folder.starts_with(above))),
    }
}
