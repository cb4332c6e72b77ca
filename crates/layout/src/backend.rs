//! A root's backend, completed by its backend files.

use std::collections::BTreeMap;

use infralint_expr::{HopKind, Value};
use infralint_module::{Argument, Parsed, Section};
use infralint_scan::{Location, RepoPath};
use infralint_syntax::Name;

use crate::scope::RootScope;
use crate::{StateAddress, Workspace};

/// The settings that choose one state within a store.
const NAMING_SETTINGS: [&str; 7] = ["key", "prefix", "path", "address", "secret_suffix", "schema_name", "workspaces"];

/// A `backend` or `cloud` block with all that is known of its settings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Backend {
    /// `s3`, `gcs`, `cloud` and so on.
    pub kind: Name,
    /// An object: the block merged with its backend files. Nested blocks are objects too.
    pub config: Value,
    /// The block's header.
    pub location: Location,
    /// Whether `init` must be given settings that the project does not hold.
    pub is_partial: bool,
}

impl Backend {
    /// The setting that chooses the state within its store, such as S3's `key`, with its name.
    pub fn naming_setting(&self) -> Option<(&'static str, Value)> {
        let candidates = NAMING_SETTINGS.into_iter();
        candidates.filter_map(|name| Some((name, self.config.get(name)?))).find(|(_, value)| !value.is_null())
    }

    pub(crate) fn new(kind: Name, config: Value, location: Location) -> Self {
        let is_partial = StateAddress::of(&kind, &config, Some("any"), &RepoPath::top()).is_none();
        Self { kind, config, location, is_partial }
    }

    /// Later `amendments` win.
    pub(crate) fn read(block: &Section, amendments: impl Iterator<Item = (Name, Value)>, scope: &RootScope) -> Self {
        let settings: BTreeMap<Name, Value> = settings_of(block, scope).into_iter().chain(amendments).collect();
        let kind = block.label().cloned().unwrap_or_else(|| block.kind().into());
        Self::new(kind, Value::object(settings), block.header())
    }

    pub(crate) fn state(&self, workspace: &Workspace, root: &RepoPath) -> Option<StateAddress> {
        let name = if self.fixed_workspace().is_some() { "default" } else { workspace.name()? };
        let name = self.workspace_prefix().and_then(|prefix| name.strip_prefix(&*prefix)).unwrap_or(name);
        StateAddress::of(&self.kind, &self.config, Some(name), root)
    }

    /// The one workspace that a `cloud` or `remote` block names.
    pub(crate) fn fixed_workspace(&self) -> Option<Name> {
        self.config.get("workspaces")?.get("name")?.to_text()
    }

    /// The prefix of a `remote` backend's workspaces. `terraform.workspace` has it in remote runs, but not in local ones.
    pub(crate) fn workspace_prefix(&self) -> Option<Name> {
        self.config.get("workspaces")?.get("prefix")?.to_text()
    }

    /// Whether it selects workspaces by tag or prefix, and so has no `default`.
    pub(crate) fn needs_workspace(&self) -> bool {
        matches!(&*self.kind, "cloud" | "remote") && self.fixed_workspace().is_none()
    }
}

/// The settings in a file given to `-backend-config`.
pub(crate) fn file_settings(parsed: &Parsed, scope: &RootScope) -> Vec<(Name, Value)> {
    let blocks = parsed.body.blocks.iter().map(|block| nested(&Section::new(&parsed.file, block), scope));
    parsed.arguments().map(|argument| setting(argument, scope)).chain(blocks).collect()
}

/// Whether a backend file chooses one state, and not only the store.
pub(crate) fn names_state(parsed: &Parsed) -> bool {
    NAMING_SETTINGS.iter().any(|name| parsed.body.attribute(name).is_some() || parsed.body.blocks_of(name).count() > 0)
}

/// Whether backends commonly take a setting of this name.
pub(crate) fn is_setting(name: &str) -> bool {
    const STORE_SETTINGS: &str = "acl bucket client_id conn_str container_name dynamodb_table encrypt hostname \
        impersonate_service_account kms_key_id lock_address organization profile region resource_group_name role_arn \
        storage_account_name subscription_id tenant_id unlock_address use_azuread_auth use_lockfile use_oidc \
        workspace_key_prefix";
    NAMING_SETTINGS.contains(&name) || name.starts_with("skip_") || STORE_SETTINGS.split(' ').any(|known| known == name)
}

fn settings_of(block: &Section, scope: &RootScope) -> Vec<(Name, Value)> {
    let blocks = block.sections().map(|section| nested(&section, scope));
    block.arguments().map(|argument| setting(argument, scope)).chain(blocks).collect()
}

fn nested(block: &Section, scope: &RootScope) -> (Name, Value) {
    let settings = Value::object(block.arguments().map(|argument| setting(argument, scope)));
    (block.kind().into(), settings.hop(HopKind::Literal, block.header()))
}

fn setting(argument: Argument, scope: &RootScope) -> (Name, Value) {
    (argument.name().clone(), scope.evaluate(argument.expr(), argument.file).kept_under(argument.name()))
}
