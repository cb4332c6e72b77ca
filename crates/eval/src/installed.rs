//! Remote modules that `terraform init` has downloaded.

use infralint_module::{Constraint, Version};
use infralint_scan::{RepoPath, Snapshot};
use serde::Deserialize;

/// A root's `.terraform/modules/modules.json`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Installed {
    modules: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    key: String,
    source: String,
    version: Option<String>,
    dir: String,
}

impl Installed {
    pub(crate) fn manifest(root: &RepoPath) -> RepoPath {
        root.join(".terraform/modules/modules.json")
    }

    /// A manifest that is absent or unreadable installs nothing.
    pub(crate) fn read(snapshot: &Snapshot, root: &RepoPath) -> Self {
        let manifest = snapshot.read(&Self::manifest(root)).ok();
        manifest.and_then(|file| serde_json::from_str(file.text()).ok()).unwrap_or_default()
    }

    /// The folder, from the root, of a copy of `source` at an allowed version. The copy made for the call named `key`
    /// is preferred, but another call's will do: a renamed call has not been installed yet.
    pub(crate) fn find(&self, key: &str, source: &str, version: Option<&str>) -> Option<&str> {
        let constraint = version.map(Constraint::parse);
        let is_allowed = |record: &Record| match (&constraint, record.version.as_deref().and_then(Version::parse)) {
            (Some(Some(constraint)), Some(version)) => constraint.allows(version),
            (constraint, _) => constraint.is_none(),
        };
        let source = canonical(source);
        let copies = self.modules.iter().filter(|record| canonical(&record.source) == source && is_allowed(record));
        copies.min_by_key(|record| record.key != key).map(|record| record.dir.as_str())
    }
}

/// `init` records a source in full: with the registry's host, or with a scheme and `.git`.
fn canonical(source: &str) -> String {
    const PREFIXES: [&str; 6] =
        ["git::", "https://", "ssh://", "git@", "registry.terraform.io/", "registry.opentofu.org/"];
    let bare = PREFIXES.iter().fold(source, |rest, prefix| rest.strip_prefix(prefix).unwrap_or(rest));
    bare.replace(".git", "").replace(':', "/").replace("//", "/")
}
