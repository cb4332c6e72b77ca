use infralint_catalog::Role;
use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::{Evaluation, Project};
use infralint_layout::Tier;
use infralint_layout::names::{WordList, has_word, words_in};
use infralint_module::Module;
use infralint_scan::{Entry, Snapshot};

pub(crate) struct LocalState;

impl Rule for LocalState {
    fn metadata(&self) -> Metadata<'_> {
        let summary = "An environment keeps its state in a local file while other roots use a remote backend.";
        Metadata::new("local-state", Severity::Warning, summary).explained(EXPLANATION, BAD, GOOD).on_absence()
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        let Some(remote) = project.deployed().find_map(|evaluation| evaluation.deployment.remote_backend()) else {
            return;
        };
        for evaluation in project.deployed().filter(|evaluation| is_local(evaluation, project)) {
            let Some(module) = &evaluation.root_module().module else { continue };
            let Some(location) = module.backend.as_ref().map(|block| block.header()).or_else(|| module.anchor()) else {
                continue;
            };
            let message = format!(
                "`{}` keeps its state in a local file, so an apply from another machine starts from nothing",
                evaluation.root()
            );
            let finding = Finding::new(location, message)
                .help("Add a remote backend with a key of its own, then run `terraform init -migrate-state`.")
                .group("")
                .related(remote.location.clone(), format!("another root uses `{}`", remote.kind));
            context.report(finding.environment(evaluation).certain(!says_so(module)));
        }
    }
}

/// Whether a comment in the root speaks of its local state, and not as something to be mended.
fn says_so(module: &Module) -> bool {
    let lines = module.files.iter().flat_map(|parsed| parsed.file.text().lines());
    let mut comments = lines.filter(|line| line.trim_start().starts_with(['#', '/'])).map(str::to_lowercase);
    comments.any(|comment| {
        (comment.contains("local state") || comment.contains("local backend"))
            && !has_word(&comment, WordList::UNFINISHED)
    })
}

fn is_local(evaluation: &Evaluation, project: &Project) -> bool {
    let is_hosted = |name: &str| !name.starts_with("local");
    evaluation.environment().is_some_and(|name| is_hosted(name))
        && evaluation.tier() != Some(Tier::Shared)
        && evaluation.deployment.unit.is_none()
        && evaluation.deployment.remote_backend().is_none()
        && evaluation.problems.is_empty()
        && (!evaluation.instances.is_empty() || evaluation.modules.len() > 1)
        && !is_bootstrap(evaluation)
        && !project.layout().folders.get(evaluation.root()).is_some_and(|folder| folder.is_incomplete)
        && !evaluation
            .root_module()
            .module
            .as_ref()
            .is_some_and(|module| is_given_a_backend(module, project.snapshot()))
}

/// Whether it creates the store that other roots keep their state in, and so had none to begin with.
pub(crate) fn is_bootstrap(evaluation: &Evaluation) -> bool {
    let is_about_state = |name: &str| {
        words_in(name).any(|word| WordList::STATE_STORE.has(&word) || word == "bootstrap" || word == "backend")
    };
    let mut buckets =
        evaluation.instances.iter().filter(|instance| infralint_catalog::role(instance.kind()) == Some(Role::Bucket));
    let is_named_so =
        |folder: &str| is_about_state(folder) && folder != "backend" || ["init", "setup"].contains(&folder);
    evaluation.root().segments().any(is_named_so)
        || buckets.any(|bucket| {
            is_about_state(&bucket.address.to_string())
                || bucket.object_name().is_some_and(|name| is_about_state(&name.key.1))
        })
}

/// Whether a backend is written at deploy time: its file is ignored by git, or there is a template for it.
fn is_given_a_backend(module: &Module, snapshot: &Snapshot) -> bool {
    let is_template = |name: &str| name.contains("backend") && !name.ends_with(".tf");
    snapshot.entry(&module.folder.join("backend.tf")) == Entry::Unknown
        || snapshot.files_in(&module.folder).any(|path| is_template(path.file_name()))
}

const EXPLANATION: &str = "\
A root without a backend keeps its state on the machine that applied it. The next person, or CI, sees no resources and \
tries to create them all again. It usually happens when a new environment is copied without `backend.tf`.

It stays quiet when no root here has a remote backend, on roots that bootstrap the state store, on Terragrunt units, on \
an environment named `local`, and where the backend is partial, templated or ignored by git. It is a note if a comment in \
the root speaks of its local state, other than as a task.";

const BAD: &str = r#"
--- dev/main.tf
resource "aws_sqs_queue" "jobs" {} # <-
--- prod/main.tf
terraform {
  backend "s3" {}
}

resource "aws_sqs_queue" "jobs" {}
"#;

const GOOD: &str = r#"
--- dev/main.tf
terraform {
  backend "s3" {}
}

resource "aws_sqs_queue" "jobs" {}
--- prod/main.tf
terraform {
  backend "s3" {}
}

resource "aws_sqs_queue" "jobs" {}
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::*;

    #[test]
    fn a_local_backend_counts_as_none() {
        expect(LocalState, &GOOD.replacen(r#""s3" {}"#, r#""local" {} # <- `dev`"#, 1));
    }

    #[test]
    fn is_quiet_where_a_backend_cannot_or_need_not_be_written() {
        let quiet = BAD.replace("# <-", "");
        expect(LocalState, &quiet.replace("dev/", "dev/bootstrap/"));
        expect(LocalState, &quiet.replacen(r#""aws_sqs_queue" "jobs""#, r#""aws_s3_bucket" "tfstate""#, 1));
        expect(LocalState, &format!("{quiet}--- dev/backend.tf.tpl\n"));
        expect(LocalState, &quiet.replace(r#"backend "s3" {}"#, ""));
    }

    #[test]
    fn a_comment_may_show_the_choice() {
        expect(LocalState, &BAD.replace("# <-", "# <- note\n# Local state is enough here.\n#"));
        expect(LocalState, &BAD.replace("# <-", "# <- warning\n# TODO: move off local state.\n#"));
    }
}
