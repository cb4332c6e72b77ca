//! `review`: only what a change brings can stop it.

use serde_json::{Value as Json, json};

use crate::harness::{Project, Run};

fn backend(key: &str) -> String {
    format!(
        "terraform {{\n  backend \"s3\" {{\n    bucket = \"states\"\n    key = \"{key}\"\n    use_lockfile = true\n  }}\n}}\n"
    )
}

/// A database that nothing guards, unless `more` does.
fn database(label: &str, name: &str, engine: &str, more: &str) -> String {
    format!(
        "resource \"aws_db_instance\" \"{label}\" {{\n  identifier = \"{name}\"\n  engine = \"{engine}\"\n  {more}\n}}\n"
    )
}

fn unguarded(name: &str) -> String {
    database(name, name, "postgres", "")
}

fn guarded(engine: &str) -> String {
    database("orders", "orders", engine, "deletion_protection = true")
}

/// A committed production root with this in `prod/main.tf`.
fn production(text: &str) -> Project {
    let project = Project::new(&format!("--- prod/backend.tf\n{}--- prod/main.tf\n{text}", backend("prod")));
    project.commit();
    project
}

fn review(project: &Project) -> Run {
    project.run(&["review", "--format=json"])
}

#[test]
fn mending_a_syntax_error_brings_no_finding_in_other_files() {
    let call = "module \"db\" {\n  source = \"../modules/db\"\n}\n";
    let project = production(&format!("{call}locals {{ zones = [1 2] }}\n"));
    project.write("modules/db/main.tf", unguarded("orders"));
    project.commit();
    project.write("prod/main.tf", call);
    assert_eq!(review(&project).exits(0).json()["existing"], json!(1));
    project.write("prod/main.tf", format!("{call}{}", unguarded("carts")));
    review(&project).exits(1).prints("carts");
}

#[test]
fn an_old_finding_is_only_counted() {
    let project = production(&unguarded("orders"));
    project.write("prod/main.tf", format!("# A note.\n{}", unguarded("orders")));
    let document = review(&project).exits(0).json();
    assert_eq!(
        (&document["findings"], &document["existing"], &document["affected"]),
        (&json!([]), &json!(1), &json!([]))
    );
    let run = project.run(&["review"]).exits(0).prints("1 finding was there before");
    assert!(run.stdout.starts_with("Passed: "), "{}", run.stdout);
    project.run(&["check", "--base=HEAD"]).exits(1);
}

#[test]
fn a_finding_stays_old_when_its_block_file_and_root_move() {
    let project = production(&format!("{}output \"a\" {{ value = local.gone }}\n", unguarded("orders")));
    std::fs::remove_dir_all(project.path("prod")).unwrap();
    project.write("live/prod/backend.tf", backend("prod"));
    project.write("live/prod/outputs.tf", "\noutput \"a\" { value = local.gone }\n");
    let moved = "moved {\n  from = aws_db_instance.orders\n  to = aws_db_instance.main\n}\n";
    project.write("live/prod/db.tf", database("main", "orders", "postgres", "") + moved);
    assert_eq!(review(&project).exits(0).json()["existing"], 2);
}

#[test]
fn a_fault_that_a_change_puts_into_unused_code_keeps_its_level() {
    let project = production(&guarded("mysql"));
    project.write("dns/main.tf", "provider \"aws\" {}\nresource \"aws_route53_zone\" \"main\" { name = var.zone }\n");
    project.write("modules/queue/main.tf", "variable \"name\" {}\noutput \"name\" { value = var.nmae }\n");
    project.run(&["check", "--select=evaluation-error"]).exits(0).prints("2 notes");
    project.run(&["review", "--select=evaluation-error"]).exits(1).prints("2 errors");
}

#[test]
fn a_rename_without_a_move_brings_only_that_fault() {
    let project = production(&unguarded("orders"));
    project.write("prod/main.tf", database("main", "orders", "postgres", ""));
    let findings = review(&project).exits(1).findings();
    assert!(matches!(&findings[..], [only] if only.starts_with("missing-moved")), "{findings:?}");
    project.run(&["review", "--fix"]).exits(0).prints("has moved to");
}

#[test]
fn a_finding_is_new_at_another_object_among_many_alike() {
    let project = production(&["a", "b", "c", "d"].map(unguarded).concat());
    project.write("prod/payments.tf", unguarded("payments"));
    assert_eq!(review(&project).exits(1).findings(), ["unprotected-stateful prod/payments.tf:1"]);
}

#[test]
fn another_stray_key_is_new_and_one_fewer_is_not() {
    let project = production("variable \"size\" { default = 1 }\n");
    project.write("prod/terraform.tfvars", "colour = 1\nweight = 2\n");
    project.commit();
    project.write("prod/terraform.tfvars", "weight = 2\n");
    review(&project).exits(0);
    project.write("prod/terraform.tfvars", "colour = 1\nweight = 2\nheight = 3\n");
    review(&project).exits(1);
}

#[test]
fn a_finding_is_new_in_another_environment() {
    let project = Project::new(crate::projects::SMALL_QUEUE);
    project.commit();
    project.write("live/prod/main.tf", project.read("live/prod/main.tf").replace("86400", "60"));
    assert_eq!(review(&project).exits(1).json()["findings"][0]["environments"], json!(["prod"]));
}

#[test]
fn an_approval_counts_once_and_for_one_object() {
    let line = "# infralint: approve aws_db_instance.orders -- REASON";
    let approval = line.replace("REASON", "restored from a dump") + "\r\n";
    let other = |engine| database("carts", "carts", engine, "deletion_protection = true");
    let project = production(&(guarded("mysql") + &other("mysql")));

    project.write("prod/main.tf", guarded("postgres") + &other("mysql"));
    project.run(&["review"]).exits(1).prints("Losses in production").prints(line);
    project.write("prod/main.tf", format!("{approval}{}{}", guarded("postgres"), other("postgres")));
    project.run(&["review"]).exits(1).prints("approve aws_db_instance.carts");
    project.write("prod/main.tf", format!("{approval}{}{}", guarded("postgres"), other("mysql")));
    project
        .run(&["review", "--format=markdown"])
        .exits(0)
        .prints("is replaced in `prod`. Approved: `restored from a dump`");
    assert_eq!(review(&project).json()["approved"][0]["address"], "aws_db_instance.orders");

    project.commit();
    project.run(&["check", "--base=HEAD"]).exits(0).omits("approve");
    project.write("prod/main.tf", guarded("mariadb") + &other("mysql"));
    project.write("prod/notes.tf", &approval);
    project.run(&["review"]).exits(1).prints("forced-replacement");
}

#[test]
fn an_approval_in_dev_does_not_cover_production() {
    let project = production(&guarded("mysql"));
    project.write("dev/main.tf", backend("dev") + &guarded("mysql"));
    project.commit();
    let approval = "# infralint: approve aws_db_instance.orders -- test data\n";
    project.write("dev/main.tf", format!("{approval}{}{}", backend("dev"), guarded("postgres")));
    project.write("prod/main.tf", guarded("postgres"));
    let findings = review(&project).exits(1).findings();
    assert!(matches!(&findings[..], [only] if only.starts_with("forced-replacement prod/")), "{findings:?}");
}

#[test]
fn an_approval_may_be_pasted_with_other_spaces() {
    let project = production(&guarded("mysql"));
    for space in ["\u{a0}", "\t"] {
        let approval = "# infralint: approve aws_db_instance.orders -- restored\n".replace(' ', space);
        project.write("prod/main.tf", approval + &guarded("postgres"));
        assert_eq!(review(&project).exits(0).json()["approved"][0]["reason"], "restored");
    }
}

#[test]
fn an_approval_that_approves_nothing_is_reported() {
    let project = production(&guarded("mysql"));
    for (comment, fault) in
        [("aws_db_instance.order -- meant", "does not destroy"), ("aws_db_instance.orders", "no reason")]
    {
        project.write("prod/main.tf", format!("# infralint: approve {comment}\n{}", guarded("postgres")));
        project.run(&["review"]).exits(1).prints(fault).prints("forced-replacement");
    }
}

#[test]
fn a_merge_is_not_blocked_by_what_either_parent_has() {
    let project = production(&guarded("mysql"));
    project.git(&["branch", "topic"]);
    project.write("prod/main.tf", unguarded("carts"));
    project.commit();
    project.git(&["switch", "--quiet", "topic"]);
    project.write("notes.txt", "a");
    project.commit();
    project.git(&["merge", "--quiet", "--no-commit", "main"]);
    project.run(&["review", "--hook"]).exits(0);
    project.write("prod/main.tf", unguarded("carts") + &unguarded("payments"));
    project.run(&["review", "--hook"]).exits(1).prints("warning[unprotected-stateful]").omits("error[");
}

#[test]
fn equal_changes_are_said_once_and_the_comment_fits() {
    let queue =
        |delay| format!("variable \"n\" {{}}\nresource \"aws_sqs_queue\" \"q\" {{\n  delay_seconds = {delay}\n}}\n");
    let project = Project::new(&format!("--- modules/q/main.tf\n{}", queue("1")));
    for n in 0..400 {
        let call = format!("module \"q\" {{\n  source = \"../../modules/q\"\n  n = {n}\n}}\n");
        project.write(&format!("prod/a-service-with-a-long-name-{n}/main.tf"), backend(&n.to_string()) + &call);
    }
    project.commit();
    project.write("modules/q/main.tf", queue("2"));
    let comment = project.run(&["review", "--format=markdown"]).exits(0).prints("In each of 400 deployments").stdout;
    assert_eq!(comment.matches("delay_seconds").count(), 1);
    project.write("modules/q/main.tf", queue("var.n + 2\n  name_prefix = \"${var.n}-${join(\"-\", range(99))}\""));
    assert!(project.run(&["review", "--format=markdown"]).prints("There is no room here").stdout.len() < 65_536);
}

#[test]
fn a_hand_over_is_one_sentence() {
    let queues = "resource \"aws_sqs_queue\" \"q\" {\n  count = 9\n  name = \"q${count.index}\"\n}\n";
    let project = Project::new(&format!(
        "--- prod/old/main.tf\n{}{queues}--- prod/new/main.tf\n{}",
        backend("old"),
        backend("new")
    ));
    project.commit();
    project.write(
        "prod/old/main.tf",
        backend("old") + "removed {\n  from = aws_sqs_queue.q\n  lifecycle { destroy = false }\n}\n",
    );
    let import = "import {\n  for_each = range(9)\n  to = aws_sqs_queue.q[each.key]\n  id = \"https://sqs.example/1/q${each.key}\"\n}\n";
    project.write("prod/new/main.tf", backend("new") + queues + import);
    project.run(&["review"]).exits(0).prints("9 forgotten in `prod/old`, 9 imported in `prod/new`").omits("q[3]");
}

#[test]
fn annotations_keep_to_githubs_limit() {
    let project = production("");
    (0..12).for_each(|n| project.write(&format!("prod/{n}.tf"), crate::projects::BROKEN));
    let log = project.run(&["review", "--format=github"]).exits(1).prints("3 more are in the log").stdout;
    assert_eq!((log.matches("::error ").count(), log.matches("\nerror: ").count()), (10, 3));
}

#[test]
fn strict_fails_on_what_is_unseen() {
    let project = production(&guarded("mysql"));
    project.write(".terraform-version", "1.15.5\n");
    project.run(&["review"]).exits(0).prints("1 part of it could not be judged");
    project.run(&["review", "--strict"]).exits(1).prints(".terraform-version");
}

#[test]
fn a_folder_named_like_the_command_is_pointed_out() {
    let project = production(&guarded("mysql"));
    project.run(&["review"]).omits("both a command");
    project.write("review/main.tf", "");
    project.run(&["review"]).exits(0).complains("`infralint check review`");
    project.run(&["check", "review"]).omits("both a command");
}

#[test]
fn affected_goes_by_value_and_puts_a_state_before_its_readers() {
    let project = Project::new(
        "--- modules/net/main.tf\nvariable \"env\" {}\noutput \"size\" { value = { dev = 1, prod = 3 }[var.env] }\n",
    );
    for env in ["dev", "prod"] {
        let call = format!("module \"net\" {{\n  source = \"../../modules/net\"\n  env = \"{env}\"\n}}\n");
        let output = "output \"size\" { value = module.net.size }\n";
        project.write(&format!("{env}/net/main.tf"), backend(&format!("{env}/net")) + &call + output);
        let config = format!("config = {{ bucket = \"states\", key = \"{env}/net\" }}");
        let read = format!("data \"terraform_remote_state\" \"net\" {{\n  backend = \"s3\"\n  {config}\n}}\n");
        let uses = "resource \"terraform_data\" \"a\" { input = data.terraform_remote_state.net.outputs.size }\n";
        project.write(&format!("{env}/app/main.tf"), backend(&format!("{env}/app")) + &read + uses);
    }
    project.commit();
    let affected = || {
        let document = project.run(&["affected", "--format=json"]).exits(0).json();
        json!(
            document["affected"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| json!([it["root"], it["stage"], it["because"]]))
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(affected(), json!([]));

    project.write("modules/net/main.tf", project.read("modules/net/main.tf").replace("= 3", "= 4"));
    assert_eq!(affected(), json!([["prod/net", 0, ["modules/net/main.tf"]], ["prod/app", 1, ["prod/net"]]]));
    project.run(&["affected"]).prints("Stage 1\n  prod/app").prints("2 of 4 deployments");

    project.commit();
    project.write("dev/net/.terraform-version", "1.15.5");
    assert_eq!(affected(), json!([["dev/net", 0, ["dev/net/.terraform-version"]], ["dev/app", 1, ["dev/net"]]]));
}

#[test]
fn a_unit_is_affected_by_any_environment_of_a_dependency_that_has_several() {
    let project = Project::new(
        r#"
--- app/terragrunt.hcl
inputs = read_terragrunt_config("../vars/${get_env("ENV")}.hcl").locals
--- app/main.tf
variable "name" {}
output "name" { value = var.name }
--- web/terragrunt.hcl
dependency "app" { config_path = "../app" }
inputs = { name = dependency.app.outputs.name }
--- web/main.tf
variable "name" {}
resource "terraform_data" "a" { input = var.name }
--- vars/dev.hcl
locals { name = "a" }
--- vars/prod.hcl
locals { name = "b" }
"#,
    );
    project.commit();
    project.run(&["affected"]).exits(0).omits("web");
    project.run(&["diff", "--base=HEAD", "--strict"]).exits(0);
    project.write("vars/prod.hcl", "locals { name = \"c\" }");
    project.run(&["affected"]).exits(0).prints("Stage 1\n  web");
}

#[test]
fn a_gap_in_a_shared_file_affects_only_the_units_that_change() {
    let project =
        Project::new("--- root.hcl\ninputs = merge(jsondecode(run_cmd(\"one\")), jsondecode(run_cmd(\"two\")))");
    for unit in ["prod/app", "prod/net"] {
        project.write(&format!("{unit}/terragrunt.hcl"), "include { path = find_in_parent_folders(\"root.hcl\") }\n");
        project.write(&format!("{unit}/main.tf"), "resource \"terraform_data\" \"a\" { input = 1 }\n");
    }
    project.commit();
    project.write("prod/app/main.tf", "resource \"terraform_data\" \"a\" { input = 2 }\n");
    let roots = |command: &[&str]| {
        let document = project.run(command).exits(0).json();
        Json::from_iter(document["unseen"].as_array().unwrap().iter().map(|unseen| unseen["roots"].clone()))
    };
    project.run(&["affected"]).prints("1 of 2 deployments");
    assert_eq!(roots(&["review", "--format=json"]), json!([["prod/app"]]));
    assert_eq!(roots(&["check", "--base=HEAD", "--format=json"]), json!([["prod/app"], ["prod/net"]]));
}

#[test]
fn a_warning_of_a_later_typo_is_left_to_the_review_of_that_typo() {
    let project = production("");
    project.write("prod/main.tf", "variable \"name\" {}\nresource \"aws_s3_bucket\" \"a\" { bucket = var.name }\n");
    project.write("prod/terraform.tfvars", "name = \"ledger\"\n");
    project.run(&["check"]).exits(1).prints("parameterised-immutable");
    review(&project).exits(0).prints("parameterised-immutable");
    project.write("lint.toml", "[rules]\nparameterised-immutable = \"warning\"\n");
    review(&project).exits(1);
    project.commit();
    project.write("prod/terraform.tfvars", "name = \"leger\"\n");
    review(&project).exits(1).prints("forced-replacement");
}

#[test]
fn an_inserted_block_is_shown_alone_and_once() {
    let distributions = |paths: &[&str]| {
        let behaviour = |path: &&str| {
            let origin = format!("origin-of-{}", path.repeat(30));
            format!("ordered_cache_behavior {{\npath_pattern = \"/{path}\"\ntarget_origin_id = \"{origin}\"\n}}\n")
        };
        let blocks: String = paths.iter().map(behaviour).collect();
        format!("resource \"aws_cloudfront_distribution\" \"site\" {{\ncount = 3\n{blocks}}}\n")
    };
    let project = production(&distributions(&["images", "fonts"]));
    project.write("prod/main.tf", distributions(&["avatars", "images", "fonts"]));
    let shown = project.run(&["review", "--format=markdown"]).exits(0).stdout;
    let times =
        ["/avatars", "/images", "as for aws_cloudfront_distribution.site[0]"].map(|it| shown.matches(it).count());
    assert_eq!(times, [1, 0, 2], "{shown}");
}
