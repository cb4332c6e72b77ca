//! The rules that report on the analysis itself.

mod evaluation_error;
mod limit_exceeded;
mod syntax_error;
mod unused_suppression;

use infralint_eval::{Evaluation, Project};
use infralint_module::ProblemKind;

use crate::{Finding, Registry};

pub(crate) const SYNTAX_ERROR: &str = "syntax-error";
pub(crate) const UNUSED_SUPPRESSION: &str = "unused-suppression";

pub(crate) fn register(registry: &mut Registry) {
    registry.add("engine", syntax_error::SyntaxError);
    registry.add("engine", evaluation_error::EvaluationError);
    registry.add("engine", limit_exceeded::LimitExceeded);
    registry.add("engine", unused_suppression::UnusedSuppression);
}

/// Every problem of one kind as a finding, with its deployment. Those in a module's text need none.
fn problems(project: &Project, kind: ProblemKind) -> impl Iterator<Item = (Finding, Option<&Evaluation>)> {
    let in_modules = project.layout().folders.values().flat_map(|folder| &folder.module.problems).map(|it| (it, None));
    let in_deployments = project.judged().flat_map(|it| it.problems.iter().map(move |problem| (problem, Some(it))));
    in_modules.chain(in_deployments).filter(move |(problem, _)| problem.kind == kind).map(|(problem, evaluation)| {
        let finding = Finding::new(problem.location.clone(), &problem.message);
        (evaluation.into_iter().fold(finding, Finding::environment), evaluation)
    })
}
