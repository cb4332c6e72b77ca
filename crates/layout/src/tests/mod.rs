mod edits;
mod folders;
mod names;
mod settings;
mod states;
mod units;
mod var_files;
mod workspaces;

use infralint_module::Modules;
use infralint_scan::Snapshot;

use crate::{Deployment, Layout, Settings, discover};

type Files<'a> = &'a [(&'a str, &'a str)];

/// A name, a project, and what is expected of each of its deployments.
type Case<'a> = (&'a str, Files<'a>, &'a [&'a str]);

const ROOT: &str = "terraform {\n  backend \"s3\" {}\n}\nresource \"aws_vpc\" \"main\" {}\n";
const MODULE: &str = "variable \"name\" {}\nresource \"aws_vpc\" \"main\" {}\n";

fn layout_with(files: Files, settings: &Settings) -> Layout {
    discover(&Modules::new(Snapshot::from_files(files.iter().copied())), settings)
}

fn layout(files: Files) -> Layout {
    layout_with(files, &Settings::default())
}

fn check(cases: &[Case], describe: fn(&Deployment) -> String) {
    let mut failures = Vec::new();
    for (name, files, expected) in cases {
        let found: Vec<String> = layout(files).deployments.iter().map(|deployment| describe(deployment)).collect();
        if found != *expected {
            failures.push(format!("{name}: found {found:?}, expected {expected:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// `root environment tier`, as far as they are known.
fn placement(deployment: &Deployment) -> String {
    let name = deployment.environment.as_ref().map(|environment| environment.name.to_string());
    let parts = [Some(deployment.root.to_string()), name, deployment.tier().map(|tier| tier.to_string())];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
