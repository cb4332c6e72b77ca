//! Which deployments read which, and so the order in which to apply them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::components;
use crate::{Evaluation, Project};

impl Project {
    /// The other deployments here whose state `evaluation` reads, or that Terragrunt applies before it, once each.
    pub fn upstream_of(&self, evaluation: &Evaluation) -> Vec<&Arc<Evaluation>> {
        let mut upstream: Vec<&Arc<Evaluation>> = Vec::new();
        for owner in evaluation.state_reads.iter().flat_map(|read| self.possible_owners(read)) {
            if !Arc::ptr_eq(&owner.deployment, &evaluation.deployment)
                && !upstream.iter().any(|it| Arc::ptr_eq(it, owner))
            {
                upstream.push(owner);
            }
        }
        upstream
    }

    /// Every deployment, examples included, in stages. Each comes in a later stage than all that it reads, except that
    /// deployments which read each other in a circle share one.
    pub fn apply_order(&self) -> Vec<Vec<&Arc<Evaluation>>> {
        let evaluations: Vec<_> = self.evaluations().collect();
        let positions: FxHashMap<_, _> = evaluations.iter().zip(0..).map(|(it, at)| (Arc::as_ptr(it), at)).collect();
        let needs = |it: &&Arc<Evaluation>| self.upstream_of(it).iter().map(|it| positions[&Arc::as_ptr(it)]).collect();
        let needs: Vec<Vec<usize>> = evaluations.iter().map(needs).collect();
        stages(&needs).into_iter().map(|stage| stage.into_iter().map(|at| evaluations[at]).collect()).collect()
    }
}

/// The positions in `needs`, each in the first stage after all that it needs. The members of a cycle share a stage.
pub(crate) fn stages(needs: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut stage_of: Vec<Option<usize>> = vec![None; needs.len()];
    let mut stages: Vec<Vec<usize>> = Vec::new();
    for group in components(needs.len(), |at| needs[at].clone()) {
        let latest = group.iter().flat_map(|at| &needs[*at]).filter_map(|need| stage_of[*need]).max();
        let stage = latest.map_or(0, |latest| latest + 1);
        group.iter().for_each(|at| stage_of[*at] = Some(stage));
        stages.resize(stages.len().max(stage + 1), Vec::new());
        stages[stage].extend(group);
    }
    stages.iter_mut().for_each(|stage| stage.sort_unstable());
    stages
}
