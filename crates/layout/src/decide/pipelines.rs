//! Which roots get the environments that only pipelines name.

use std::cell::OnceCell;
use std::sync::Arc;

use super::deployments::Root;
use crate::deployment::Deployment;
use crate::evidence::choices;
use crate::names::Tier;

/// The deployments of all roots, given those that were `found` without the pipelines' names. Nothing ties such a name
/// to a root, so it counts only where no other root has an environment that would explain it.
pub(crate) fn complete<'a>(roots: &[Root], found: impl Fn(&Root) -> &'a [Arc<Deployment>]) -> Vec<Arc<Deployment>> {
    let is_placed =
        |root: &Root| found(root).iter().any(|it| it.environment.is_some() && it.tier() != Some(Tier::Shared));
    let placed = roots.iter().filter(|root| is_placed(root)).count();
    let named = OnceCell::new();
    let mut deployments = Vec::new();
    for root in roots {
        let is_open = root.reads_workspace || found(root).iter().any(|it| it.stands_for_several);
        let pipeline_environments = if is_open && placed == usize::from(is_placed(root)) {
            named.get_or_init(|| choices::of_pipelines(root.modules.snapshot(), root.vocabulary)).as_slice()
        } else {
            &[]
        };
        if pipeline_environments.is_empty() {
            deployments.extend_from_slice(found(root));
        } else {
            deployments.extend(Root { pipeline_environments, ..*root }.deployments().into_iter().map(Arc::new));
        }
    }
    deployments
}
