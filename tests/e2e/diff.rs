//! `infralint diff`.

use serde_json::json;

use crate::harness::{Project, Run};

const REPLACED: &str = r#"
--- modules/app/main.tf
variable "range" {}
variable "engine" {}
resource "aws_vpc" "main" { cidr_block = var.range }
resource "aws_subnet" "main" { vpc_id = aws_vpc.main.id }
resource "aws_db_instance" "main" { engine = var.engine }
--- dev/main.tf
module "app" {
  source = "../modules/app"
  range  = "10.0.0.0/16"
  engine = "postgres"
}
--- prod/main.tf
variable "range" {}
variable "engine" {}
module "app" {
  source = "../modules/app"
  range  = var.range
  engine = var.engine
}
--- before: prod/terraform.tfvars
range = "10.1.0.0/16"
engine = "postgres"
--- after: prod/terraform.tfvars
range = "10.2.0.0/16"
"#;

fn renamed(extra: &str) -> Project {
    let file =
        |side, name| format!("--- {side}: main.tf\nresource \"aws_s3_bucket\" \"{name}\" {{ bucket = \"files\" }}\n");
    Project::new(&(file("before", "old") + &file("after", "new") + extra))
}

#[test]
fn shows_data_first_then_each_cause_before_its_cascade() {
    let expected = r#"prod
  -/+? module.app.aws_db_instance.main may be replaced (stateful)
         engine = "postgres" -> var.engine  # forces replacement if it differs
   -/+ module.app.aws_vpc.main must be replaced
         cidr_block = "10.1.0.0/16" -> "10.2.0.0/16"  # forces replacement, set at prod/terraform.tfvars:1
   -/+ module.app.aws_subnet.main must be replaced
         vpc_id = module.app.aws_vpc.main.id -> (known after apply)  # forces replacement, follows module.app.aws_vpc.main

Plan: 3 to add, 0 to change, 3 to destroy; 1 change not certain. It may destroy 1 stateful resource.
"#;
    assert_eq!(Project::new(REPLACED).run(&["diff"]).exits(1).stdout, expected);
}

#[test]
fn json_has_the_documented_fields() {
    let document = Project::new(REPLACED).run(&["diff", "--format=json"]).exits(1).json();
    let deployment = &document["deployments"][0];
    assert_eq!(
        [&deployment["root"], &deployment["environment"], &deployment["errors"]],
        [&json!("prod"), &json!("prod"), &json!([])]
    );
    let fields = ["address", "action", "previous_address", "replace_attributes", "stateful", "certain", "follows"];
    assert_eq!(
        json!(fields.map(|field| &deployment["changes"][1][field])),
        json!(["module.app.aws_subnet.main", "replace", null, ["vpc_id"], false, true, ["module.app.aws_vpc.main"]])
    );
}

#[test]
fn a_path_or_an_environment_narrows_it() {
    let project = Project::new(REPLACED);
    project.run(&["diff", "dev"]).exits(0).prints("No changes");
    project.run(&["diff", "modules/app"]).exits(1);
    project.run(&["diff", "--environment=dev"]).exits(0);
    project.run(&["diff", "--environment=prdo"]).exits(2).complains("`prdo`");
    project.run(&["diff", "--environment=production"]).exits(1);
}

#[test]
fn a_path_that_picks_nothing_does_not_pass_the_gate() {
    let project = Project::new(&format!("{REPLACED}--- docs/plan.md\n--- modules/spare/main.tf\n"));
    project.run(&["diff", "--strict", "docs"]).exits(2).complains("no deployment is in docs");
    project.run(&["diff", "dev", "--environment=prod"]).exits(2).complains("no deployment of `prod` is in dev");
    project.run(&["diff", "main"]).exits(2).complains("`--base main`");
    project.run(&["diff", "modules/spare"]).exits(0);
}

#[test]
fn a_deleted_root_can_be_named() {
    let project = Project::new(REPLACED);
    std::fs::remove_dir_all(project.path("dev")).unwrap();
    project.run(&["diff", "dev"]).exits(0).prints("3 resources unmanaged").omits("replaced");
}

#[test]
fn strict_passes_moves_and_nothing_more() {
    let moved = "moved {\n  from = aws_s3_bucket.old\n  to   = aws_s3_bucket.new\n}\n";
    renamed("").run(&["diff"]).exits(1).prints("infralint check --base HEAD --fix");
    renamed(moved).run(&["diff", "--strict"]).exits(0).prints("aws_s3_bucket.old has moved to aws_s3_bucket.new");
    let grown = renamed(&format!("{moved}resource \"aws_vpc\" \"a\" {{}}\n"));
    grown.run(&["diff"]).exits(0);
    grown.run(&["diff", "--strict"]).exits(1);
    renamed("moved {\n  from = aws_s3_bucket.old\n  to = null\n}\n").run(&["diff"]).exits(1).prints("error: main.tf:4");
}

#[test]
fn works_from_a_subfolder_of_a_worktree_and_touches_nothing() {
    let project = Project::new(REPLACED);
    project.git(&["worktree", "add", "--quiet", "--detach", "elsewhere"]);
    project.write("elsewhere/dev/extra.tf", "resource \"aws_vpc\" \"extra\" {}\n");
    let status = || project.git(&["-C", "elsewhere", "status", "--porcelain"]);
    let before = status();
    let run = Run::of(project.command(&["diff"]).current_dir(project.path("elsewhere/prod")), "");
    run.exits(0).prints("aws_vpc.extra will be created").omits("replaced");
    assert_eq!(status(), before);
}

#[test]
fn an_ignored_var_file_is_no_change() {
    let project = Project::new(
        "--- .gitignore\n*.tfvars\n--- main.tf\nprovider \"aws\" {}\nvariable \"name\" { default = \"a\" }\n\
         resource \"aws_s3_bucket\" \"a\" { bucket = var.name }\n",
    );
    project.commit();
    project.write("terraform.tfvars", "name = \"mine\"\n");
    project.write("outputs.tf", "output \"name\" { value = var.name }\n");
    project.run(&["diff", "--strict"]).exits(0).prints("No changes");
}

#[test]
fn a_missing_base_exits_2() {
    Project::new(REPLACED).run(&["diff", "--base=origin/main"]).exits(2).complains("origin/main");
}

#[test]
fn no_format_shows_a_secret_or_lets_a_key_escape() {
    let side = |side, password| {
        format!(
            "--- {side}: main.tf\nresource \"aws_db_instance\" \"a\" {{\n  for_each = toset([\"```\\u001b[2J\"])\n  password = \"{password}\"\n}}\n"
        )
    };
    let project = Project::new(&(side("before", "Tr0ub4dor-one") + &side("after", "Tr0ub4dor-two")));
    for format in ["pretty", "json", "markdown"] {
        project.run(&["diff", "--format", format]).exits(0).prints("(sensitive)").omits("Tr0ub4dor").omits("\u{1b}");
    }
    project.run(&["diff", "--format=markdown"]).prints("\n````diff\n");
}

#[test]
fn a_state_stands_in_for_the_base() {
    let state = include_str!("../../crates/recorded/tests/recordings/tofu/rename.state.json");
    let root = |name| format!("--- {name}/main.tf\nresource \"random_password\" \"db\" {{ length = 16 }}\n");
    let project = Project::new(&(root("dev") + &root("prod").replace("16", "24")));
    project.write("pulled.json", state);
    project.run(&["diff", "--state=pulled.json"]).exits(2).complains("dev and prod");
    project.run(&["diff", "--state=pulled.json", "dev", "--strict"]).exits(0);
    Run::of(&mut project.command(&["diff", "--state=-", "--environment=prod"]), state)
        .exits(1)
        .prints("length = 16 -> 24");
    project.run(&["diff", "--state=dev/main.tf", "dev"]).exits(2).complains("terraform state pull");
}

#[test]
fn another_spelling_of_an_environment_yields_to_the_one_given() {
    let project = Project::new(&format!("{REPLACED}--- production/main.tf\nresource \"aws_vpc\" \"main\" {{}}\n"));
    project.run(&["diff", "--environment=production"]).exits(0);
}
