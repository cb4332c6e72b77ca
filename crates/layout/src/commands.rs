//! The commands of CI and of scripts that may deploy one deployment.

use std::sync::Arc;

use infralint_workflow::Run;

/// The commands that may deploy one deployment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commands(pub(crate) Arc<[(Arc<Run>, Reach)]>);

/// How sure it is that a command is one deployment's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// A job runs it for this deployment and no other of the root.
    Certain,
    /// A job runs it in this root, perhaps for another of its deployments.
    SameRoot,
    /// A job runs it in a folder that is not known.
    AnyRoot,
    /// It is in a script that no job runs, and may be for one occasion.
    Script,
}

impl Commands {
    /// The commands that are known to run in the deployment's root, and whose values are the ones that get applied. A
    /// job's `plan` counts only if it is saved for an `apply`, or if no job applies.
    pub(crate) fn deciding(&self) -> Vec<&(Arc<Run>, Reach)> {
        let (applies, plans): (Vec<_>, Vec<_>) =
            self.in_root().filter(|(run, _)| sets_inputs(run)).partition(|(run, _)| run.applies());
        let (saved, mut deciding): (Vec<_>, Vec<_>) = applies.iter().copied().partition(|(run, _)| run.has_saved_plan);
        let is_planned_elsewhere = saved.iter().any(|(apply, _)| plans.iter().all(|(plan, _)| plan.job != apply.job));
        let is_applied = |plan: &Run| saved.iter().any(|(apply, _)| plan.job == apply.job);
        deciding
            .extend(plans.iter().filter(|(plan, _)| applies.is_empty() || is_planned_elsewhere || is_applied(plan)));
        deciding
    }

    pub(crate) fn in_root(&self) -> impl Iterator<Item = &(Arc<Run>, Reach)> {
        self.0.iter().filter(|(_, reach)| matches!(reach, Reach::Certain | Reach::SameRoot))
    }

    pub(crate) fn is_applied_by_ci(&self) -> bool {
        self.in_root().any(|(run, _)| run.subcommand == "apply")
    }
}

pub(crate) fn sets_inputs(run: &Run) -> bool {
    matches!(run.subcommand.as_str(), "plan" | "apply")
}
