//! What the pipelines of any CI service set, read as plain YAML and not played through.

use infralint_scan::{RepoPath, Snapshot};

use crate::yaml::{self, Node};

/// Parts of the paths under which CI services look for pipelines.
const PLACES: [&str; 6] = [".github/workflows/", ".gitlab-ci", ".circleci/", "pipeline", "buildspec", "cloudbuild"];
/// The keys under which a setting that is written as a mapping has its value, or lists those that it may have.
const VALUES: [&str; 3] = ["name", "options", "values"];

/// One text that a pipeline gives a key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineSetting {
    /// The pipeline.
    pub path: RepoPath,
    /// The key as it is written.
    pub key: String,
    /// The text, with no expression in it resolved.
    pub value: String,
}

/// What the project's pipelines give the wanted keys, at any depth. It is empty unless one of them speaks of Terraform
/// or OpenTofu.
pub fn pipeline_settings(snapshot: &Snapshot, is_wanted: fn(&str) -> bool) -> Vec<PipelineSetting> {
    let is_pipeline = |path: &&RepoPath| {
        matches!(path.extension(), Some("yml" | "yaml")) && PLACES.iter().any(|place| path.as_str().contains(place))
    };
    let files: Vec<_> = snapshot.files().iter().filter(is_pipeline).filter_map(|it| snapshot.read(it).ok()).collect();
    let mut found = Vec::new();
    if files.iter().any(|file| ["terraform", "Terraform", "tofu"].iter().any(|tool| file.text().contains(tool))) {
        for file in &files {
            let documents = yaml::parse(file).unwrap_or_default();
            documents.iter().for_each(|document| collect(document, file.path(), is_wanted, &mut found));
        }
    }
    found
}

fn collect(node: &Node, path: &RepoPath, is_wanted: fn(&str) -> bool, found: &mut Vec<PipelineSetting>) {
    if let Node::Sequence(items) = node {
        items.iter().for_each(|item| collect(item, path, is_wanted, found));
    }
    for (key, value) in node.entries() {
        if is_wanted(key.as_str()) {
            let values = value.items().iter().chain(VALUES.iter().flat_map(|inner| value.get(inner).items()));
            let setting =
                |text: &str| PipelineSetting { path: path.clone(), key: key.as_str().into(), value: text.into() };
            found.extend(values.filter_map(Node::as_str).map(setting));
        }
        collect(value, path, is_wanted, found);
    }
}
