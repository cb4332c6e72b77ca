//! The rules that report on the analysis itself.

mod evaluation_error;
mod limit_exceeded;
mod syntax_error;
mod unused_suppression;

use infralint_eval::Project;
use infralint_module::{Problem, ProblemKind};

use crate::{Context, Finding, Registry};

pub(crate) const SYNTAX_ERROR: &str = "syntax-error";
pub(crate) const UNUSED_SUPPRESSION: &str = "unused-suppression";

pub(crate) fn register(registry: &mut Registry) {
    registry.add("engine", syntax_error::SyntaxError);
    registry.add("engine", evaluation_error::EvaluationError);
    registry.add("engine", limit_exceeded::LimitExceeded);
    registry.add("engine", unused_suppression::UnusedSuppression);
}

/// Reports every problem of one kind, in modules that no deployment uses too.
fn report_problems(project: &Project, kind: ProblemKind, help: &str, context: &mut Context<'_>) {
    let finding = |problem: &Problem| {
        (problem.kind == kind).then(|| Finding::new(problem.location.clone(), &problem.message).help(help))
    };
    let in_modules = project.layout().folders.values().flat_map(|folder| &folder.module.problems);
    in_modules.filter_map(finding).for_each(|finding| context.report(finding));
    for evaluation in project.deployed() {
        evaluation
            .problems
            .iter()
            .filter_map(finding)
            .for_each(|finding| context.report(finding.environment(evaluation)));
    }
}
