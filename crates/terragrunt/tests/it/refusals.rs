use crate::{INCLUDE, input, load, project, unit};

#[track_caller]
fn check(config: &str, others: &[(&str, &str)], expected: &str) {
    let problems = load(&project(config, others)).problems;
    let shown: Vec<_> = problems.iter().map(|it| format!("{:?} {} {}", it.kind, it.location, it.message)).collect();
    assert!(matches!(&shown[..], [only] if only.starts_with(expected)), "{shown:#?}");
}

fn reading(path: &str) -> String {
    format!("locals {{\n  a = read_terragrunt_config(\"{path}\")\n  b = read_terragrunt_config(\"{path}\")\n}}")
}

#[test]
fn each_refusal_is_reported_once_at_its_line() {
    const AT: &str = "Invalid live/app/terragrunt.hcl";
    check(INCLUDE, &[], &format!("{AT}:2:10 no folder above `live/app` holds `root.hcl`"));
    check("include {\n  path = \"../x.hcl\"\n}", &[], &format!("{AT}:2:10 the included file `live/x.hcl`"));
    check(INCLUDE, &[("root.hcl", INCLUDE)], "Invalid root.hcl:1:1 this file is itself included");
    check("include {\n  path = \"terragrunt.hcl\"\n}", &[], &format!("{AT}:1:1 this file is itself included"));
    check("inputs = { a = local.b }", &[], &format!("{AT}:1:16 `local.b` is not declared"));
    check("inputs = { a = dependency.b.outputs.c }", &[], &format!("{AT}:1:16 `dependency.b` is not declared"));
    check("inputs = { a = var.b }", &[], &format!("{AT}:1:16 Terragrunt has no variable"));
    check("locals {\n  a = local.b\n  b = local.c\n  c = local.b\n}", &[], &format!("{AT}:3:3 `local.b` depends on"));
    let generate = "generate \"a\" {\n  path = \"a.tf\"\n  contents = <<EOF\nlocals {}\n}\nEOF\n}";
    check(generate, &[], "Syntax live/app/terragrunt.hcl:5:1 the generated file `a.tf` does not parse");
    let cycle = "inputs = read_terragrunt_config(\"a.hcl\")";
    check(cycle, &[("live/app/a.hcl", cycle)], "Invalid live/app/a.hcl:1:10 `live/app/a.hcl` reads itself");
}

#[test]
fn a_file_that_does_not_parse_is_not_taken_as_empty() {
    let config = format!("{INCLUDE}inputs = {{ a = 1, b = dependency.net.outputs.id }}");
    check(&config, &[("root.hcl", "inputs = {")], "Syntax root.hcl:1:");
    let unit = load(&project(&config, &[("root.hcl", "inputs = {")]));
    assert!(!unit.is_complete && input(&unit, "a") == 1 && input(&unit, "other") == "(unknown)");
}

#[test]
fn a_file_that_a_build_step_may_write_is_no_fault() {
    let unit = unit("inputs = { a = read_tfvars_file(find_in_parent_folders(\"secrets.tfvars\")), b = 1 }", &[]);
    assert!(input(&unit, "a") == "(unknown)" && input(&unit, "b") == 1);
}

#[test]
fn a_fault_in_a_file_that_is_read_can_be_caught() {
    let faulty = [("live/app/a.hcl", "locals {\n  a = find_in_parent_folders(\"absent.hcl\")\n}")];
    assert_eq!(input(&unit("inputs = { a = try(read_terragrunt_config(\"a.hcl\").locals.a, 7) }", &faulty), "a"), 7);
    check(&reading("a.hcl"), &faulty, "Invalid live/app/a.hcl:2:7 no folder above");
}

#[test]
fn long_chains_are_evaluated_or_refused_at_once() {
    let chain: String = (0..5000).map(|index| format!("  l{index} = local.l{}\n", index + 1)).collect();
    assert_eq!(input(&unit(&format!("locals {{\n{chain}  l5000 = 7\n}}\ninputs = {{ a = local.l0 }}"), &[]), "a"), 7);

    let files: Vec<_> =
        (0..100).map(|index| (format!("{index}.hcl"), reading(&format!("{}.hcl", index + 1)))).collect();
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let problems = load(&project(&reading("../../0.hcl"), &files)).problems;
    assert!(problems.iter().any(|problem| problem.message.contains("more than 16 files deep")), "{problems:?}");
}
