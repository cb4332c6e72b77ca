//! The environments that a root offers to whoever applies it, where the project holds the values of none.

use infralint_module::{Module, Modules};
use infralint_scan::RepoPath;
use infralint_syntax::{ExprKind, Name};

use super::scope::RootScope;
use super::uses::reference;
use crate::names::{self, Environment, Vocabulary, WordList};
use crate::paths;

/// The environments of the files in a root that are there to be copied to var-files, such as `envs/prod.tfvars.example`,
/// each with its file.
pub(crate) fn of_model_files<'a>(
    modules: &'a Modules,
    root: &RepoPath,
    vocabulary: &Vocabulary,
) -> Vec<(Environment, &'a RepoPath)> {
    let is_model = |path: &&RepoPath| {
        path.file_name().contains(".tfvars") && names::has_word(path.file_name(), WordList::ILLUSTRATION)
    };
    let is_own = |path: &&RepoPath| {
        let mut folders = path.ancestors().skip(1).take_while(|folder| folder != root);
        folders.all(|folder| modules.load(&folder).files.is_empty())
    };
    let files = paths::under(modules.snapshot().files(), root, |path| path).filter(is_model).filter(is_own);
    files.filter_map(|path| Some((vocabulary.environment_in(&path.relative_to(root))?, path))).collect()
}

/// The names to which a `validation` limits the variable that holds the environment.
pub(crate) fn allowed_by_validation(modules: &Modules, root: &Module) -> Vec<Name> {
    let variables = root.variables.iter().filter(|(name, _)| names::is_environment_key(name));
    let mut validations = variables.flat_map(|(_, variable)| variable.sections_of("validation"));
    let list = validations.find_map(|validation| {
        let condition = validation.argument("condition")?;
        let ExprKind::Call(call) = &condition.expr().kind else { return None };
        let ("contains", [list, tested]) = (&*call.name, &*call.arguments) else { return None };
        matches!(reference(tested), Some(("var", _, [])))
            .then(|| RootScope::automatic(modules, root).evaluate(list, condition.file))
    });
    list.iter().flat_map(|list| list.items()).filter_map(|name| name.to_text()).collect()
}
