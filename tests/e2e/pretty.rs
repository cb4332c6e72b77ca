//! The formats for people.

use crate::harness::{Project, Run};
use crate::projects::{SMALL_QUEUE, bucket};

#[test]
fn a_finding_shows_the_way_of_its_value_across_files() {
    let expected = r#"
warning[short-retention]: Messages expire within the hour.
   ╭─[modules/queue/main.tf:4:3]
 4 │   message_retention_seconds = var.retention
   ·   ─────────────────────────────────────────
   ├─[modules/queue/main.tf:1:1] through `var.retention`
 1 │ variable "retention" {}
   ├─[live/dev/main.tf:5:3] `retention` is passed here
 5 │   retention = var.retention
   ├─[live/dev/main.tf:1:1] through `var.retention`
 1 │ variable "retention" {}
   ├─[live/dev/terraform.tfvars:1:1] `retention` is given here
 1 │ retention = 60
   ├─[modules/queue/main.tf:3:1] `aws_sqs_queue.jobs` is declared here
 3 │ resource "aws_sqs_queue" "jobs" {
   ├─[live/dev/main.tf:3:1] in this module
 3 │ module "queue" {
   ╰────
  in: dev
  help: Keep them longer.

1 warning. Checked 4 files, 2 deployments (dev and prod) and 2 resources.
"#;
    assert_eq!(Project::new(SMALL_QUEUE).run(&[]).exits(1).stdout, expected.trim_start());
}

#[test]
fn a_fault_in_a_module_with_many_callers_still_fits_the_screen() {
    let project =
        Project::new(&SMALL_QUEUE.replace("= var.retention\n}\n--- live/dev/main", "= 60\n}\n--- live/dev/main"));
    for team in 0..20 {
        project.write(&format!("team{team}/dev/main.tf"), project.read("live/prod/main.tf"));
    }
    let run = project.run(&[]).prints("1 warning.").prints("also: 19 more places");
    assert_eq!(run.stdout.matches("module \"queue\"").count(), 3);
}

#[test]
fn concise_output_is_a_line_for_each_finding() {
    let run = Project::new(SMALL_QUEUE).run(&["--format=concise"]).complains("1 warning. Checked 4 files");
    assert_eq!(
        run.stdout,
        "modules/queue/main.tf:4:3: warning[short-retention]: Messages expire within the hour. (in dev)\n"
    );
}

#[test]
fn the_closing_line_says_what_could_not_be_analysed() {
    let project = Project::new("--- main.tf\nmodule \"vpc\" {\n  source = \"acme/vpc/aws\"\n}\n");
    project.run(&[]).exits(0).prints("No findings. Checked 1 file").prints("Not analysed: 1 remote module call");
}

#[test]
fn deleted_code_is_shown_as_the_base_had_it() {
    let project = Project::new(&format!("--- before: main.tf\n{}--- after: main.tf\n", bucket("uploads")));
    let base = project.git(&["rev-parse", "--short=7", "HEAD"]);
    let run = project.run(&["--base=HEAD", "--select=stateful-destroy"]).exits(1);
    run.prints(&format!("[main.tf:1:1 (as of {base})]")).prints("│ resource \"aws_s3_bucket\" \"uploads\"");
}

#[test]
fn colour_is_used_only_when_it_is_wanted() {
    let project = Project::new(SMALL_QUEUE);
    let is_coloured = |choice: &str, variables: &[&str]| {
        let mut command = project.command(&["--color", choice]);
        Run::of(command.envs(variables.iter().map(|name| (name, "1"))), "").stdout.contains('\u{1b}')
    };
    assert!(!is_coloured("auto", &[]));
    assert!(is_coloured("auto", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("auto", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(is_coloured("always", &["NO_COLOR"]));
    assert!(!is_coloured("never", &["CLICOLOR_FORCE"]));
    project.run(&["--color=always", "--format=json"]).omits("\u{1b}");
}

#[test]
fn prose_wraps_at_the_width_of_the_terminal() {
    let project = Project::new(SMALL_QUEUE);
    Run::of(project.command(&[]).env("COLUMNS", "50"), "").prints("Messages expire within\n  the hour.\n");
}
