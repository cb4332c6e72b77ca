//! The deployments of a root whose values are all given from outside the project.

use infralint_workflow::Run;

use super::deployments::Root;
use super::draft::Draft;
use crate::evidence::{choices, survey, var_files};
use crate::names::{self, Environment};

/// A deployment for each environment that a root offers, if it offers several. This is the weakest evidence, for a root
/// that has no other.
pub(super) fn offered(root: &Root) -> Vec<Draft> {
    let module = &root.candidate.module;
    let automatic = var_files::automatic(root.modules.snapshot(), &module.folder);
    let mut stated = automatic.iter().filter_map(|path| var_files::stated_environment(&root.modules.parse(path)));
    if stated.any(|name| !names::is_pipeline_token(&name)) {
        return Vec::new();
    }
    let mut found: Vec<_> = choices::of_model_files(root.modules, &module.folder, root.vocabulary)
        .into_iter()
        .map(|(environment, path)| (environment, format!("`{}` is a model for its var-file", path.file_name())))
        .collect();
    if found.len() < 2 && has_several_states(root) {
        let allowed = choices::allowed(root.modules, module).into_iter();
        let reason = "its code allows the name, and its state is chosen from outside";
        found = allowed.map(|name| (Environment::named(&name.to_lowercase()), reason.to_owned())).collect();
    }
    let mut drafts: Vec<Draft> = Vec::new();
    for (environment, reason) in found {
        if !drafts.iter().any(|draft| draft.environment.as_ref() == Some(&environment)) {
            drafts.push(Draft { environment: Some(environment), reason, ..Draft::default() });
        }
    }
    if drafts.len() > 1 { drafts } else { Vec::new() }
}

/// Whether a workspace or a setting that `init` is given chooses the state.
fn has_several_states(root: &Root) -> bool {
    let module = &root.candidate.module;
    let chooses = |run: &&Run| run.workspace.is_some() || !run.backend_configs.is_empty();
    root.reads_workspace
        || root.runs.iter().any(chooses)
        || survey::has_remote_state(module) && !survey::has_own_state(module)
}
