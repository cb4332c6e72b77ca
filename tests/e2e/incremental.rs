//! An editor revises one project edit after edit. That must give what a cold run gives.

use std::collections::BTreeMap;
use std::sync::Arc;

use infralint_core::{Config, Linter, Selection};
use infralint_eval::Project;
use infralint_scan::{RepoPath, Snapshot};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Each file with the texts that it may have, the first being where it starts. An empty one means no file.
const FILES: &[(&str, &[&str])] = &[
    (
        "modules/store/main.tf",
        &[
            "variable \"name\" {}\nresource \"aws_s3_bucket\" \"a\" { bucket = var.name }\noutput \"id\" { value = var.name }",
            "variable \"name\" {}\nresource \"aws_s3_bucket\" \"b\" { bucket = var.name }\noutput \"id\" { value = var.name }",
            "variable \"name\" {}\nresource \"aws_s3_bucket\" \"a\" { bucket = \"acme-prod\" }\noutput \"id\" { value = 1 }",
            "variable \"name\" {",
            "",
        ],
    ),
    ("modules/store/a_override.tf", &["", "resource \"aws_s3_bucket\" \"a\" { force_destroy = true }"]),
    (
        "dev/store/main.tf",
        &[
            "variable \"name\" {}\nmodule \"s\" {\nsource = \"../../modules/store\"\nname = var.name\n}\noutput \"id\" { value = module.s.id }",
            "variable \"name\" {}\nmodule \"s\" {\nsource = \"../../modules/store\"\nname = file(\"name.txt\")\n}",
            "",
        ],
    ),
    ("dev/store/name.txt", &["acme-dev", "acme-prod", ""]),
    ("dev/store/terraform.tfvars", &["name = \"acme-dev\"", "name = \"acme-prod\"", "nmae = 1", "name = ", ""]),
    ("dev/store/z.auto.tfvars", &["", "name = \"acme-other\""]),
    (
        "dev/store/backend.tf",
        &[
            "terraform {\nbackend \"gcs\" {\nbucket = \"state\"\nprefix = \"dev\"\n}\n}",
            "terraform {\nbackend \"gcs\" {\nbucket = \"state\"\nprefix = \"prod\"\n}\n}",
            "",
        ],
    ),
    (
        "dev/app/main.tf",
        &[
            "data \"terraform_remote_state\" \"s\" {\nbackend = \"gcs\"\nconfig = { bucket = \"state\", prefix = \"dev\" }\n}\nresource \"aws_sqs_queue\" \"q\" { name = data.terraform_remote_state.s.outputs.id }",
            "data \"terraform_remote_state\" \"s\" {\nbackend = \"gcs\"\nconfig = { bucket = \"state\", prefix = \"prod\" }\n}\nresource \"aws_sqs_queue\" \"q\" { name = data.terraform_remote_state.s.outputs.id }",
        ],
    ),
    (
        "prod/store/main.tf",
        &[
            "terraform {\nbackend \"gcs\" {\nbucket = \"state\"\nprefix = \"prod\"\n}\n}\nmodule \"s\" {\nsource = \"../../modules/store\"\nname = \"acme-prod\"\n}\noutput \"id\" { value = module.s.id }",
            "# infralint: allow-file leakage -- a test\nmodule \"s\" { source = \"../../modules/store\" }",
        ],
    ),
    (
        "stage/terragrunt.hcl",
        &["", "include { path = find_in_parent_folders(\"root.hcl\") }\nterraform { source = \"../modules/store\" }"],
    ),
    ("root.hcl", &["inputs = { name = \"acme-stage\" }", "inputs = { name = \"acme-prod\" }", ""]),
    (
        ".github/workflows/apply.yml",
        &["", "jobs:\n  prod:\n    steps:\n      - run: terraform -chdir=dev/store apply\n"],
    ),
];

type Files = BTreeMap<&'static str, &'static str>;

fn linter() -> Linter {
    Linter::new(Config::defaults(infralint::registry()), &Selection::default()).unwrap()
}

fn snapshot(files: &Files) -> Snapshot {
    Snapshot::from_files(files.iter().filter(|(_, text)| !text.is_empty()).map(|(path, text)| (*path, *text)))
}

fn first_files() -> Files {
    FILES.iter().map(|(path, texts)| (*path, texts[0])).collect()
}

/// The findings and every evaluated value, as text.
fn outcome(linter: &Linter, head: &Arc<Project>, base: &Arc<Project>) -> String {
    let instances = head.evaluations().flat_map(|evaluation| &evaluation.instances);
    let values: Vec<_> = instances.map(|instance| format!("{} {}", instance.address, instance.attributes)).collect();
    let analysis = linter.analyse(head, Some(base));
    let unseen: Vec<_> = analysis.unseen().iter().map(|unseen| &unseen.gap).collect();
    let findings: Vec<_> =
        analysis.folded().into_iter().map(|it| (it.location, it.message, it.related, it.environments)).collect();
    format!("{findings:#?}\n{unseen:#?}\n{:?}\n{values:#?}", analysis.summary())
}

#[test]
fn a_revised_project_equals_a_cold_one() {
    let edit = (0..FILES.len()).prop_flat_map(|file| (Just(FILES[file].0), prop::sample::select(FILES[file].1)));
    let settings =
        ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let result = TestRunner::new(settings).run(&prop::collection::vec(edit, 1..10), |edits| {
        let (warm, mut files) = (linter(), first_files());
        let mut head = warm.head(None, snapshot(&files));
        let base = warm.revised(&head, snapshot(&files));
        for (path, text) in edits {
            files.insert(path, text);
            let edited =
                if text.is_empty() { snapshot(&files) } else { head.snapshot().with_buffer(RepoPath::new(path), text) };
            head = warm.head(Some(&head), edited);

            let cold = linter();
            let expected = outcome(&cold, &cold.project(snapshot(&files)), &cold.project(snapshot(&first_files())));
            prop_assert_eq!(outcome(&warm, &head, &base), expected);
        }
        Ok(())
    });
    result.unwrap();
}

#[test]
fn only_affected_deployments_are_evaluated_again() {
    let linter = linter();
    let before = linter.project(snapshot(&first_files()));
    let edited = before.snapshot().with_buffer(RepoPath::new("dev/store/terraform.tfvars"), "name = \"acme-new\"");
    let after = linter.revised(&before, edited);
    let again = before.evaluations().zip(after.evaluations()).filter(|(old, new)| !Arc::ptr_eq(old, new));
    assert_eq!(again.map(|(_, new)| new.root().as_str()).collect::<Vec<_>>(), ["dev/app", "dev/store"]);
}
