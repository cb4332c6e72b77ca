//! The environments that a root offers to whoever applies it, where the project holds the values of none.

use infralint_module::{Module, Modules};
use infralint_scan::{RepoPath, Snapshot};
use infralint_syntax::{Expr, ExprKind, Name, Step};

use super::scope::RootScope;
use super::uses::reference;
use crate::names::{self, Environment, Tier, Vocabulary, WordList};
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

/// The environments that the project's pipelines name, each with the first that does. There are none unless production
/// is among them, since a pipeline that only tests names an environment too.
pub(crate) fn of_pipelines(snapshot: &Snapshot, vocabulary: &Vocabulary) -> Vec<(Environment, RepoPath)> {
    let mut found: Vec<(Environment, RepoPath)> = Vec::new();
    for setting in infralint_workflow::pipeline_settings(snapshot, names::is_environment_key) {
        let name = setting.value.to_lowercase();
        // `test` is also a stage of most pipelines, and what their unit tests run as.
        let is_clear = !names::same_environment(&name, "test") || setting.key == "environment";
        let is_new = found.iter().all(|(known, _)| !names::same_environment(&known.name, &name));
        if vocabulary.is_plain_word(&name) && is_clear && is_new {
            found.push((Environment::named(&name), setting.path));
        }
    }
    let has_production = found.iter().any(|(it, _)| vocabulary.tier_of(&it.name) == Some(Tier::Production));
    if has_production { found } else { Vec::new() }
}

/// The names that the variable which holds the environment may have, if the code fails on any other.
pub(crate) fn allowed(modules: &Modules, root: &Module) -> Vec<Name> {
    if !root.variables.keys().any(|name| names::is_environment_key(name)) {
        return Vec::new();
    }
    let scope = RootScope::automatic(modules, root);
    let validated = allowed_by_validation(root, &scope);
    if validated.is_empty() { keys_of_table(root, &scope) } else { validated }
}

/// The keys of the first map that the variable indexes, as in `local.sizes[var.environment]`.
fn keys_of_table(root: &Module, scope: &RootScope) -> Vec<Name> {
    let is_environment =
        |key: &Expr| matches!(reference(key), Some(("var", name, [])) if names::is_environment_key(name));
    let mut keys = Vec::new();
    for parsed in &root.files {
        parsed.body.walk(&mut |expr| {
            if let (Some(("var" | "local", _, [Step::Index(key), ..])), ExprKind::Traversal(base, steps)) =
                (reference(expr), &expr.kind)
                && keys.is_empty()
                && is_environment(key)
            {
                let table = Expr { kind: ExprKind::Traversal(base.clone(), steps[..1].into()), range: expr.range };
                keys.extend(scope.evaluate(&table, &parsed.file).entries().map(|(key, _)| key));
            }
        });
    }
    keys
}

fn allowed_by_validation(root: &Module, scope: &RootScope) -> Vec<Name> {
    let variables = root.variables.iter().filter(|(name, _)| names::is_environment_key(name));
    let mut validations = variables.flat_map(|(_, variable)| variable.sections_of("validation"));
    let list = validations.find_map(|validation| {
        let condition = validation.argument("condition")?;
        let ExprKind::Call(call) = &condition.expr().kind else { return None };
        let ("contains", [list, tested]) = (&*call.name, &*call.arguments) else { return None };
        matches!(reference(tested), Some(("var", _, []))).then(|| scope.evaluate(list, condition.file))
    });
    list.iter().flat_map(|list| list.items()).filter_map(|name| name.to_text()).collect()
}
