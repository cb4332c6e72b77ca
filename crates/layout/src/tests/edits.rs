use std::sync::Arc;

use infralint_module::Modules;
use infralint_scan::{RepoPath, Snapshot};

use super::{MODULE, ROOT};
use crate::{EnvironmentSettings, Layout, Settings, Tier, discover, rediscover};

const READER: &str = "locals {\n  size = { dev = 1, prod = 2 }[terraform.workspace]\n}\n";
const OTHER_READER: &str = "locals {\n  size = { qa = 1, prod = 2 }[terraform.workspace]\n}\n";
const CALLER: &str = "provider \"aws\" {}\nmodule \"db\" {\n  source = \"../db\"\n}\n";
const STATED: &str = "provider \"aws\" {}\nlocals {\n  env = \"alpaca\"\n}\n";
const WORKFLOW: &str = "on: push\njobs:\n  go:\n    steps:\n      - run: terraform -chdir=db apply\n";

/// Each file with the texts that it takes in turn.
const FILES: &[(&str, &[&str])] = &[
    ("app/main.tf", &[CALLER, ROOT, "oops {"]),
    ("db/main.tf", &[MODULE, READER, OTHER_READER]),
    ("envs/alpaca/main.tf", &[ROOT, MODULE, STATED]),
    ("envs/staging/main.tf", &[ROOT, CALLER]),
    ("web/main.tf", &[ROOT, "terraform {\n  backend \"s3\" {}\n}\nvariable \"name\" {}\n"]),
    ("web/backends/prod.hcl", &["bucket = \"a\"\nkey = \"b\"", "bucket = \"a\"\nkey = \"c\""]),
    ("vars/prod.tfvars", &["name = 1", "other = 1"]),
    ("vars/llama.tfvars", &["name = 1", "name = 1\nenv = \"prod\"", "unrelated = 1"]),
    ("root.hcl", &["inputs = { env = \"qa\" }", "inputs = { env = \"wifi\" }"]),
    ("envs/wifi/terragrunt.hcl", &["include {\n  path = \"../../root.hcl\"\n}", ""]),
    (".github/workflows/go.yml", &["", WORKFLOW]),
];

#[test]
fn discovering_again_equals_discovering_afresh() {
    let settings = Settings::default();
    let (mut modules, mut layout) = start();
    let mut seed = 1_usize;
    for _ in 0..300 {
        seed = (seed * 75 + 74) % 65_537;
        let (path, texts) = FILES[seed % FILES.len()];
        let edited =
            modules.for_snapshot(modules.snapshot().with_buffer(RepoPath::new(path), texts[seed / 16 % texts.len()]));
        layout = rediscover(&edited, &settings, &modules, &layout);
        modules = edited;
        let afresh = discover(&Modules::new(modules.snapshot().clone()), &settings);
        assert_eq!(outline(&layout), outline(&afresh), "after an edit to {path}");
        assert_eq!(layout.deployments, afresh.deployments, "after an edit to {path}");
    }
}

#[test]
fn an_edit_leaves_other_roots_alone_unless_the_settings_change() {
    let (modules, before) = start();
    let edited = modules.for_snapshot(modules.snapshot().with_buffer(RepoPath::new("app/main.tf"), ROOT));
    let staging = |layout: &Layout| Arc::clone(&layout.deployments_of(&RepoPath::new("envs/staging"))[0]);
    let after = rediscover(&edited, &Settings::default(), &modules, &before);
    assert!(Arc::ptr_eq(&staging(&before), &staging(&after)));

    let mut settings = Settings::default();
    let declared = EnvironmentSettings { tier: Some(Tier::Production), ..EnvironmentSettings::default() };
    settings.environments.insert("staging".to_owned(), declared);
    assert_eq!(staging(&rediscover(&edited, &settings, &modules, &before)).tier(), Some(Tier::Production));
}

fn start() -> (Modules, Layout) {
    let modules = Modules::new(Snapshot::from_files(FILES.iter().map(|(path, texts)| (*path, texts[0]))));
    let layout = discover(&modules, &Settings::default());
    (modules, layout)
}

fn outline(layout: &Layout) -> Vec<String> {
    let folders = layout.folders.iter();
    folders
        .map(|(path, folder)| format!("{path} {} {:?} {:?}", folder.is_root, folder.callers, folder.environment))
        .collect()
}
