use serde_json::json;

use crate::harness::Project;

const SHOP: &str = r#"
--- modules/app/main.tf
variable "env" {}
variable "env_short" {}
variable "size" {}
variable "password" {}
resource "aws_db_instance" "main" {
  identifier     = "shop-${var.env}"
  db_name        = "shop${upper(var.env)}_${var.env_short}"
  instance_class = var.size
  password       = var.password
  multi_az       = var.env == "prod" ? true : null
}
resource "aws_iam_policy" "main" {
  policy = jsonencode({ Statement = [{ Resource = var.env, Action = var.env == "prod" ? "s3:Get" : "s3:*" }] })
}
resource "aws_sqs_queue" "each" {
  for_each = toset(["product-${var.env}", "mail${var.env}"])
  tags     = { Readers = toset([var.env, "ops"]) }
}
resource "aws_cloudfront_distribution" "cdn" {
  count = var.env == "prod" ? 1 : 0
}
--- live/dev/app/main.tf
variable "env_short" {
  default = "d"
}
module "app" {
  source    = "../../../modules/app"
  env       = "dev"
  env_short = var.env_short
  size      = "db.t3.micro"
  password  = "hunter2-one"
}
module "vpc" {
  source = "git::https://robot:hunter2@example.com/vpc.git?ref=v2"
}
--- live/prod/app/main.tf
variable "env_short" {
  default = "p"
}
module "app" {
  source    = "../../../modules/app"
  env       = "prod"
  env_short = var.env_short
  size      = "db.r6g.large"
  password  = "hunter2-two"
}
module "vpc" {
  source = "git::https://robot:hunter2@example.com/vpc.git?ref=v1"
}
--- live/prod/backup/main.tf
resource "aws_backup_vault" "main" {}
"#;

/// One root, with `var.value` in a resource and a var-file for each environment.
fn with_values(dev: &str, prod: &str) -> Project {
    Project::new(&format!(
        "--- main.tf\nvariable \"value\" {{}}\nresource \"terraform_data\" \"it\" {{\n  input = var.value\n}}\n\
         --- dev.tfvars\nvalue = {dev}\n--- prod.tfvars\nvalue = {prod}\n"
    ))
}

#[test]
fn the_table_has_only_real_differences() {
    let run = Project::new(SHOP).run(&["compare", "dev", "prod"]).exits(0);
    assert_eq!(
        run.stdout,
        r#"live/dev/app and live/prod/app
                                                 dev            prod
  module.app.aws_cloudfront_distribution.cdn[0]  absent         present
  module.app.aws_db_instance.main
    instance_class                               "db.t3.micro"  "db.r6g.large"
    multi_az                                     (not set)      true
    password                                     (sensitive)    (sensitive)
  module.app.aws_iam_policy.main
    policy.Statement.Action                      "s3:*"         "s3:Get"
  module.vpc
    version                                      "v2"           "v1"

Only in prod
  live/prod/backup (1 resource)

dev and prod differ in 5 values, 1 resource on one side only and 1 deployment on one side only.
Left out: 5 values where only the environment's name differs.
Modules that are not at hand were compared by their inputs.
"#
    );
}

#[test]
fn json_and_markdown_say_the_same() {
    let project = Project::new(SHOP);
    let document = project.run(&["compare", "dev", "production", "--format", "json"]).exits(0).omits("hunter2").json();
    let resources = &document["deployments"][0]["resources"];
    assert_eq!(resources[0]["left"], json!(null));
    assert_eq!(resources[1]["stateful"], true);
    assert_eq!(
        resources[1]["values"][1],
        json!({"attribute": "multi_az", "left": null, "right": true, "certain": true})
    );
    assert_eq!(document["deployments"][1]["right"]["root"], "live/prod/backup");
    (project.run(&["compare", "dev", "prod", "--format", "markdown"]).exits(0).omits("hunter2"))
        .prints("| `module.app.aws_db_instance.main` | `instance_class` | `\"db.t3.micro\"` | `\"db.r6g.large\"` |\n")
        .prints("- `live/prod/backup` (1 resource)\n");
}

#[test]
fn only_each_side_naming_itself_is_left_out() {
    for (dev, prod, differs) in [
        (r#""dev-to-prod""#, r#""prod-to-prod""#, false),
        (r#""Development""#, r#""prd""#, false),
        (r#""1""#, "1", false),
        (r#""prod-db""#, r#""dev-db""#, true),
        (r#""dev-db""#, r#""prod-db2""#, true),
        (r#""zone-d""#, r#""zone-p""#, true),
    ] {
        let run = with_values(dev, prod).run(&["compare", "dev", "prod"]).exits(0);
        assert_eq!(!run.stdout.starts_with("No difference"), differs, "{dev} and {prod}:\n{}", run.stdout);
    }
}

#[test]
fn a_long_value_is_shown_where_it_differs() {
    let long = |end: &str| format!("\"{}{end}\"", "é".repeat(200));
    with_values(&long("one"), &long("two")).run(&["compare", "dev", "prod"]).prints("éone\"  …é").prints("étwo\"\n");
}

#[test]
fn values_stay_text() {
    let project = with_values(r#""a|b`<i>\u001b[2J""#, r#""c""#);
    project.run(&["compare", "dev", "prod"]).exits(0).omits("\u{1b}");
    project.run(&["compare", "dev", "prod", "--format", "markdown"]).prints("| `` \"a\\|b`<i>").omits("\u{1b}");
}

#[test]
fn what_cannot_be_read_is_not_called_absent() {
    let project = Project::new(SHOP);
    project.write("live/dev/app/broken.tf", "resource {{");
    project.run(&["compare", "dev", "prod"]).prints("not known").prints("could not be read").omits("absent");
}

#[test]
fn roots_are_paired_across_accounts_and_regions() {
    let root = "resource \"aws_vpc\" \"main\" {}\n";
    let folders = ["non-prod/eu/qa/net", "non-prod/eu/qa/web", "prod/eu/prod/net", "prod/us/prod/web"];
    let project = Project::new(&folders.map(|folder| format!("--- {folder}/main.tf\n{root}")).concat());
    project.run(&["compare", "qa", "prod"]).exits(0).prints("No difference between qa and prod.");
}

#[test]
fn a_wrong_name_is_answered_with_the_right_ones() {
    let project = Project::new(SHOP);
    (project.run(&["compare", "dev", "prodd"]).exits(2))
        .complains("there is no environment `prodd`")
        .complains("did you mean `prod`? the environments are `dev` and `prod`");
    project.run(&["compare", "prod", "production"]).exits(2).complains("are the same environment");
}

#[test]
fn a_secret_part_neither_hides_a_difference_nor_makes_one() {
    let root = |input: &str| {
        let variables = "variable \"value\" {\n  sensitive = true\n}\nvariable \"unset\" {}\n";
        format!("{variables}resource \"terraform_data\" \"it\" {{\n  input = {input}\n}}\n")
    };
    for (prod, outcome) in [("\"hunter2-prod\"", "No difference"), ("\"hunter3-prod\"", "differ in 1 value")] {
        let project = with_values("\"hunter2-dev\"", prod);
        project.write("main.tf", root("format(var.unset, [var.value])"));
        project.run(&["compare", "dev", "prod"]).exits(0).prints(outcome).omits("hunter");
    }
}
