//! Hostile input: each limit is named, the rest is still checked, and nothing outside the repository is read.

use crate::harness::{Project, Run};

const BYSTANDER: &str = "--- other/prod/main.tf\nmodule \"lost\" { source = \"./absent\" }\n";

/// Checks a production root with this text, beside a root with a fault that must still be found.
fn check(text: &str) -> Run {
    let project =
        Project::new(&format!("{BYSTANDER}--- app/prod/main.tf\n{text}\nresource \"terraform_data\" \"z\" {{}}\n"));
    project.run(&["--format", "concise"]).exits(1).prints("module-source-missing")
}

#[track_caller]
fn passes_a_limit(text: &str) {
    check(text).prints("limit-exceeded").prints("limit of");
}

/// Locals `l0` to `lN`, each made from the one before, which `step` calls `@`.
fn chain(first: &str, step: &str, length: usize) -> String {
    let links = (1..=length).map(|at| format!("l{at} = {}\n", step.replace('@', &format!("local.l{}", at - 1))));
    format!("locals {{\nl0 = {first}\n{}}}", links.collect::<String>())
}

fn local(expression: &str) -> String {
    format!("locals {{\na = {expression}\n}}")
}

#[test]
fn too_many_instances() {
    passes_a_limit("resource \"terraform_data\" \"a\" { count = 2000000000 }");
}

#[test]
fn strings_and_lists_that_double() {
    passes_a_limit(&chain("\"ab\"", "\"${@}${@}\"", 64));
    passes_a_limit(&chain("[1]", "[@, @]", 64));
    passes_a_limit(&chain("[1]", "concat(@, @)", 64));
}

#[test]
fn large_values_add_up_over_a_deployment() {
    let large = chain("\"ab\"", "\"${@}${@}\"", 22);
    let copies: String = (0..500).map(|at| format!("copy{at} = \"${{local.l22}}{at}\"\n")).collect();
    check(&format!("{large}\nlocals {{\n{copies}}}")).prints("the deployment takes more than the limit");
}

#[test]
fn an_unknown_that_doubles_stays_small() {
    check(&format!("variable \"v\" {{}}\n{}", chain("var.v", "f(@, @)", 200).replace("f(", "max(")))
        .omits("limit-exceeded");
}

#[test]
fn huge_products_widths_and_exponents() {
    passes_a_limit(&local("setproduct(range(1000), range(1000), range(1000))"));
    passes_a_limit(&local("format(\"%2000000000d\", 1)"));
    passes_a_limit(&local("\"${1e2000000000}x\""));
    passes_a_limit(&local("indent(2000000000, \"a\\nb\")"));
}

#[test]
fn deep_nesting_and_long_chains() {
    passes_a_limit(&local(&format!("{}1{}", "[".repeat(100_000), "]".repeat(100_000))));
    passes_a_limit(&local(&["1"; 100_000].join(" + ")));
    passes_a_limit(&format!("{}{}", "a {\n".repeat(100_000), "}\n".repeat(100_000)));
    passes_a_limit(&chain("1", "@", 5_000).replace("l0 = 1", "l0 = 1\na = local.l5000"));
}

#[test]
fn a_yaml_alias_bomb() {
    let levels = (1..40).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\\n", at - 1)).collect::<String>();
    passes_a_limit(&local(&format!("yamldecode(\"a0: &a0 [x]\\n{levels}\")")));
}

#[test]
fn an_oversized_file() {
    passes_a_limit(&"# padding\n".repeat(2 << 20));
}

#[test]
fn cycles_of_locals_and_modules() {
    check("locals {\na = local.b\nb = local.a\n}").prints("evaluation-error");
    check("module \"a\" { source = \"./m\" }\n--- app/prod/m/main.tf\nmodule \"b\" { source = \"./\" }")
        .prints("calls itself");
}

#[test]
fn an_object_of_many_keys_is_within_the_limits() {
    let entries: String = (0..100_000).map(|at| format!("k{at} = {at}\n")).collect();
    check(&local(&format!("{{\n{entries}}}[\"k100000\"]"))).prints("evaluation-error").omits("limit-exceeded");
}

#[test]
fn a_base_cannot_be_a_git_option() {
    let project = Project::new(BYSTANDER);
    project.commit();
    project.run(&["--base=--output=written"]).exits(2);
    assert!(!project.path("written").exists());
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_repository_is_read_nor_any_pipe() {
    use std::os::unix::fs::symlink;

    let outer = Project::new(
        r#"
--- outside/note.txt
beyond-the-top
--- outside/main.tf
resource "terraform_data" "beyond-the-top" {}
--- repository/main.tf
module "relative" { source = "../outside" }
module "linked" { source = "./link" }
resource "terraform_data" "reads" {
  input            = [file("../outside/note.txt"), file("link/note.txt"), file("pipe"), file("loop")]
  triggers_replace = [fileset("..", "**"), fileset("link", "*"), templatefile("link/note.txt", {})]
}
"#,
    );
    outer.git(&["init", "--quiet", "repository"]);
    for (link, target) in [("link", "../outside"), ("linked.tf", "../outside/main.tf"), ("loop", "loop"), ("up", ".")] {
        symlink(target, outer.path("repository").join(link)).unwrap();
    }
    for pipe in ["repository/pipe", "repository/pipe.tf"] {
        assert!(std::process::Command::new("mkfifo").arg(outer.path(pipe)).status().unwrap().success());
    }
    outer
        .run(&["inspect", "--format", "json", "repository"])
        .exits(0)
        .prints("terraform_data.reads")
        .omits("beyond-the-top")
        .omits("note.txt");
}
