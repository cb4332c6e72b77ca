use super::*;

const PIPELINE: &str = ".gitlab-ci.yml";

#[test]
fn jobs_are_put_together_from_templates() {
    let templates = "
.enter: {script: ['cd $TF_ROOT']}
.base: &base
  variables: {TF_ROOT: '${CI_PROJECT_DIR}/live/$E'}
  environment: {name: $E}
  script:
    - !reference [.enter, script]
    - terraform apply
merged: {<<: *base}
";
    let pipeline = "
include: [{local: '/ci/**.yml'}]
variables: {E: dev}
prod: {extends: [.base], variables: {E: prod}}
chosen: {extends: .base, rules: [{if: $X, variables: {E: prod}}]}
disabled: {extends: .base, when: never}
";
    check(
        &[(PIPELINE, pipeline), ("ci/base.yml", templates)],
        &["apply live/dev @dev", "apply live/prod @prod", "apply ? @?"],
    );
}

#[test]
fn defaults_and_matrices_apply() {
    let pipeline = "
default: {before_script: [cd live/$E]}
each:
  parallel: {matrix: [{E: [dev, gone]}, {E: prod}]}
  script: terraform plan
  after_script: [terraform fmt]
own: {inherit: {default: false}, script: [terraform test]}
remote: {extends: .elsewhere, variables: {E: dev}, script: [terraform apply]}
";
    check(
        &[(PIPELINE, pipeline)],
        &["plan live/dev", "fmt .", "plan live/gone", "plan live/prod", "test .", "apply ?"],
    );
}

#[test]
fn includes_take_inputs_and_child_pipelines_take_variables() {
    let template =
        "spec: {inputs: {verb: {default: plan}}}\n---\njob: {script: ['terraform -chdir=live/$E $[[ inputs.verb ]]']}";
    let pipeline = "
include: [{template: Terraform.gitlab-ci.yml}]
prod: {variables: {E: prod}, trigger: {include: [{local: child.yml, inputs: {verb: apply}}]}}
";
    check(&[(PIPELINE, pipeline), ("child.yml", template)], &["? ?", "apply live/prod"]);
}

#[test]
fn atlantis_projects_are_planned_and_applied() {
    let config = "
version: 3
projects:
  - {dir: live/dev, workspace: blue}
  - {dir: /live/prod, workflow: own}
workflows:
  own:
    plan:
      steps:
        - env: {name: E, value: prod}
        - init: {extra_args: [-backend-config=$E.hcl]}
        - run: terraform$ATLANTIS_TERRAFORM_VERSION plan -var-file $E.tfvars -out $PLANFILE
";
    let expected = [
        "init live/dev workspace=blue",
        "plan live/dev var=live/dev/env/blue.tfvars workspace=blue",
        "apply live/dev var=live/dev/env/blue.tfvars workspace=blue",
        "init live/prod backend=live/prod/prod.hcl",
        "plan live/prod var=live/prod/prod.tfvars backend=live/prod/prod.hcl",
        "apply live/prod var=live/prod/prod.tfvars backend=live/prod/prod.hcl",
    ];
    check(&[("atlantis.yaml", config), ("live/dev/env/blue.tfvars", "")], &expected);
}
