use std::collections::BTreeSet;

use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::Project;
use infralint_layout::{Environment, Layout, Tier, names};
use infralint_scan::{Location, RepoPath};
use infralint_workflow::{BackendConfig, Run, Setting};
use rustc_hash::FxHashMap;

pub(crate) struct WorkflowEnvironmentMismatch;

impl Rule for WorkflowEnvironmentMismatch {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new(
            "workflow-environment-mismatch",
            Severity::Warning,
            "A job for one environment applies a root or var-file across the production boundary.",
        )
        .explained(EXPLANATION, BAD, GOOD)
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        let layout = project.layout();
        let environments = layout.deployments.iter().filter_map(|deployment| deployment.environment.as_ref());
        let declared = context.config().layout.environments.iter().map(|(name, it)| (name.as_str(), it.tier));
        let tiers = environments.map(|it| (&*it.name, it.tier)).chain(declared);
        let tiers = Tiers(tiers.filter_map(|(name, tier)| Some((name.to_lowercase(), tier?))).collect());
        let applying = layout.workflows.runs.iter().filter(|run| run.applies());
        let runs: Vec<_> = applying.map(|run| (run, tiers.signs(run, layout))).collect();
        let served: BTreeSet<_> = runs
            .iter()
            .filter_map(|(run, signs)| Some((run.job.as_ref()?.location.path(), signs.first()?.tier)))
            .collect();
        for (run, mut signs) in runs {
            // A workflow for production may deploy staging on its way, so its name counts only if nothing bears it out.
            let workflow = tiers.of_workflow(run).filter(|it| !served.contains(&(it.location.path(), it.tier)));
            signs.splice(..0, workflow);
            let Some(first) = signs.first() else { continue };
            let Some(other) = signs.iter().find(|sign| sign.tier != first.tier) else { continue };
            let harm = match other.tier {
                Tier::Production => "production would be changed by a job that is not meant for it",
                _ => "production would miss its deployment or get a lower environment's settings",
            };
            let message =
                format!("the {} is across the production boundary from the {}: {harm}", other.what, first.what);
            let finding = Finding::new(other.location.clone(), message)
                .help("Make the job's environment, folder, var-file and state all name one environment.")
                .related(first.location.clone(), format!("this says {}", first.tier))
                .related(run.location.clone(), "the command");
            context.report(finding);
        }
    }
}

/// Something about a command that says whether it is for production.
struct Sign<'a> {
    /// Such as ``root `live/prod` ``.
    what: String,
    tier: Tier,
    location: &'a Location,
}

/// The tier of each of the project's environments, by its name in lower case.
struct Tiers(FxHashMap<String, Tier>);

impl Tiers {
    /// Those that best show the author's intent come first.
    fn signs<'a>(&self, run: &'a Run, layout: &Layout) -> Vec<Sign<'a>> {
        let sign = |noun: &str, name: &str, tier: Option<Tier>, location| {
            let tier = tier.filter(|tier| *tier != Tier::Shared)?;
            Some(Sign { what: format!("{noun} `{name}`"), tier, location })
        };
        let named = |noun, setting: &'a Setting<String>| {
            let name = setting.value.as_deref()?;
            sign(noun, name, self.of_name(name), &setting.location)
        };
        let file = |noun, path: &RepoPath, location| {
            sign(noun, path.as_str(), self.of_words(&path.relative_to(run.folder.as_ref()?)), location)
        };

        let job = run.job.as_ref().and_then(|job| match &job.environment {
            Some(environment) => named("job's environment", environment),
            // Jobs are called `test` for what they do.
            None if names::mentions(&job.name).iter().all(|mention| mention.name == "test") => None,
            None => {
                // A copied job may keep its key, since people see only its title.
                let title = job.title.as_ref().filter(|it| self.of_words(&job.name).and(self.of_words(it)).is_some());
                let name = title.unwrap_or(&job.name);
                sign("job", name, self.of_words(name), &job.location)
            }
        });
        let root = run.folder.as_ref().and_then(|folder| {
            sign("root", folder.as_str(), environment_of(folder, layout)?.tier, &run.folder_location)
        });
        let workspace = run.workspace.as_ref().and_then(|workspace| named("workspace", workspace));
        let backend = run.backend_configs.iter().rev().find_map(|config| match config.value.as_ref()? {
            BackendConfig::File(path) => file("backend file", path, &config.location),
            BackendConfig::Pair { .. } => None,
        });
        // Environments are often layered over production's values, so only the last to name one counts.
        let last_known = run.var_files.iter().rev().map_while(|setting| Some((setting.value.as_ref()?, setting)));
        let var_file = last_known.filter_map(|(path, setting)| file("var-file", path, &setting.location)).next();
        [job, root, workspace, backend, var_file].into_iter().flatten().collect()
    }

    /// What the workflow's file name says, of a job that says nothing itself.
    fn of_workflow<'a>(&self, run: &'a Run) -> Option<Sign<'a>> {
        let job = run.job.as_ref().filter(|job| job.environment.is_none() && self.of_words(&job.name).is_none())?;
        let name = job.location.path().file_name();
        let tier = self.of_words(name).filter(|_| names::mentions(name).iter().any(|it| it.name != "test"))?;
        Some(Sign { what: format!("workflow `{name}`"), tier, location: &job.location })
    }

    fn of_name(&self, name: &str) -> Option<Tier> {
        self.0.get(&name.to_lowercase()).copied().or_else(|| self.of_words(name))
    }

    /// The tier on which the environments named in a text agree.
    fn of_words(&self, text: &str) -> Option<Tier> {
        let own = text.split(['/', '.']).filter_map(|part| self.0.get(&part.to_lowercase()).copied());
        let own: Vec<Tier> = own.filter(|tier| *tier != Tier::Shared).collect();
        let tiers = if own.is_empty() { names::mentions(text).iter().map(|it| it.tier).collect() } else { own };
        tiers.first().copied().filter(|first| tiers.iter().all(|tier| tier == first))
    }
}

/// The environment that a folder has by its place. One that only a var-file gives would be the command's to choose.
fn environment_of<'a>(folder: &RepoPath, layout: &'a Layout) -> Option<&'a Environment> {
    if let Some(module) = layout.folders.get(folder).filter(|module| module.environment.is_some()) {
        return module.environment.as_ref();
    }
    let mut units = layout.deployments.iter().filter(|it| it.unit.is_some() && it.root.starts_with(folder));
    let first = units.next()?.environment.as_ref()?;
    let is_in_path = !names::mentions_of(folder.as_str(), &first.name).is_empty();
    (is_in_path && units.all(|unit| unit.tier() == first.tier)).then_some(first)
}

const EXPLANATION: &str = "\
A job is copied for a second environment and one path is left as it was. Now the dev job applies production, without \
production's approvals, or production's state gets dev's sizes and names.

The job's `environment`, or else its name or its workflow's, is compared with the root, the workspace, the backend \
file and the last var-file that names an environment. Plans, shared roots, differences among lower environments and \
anything that cannot be resolved are left alone.";

const BAD: &str = r#"
--- live/dev/main.tf
resource "aws_sqs_queue" "jobs" {}
--- live/prod/main.tf
resource "aws_sqs_queue" "jobs" {}
--- .github/workflows/deploy.yml
on: push
jobs:
  deploy:
    environment: dev
    steps:
      - run: terraform -chdir=live/prod apply -auto-approve # <-
"#;

const GOOD: &str = r#"
--- live/dev/main.tf
resource "aws_sqs_queue" "jobs" {}
--- live/prod/main.tf
resource "aws_sqs_queue" "jobs" {}
--- .github/workflows/deploy.yml
on: push
jobs:
  deploy:
    environment: dev
    steps:
      - run: terraform -chdir=live/dev apply -auto-approve
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::WorkflowEnvironmentMismatch;

    const ROOTS: &str = r#"
--- main.tf
variable "size" {}
--- vars/dev.tfvars
size = 1
--- vars/prod.tfvars
size = 9
--- vars/wifi.tfvars
size = 9
--- live/prod/main.tf
resource "aws_sqs_queue" "jobs" {}
--- live/staging/main.tf
resource "aws_sqs_queue" "jobs" {}
--- live/shared/main.tf
resource "aws_sqs_queue" "jobs" {}
--- lint.toml
environments.wifi.tier = "production"
--- .gitlab-ci.yml
"#;

    fn check(pipeline: &str) {
        expect(WorkflowEnvironmentMismatch, &format!("{ROOTS}{pipeline}"));
    }

    #[test]
    fn any_two_signs_may_disagree() {
        check(
            "
declared: {environment: production, script: [terraform apply -var-file=vars/dev.tfvars]} # <- `vars/dev.tfvars`
deploy-dev: {script: [terraform -chdir=live/prod apply]} # <- job `deploy-dev`
invented: {environment: dev, script: [terraform apply -var-file=vars/wifi.tfvars]} # <- `vars/wifi.tfvars`
state: {script: [terraform init -backend-config=prod.hcl, terraform apply -var-file=vars/dev.tfvars]} # <- `prod.hcl`
space: {environment: dev, script: [terraform workspace select prod, terraform apply]} # <- workspace `prod`
--- prod.hcl
key = \"prod\"",
        );
    }

    #[test]
    fn quiet_on_plans_shared_roots_lower_environments_and_layers() {
        check(
            "
review: {environment: dev, script: [terraform -chdir=live/prod plan]}
base: {environment: production, script: [terraform -chdir=live/shared apply]}
lower: {environment: dev, script: [terraform -chdir=live/staging apply]}
preprod: {environment: pre-prod, script: [terraform -chdir=live/staging apply]}
layered: {environment: dev, script: [terraform apply -var-file=vars/prod.tfvars -var-file=vars/dev.tfvars]}
test-and-deploy: {script: [terraform -chdir=live/prod apply]}
promote-staging-to-prod: {script: [terraform -chdir=live/prod apply]}
dev-team: {environment: $TARGET, script: [terraform -chdir=live/prod apply]}",
        );
    }

    #[test]
    fn a_title_outranks_the_key() {
        let job = "\n--- .github/workflows/go.yml\non: push\njobs:\n  deploy-dev:\n    name: Deploy prod\n    \
                   steps: [run: terraform -chdir=live/prod apply] #\n";
        check(job);
        check(&job.replace("Deploy prod", "Deploy").replace('#', "# <- job `deploy-dev`"));
    }

    #[test]
    fn a_folder_of_terragrunt_units_has_their_environment() {
        let units = r#"
--- stacks/prod/queue/terragrunt.hcl
terraform {
  source = "git::https://example.com/queue.git"
}
--- .gitlab-ci.yml
deploy: {environment: staging, script: [cd stacks/prod, terragrunt run --all apply]} # <- `stacks/prod`"#;
        expect(WorkflowEnvironmentMismatch, units);
    }

    #[test]
    fn a_workflows_name_counts_if_none_of_its_commands_bears_it_out() {
        check(
            "
--- .github/workflows/deploy-dev.yml
on: push
jobs: {apply: {steps: [run: terraform -chdir=live/prod apply]}} # <- workflow `deploy-dev.yml`
--- .github/workflows/deploy-prod.yml
on: push
jobs: {apply: {steps: [run: terraform -chdir=live/staging apply, run: terraform -chdir=live/prod apply]}}",
        );
    }
}
