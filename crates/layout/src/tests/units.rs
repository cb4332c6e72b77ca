//! Terragrunt units that take their environment from `get_env`.

use infralint_scan::RepoPath;

use super::{check, layout_with};
use crate::{DeclaredDeployment, Deployment, Settings};

const UNIT: &str = r#"
terraform { source = "tfr:///acme/app/aws?version=1.0.0" }
locals {
  name   = get_env("ENV", "dev")
  common = read_terragrunt_config("../vars/network.hcl")
  own    = read_terragrunt_config("../vars/${local.name}.hcl")
}
remote_state {
  backend = "s3"
  config  = { bucket = "states", key = "${local.name}/app" }
}
"#;

const OWN: &str = r#"read_terragrunt_config("../vars/${local.name}.hcl")"#;

fn described(deployment: &Deployment) -> String {
    let state = deployment.state.as_ref().map_or_else(|| "?".to_owned(), ToString::to_string);
    format!("{} {:?} {state}", deployment.label, deployment.confidence)
}

#[test]
fn the_files_that_a_unit_may_read_name_its_environments() {
    let (unit, common) = (("app/terragrunt.hcl", UNIT), ("vars/network.hcl", ""));
    let job = "on: push\njobs: {go: {steps: [run: cd app && ENV=prod terragrunt apply]}}";
    let (dev, prod) = (("vars/dev.hcl", ""), ("vars/prod.hcl", ""));
    check(
        &[
            (
                "a file each",
                &[unit, common, dev, prod, ("vars/common.hcl", ""), ("vars/example.hcl", ""), ("vars/old/qa.hcl", "")],
                &["dev Guessed s3://states/dev/app", "prod Guessed s3://states/prod/app"],
            ),
            ("a single file", &[unit, common, dev], &["dev Guessed s3://states/dev/app"]),
            (
                "optional files",
                &[("app/terragrunt.hcl", &UNIT.replace("name}.hcl\"", "name}.hcl\", {}")), common, dev, prod],
                &["default Inferred ?"],
            ),
            (
                "files of data, which another unit does not need",
                &[
                    ("app/terragrunt.hcl", &UNIT.replace(OWN, "yamldecode(file(\"../vars/${local.name}.yml\"))")),
                    ("web/terragrunt.hcl", &UNIT.replace(OWN, "1").replace("/app\"", "/web\"")),
                    common,
                    ("vars/qa.yml", "a: 1"),
                ],
                &["qa Guessed s3://states/qa/app", "qa Guessed s3://states/qa/web"],
            ),
            ("no known name", &[unit, common, ("vars/a.hcl", ""), ("vars/b.hcl", "")], &["default Inferred ?"]),
            (
                "a job knows better",
                &[unit, common, dev, prod, (".github/workflows/go.yml", job)],
                &["prod Run s3://states/prod/app"],
            ),
        ],
        described,
    );
}

#[test]
fn a_unit_that_is_declared_for_several_environments_is_deployed_to_each() {
    let declared = |name: &str| DeclaredDeployment {
        root: RepoPath::new("app"),
        environment: Some(name.to_owned()),
        var_files: Vec::new(),
        backend_config: Vec::new(),
        workspace: None,
    };
    let settings = Settings { deployments: vec![declared("qa"), declared("prod")], ..Settings::default() };
    let found = |more: (&str, &str)| -> Vec<String> {
        let layout = layout_with(&[("app/terragrunt.hcl", UNIT), more], &settings);
        layout.deployments.iter().map(|deployment| described(deployment)).collect()
    };
    assert_eq!(found(("README.md", "")), ["prod Declared s3://states/prod/app", "qa Declared s3://states/qa/app"]);
    assert_eq!(found(("vars/production.hcl", ""))[0], "production Declared s3://states/production/app");
    let job = "on: push\njobs: {go: {steps: [run: cd app && ENV=production terragrunt apply]}}";
    assert_eq!(found((".github/workflows/go.yml", job))[0], "production Declared s3://states/production/app");

    let mut settings = settings.clone();
    settings.environment_variables.insert("ENV".to_owned(), "dev".to_owned());
    settings.deployments[0].backend_config.push(RepoPath::new("qa.tfbackend"));
    let layout = layout_with(&[("app/terragrunt.hcl", UNIT), ("qa.tfbackend", "bucket = \"other\"")], &settings);
    let found: Vec<_> = layout.deployments.iter().map(|deployment| described(deployment)).collect();
    assert_eq!(found, ["prod Declared s3://states/prod/app", "qa Declared s3://other/qa/app"]);
}
