use infralint_eval::Project;
use infralint_module::ProblemKind;

use crate::{Context, Finding, Metadata, Rule, Severity};

pub(super) struct LimitExceeded;

impl Rule for LimitExceeded {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("limit-exceeded", Severity::Warning, "Something is too large or too deep to analyse.")
            .explained(EXPLANATION, BAD, GOOD)
            .on_text()
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        let help = "This part is taken as unknown, and the rest is checked. Make it smaller, or exclude it.";
        for (finding, evaluation) in super::problems(project, ProblemKind::Limit) {
            // With every input unknown, a module may cost far more than it does for any real caller.
            let is_stand_in = evaluation.is_some_and(|it| project.layout().deployments_of(it.root()).is_empty());
            context.report(finding.help(help).certain(!is_stand_in));
        }
        for problem in project.layout().workflows.problems.iter().filter(|problem| problem.is_limit) {
            context.report(Finding::new(problem.location.clone(), &problem.message).help(help));
        }
    }
}

const EXPLANATION: &str = "\
infralint has limits, far above ordinary use, on the size of files and values, on nesting and on the number of \
instances, so that no input can stall a hook or a CI job. What lies past one is unknown, and this finding says so, \
because a part that was not checked must not pass for a clean one. It is a note in a module that nothing calls.";

const BAD: &str = r#"
--- main.tf
resource "aws_sqs_queue" "shard" {
  count = 2000000000 # <-
}
"#;

const GOOD: &str = r#"
--- main.tf
resource "aws_sqs_queue" "shard" {
  count = 20
}
"#;

#[test]
fn a_workflow_past_a_limit_is_reported() {
    let workflow = "on: push\njobs:\n  again:\n    uses: ./.github/workflows/ci.yml # <- calls nest";
    crate::testing::expect(LimitExceeded, &format!("--- main.tf\n--- .github/workflows/ci.yml\n{workflow}"));
}

#[test]
fn a_module_that_nothing_calls_gets_a_note() {
    crate::testing::expect(
        LimitExceeded,
        &BAD.replace("main.tf", "modules/queue/main.tf").replace("# <-", "# <- note"),
    );
}
