//! Values that an instance takes from its provider's configuration.

use infralint_eval::Instance;
use infralint_expr::{Part, Value};
use infralint_syntax::Name;

/// The provider's arguments that a resource's own argument of the same name falls back on.
pub(crate) const FALLBACKS: [&str; 3] = ["project", "region", "zone"];

/// What the provider's block gives for an argument that the instance leaves unset.
pub(crate) fn provider_setting(instance: &Instance, name: &str) -> Option<Value> {
    instance.provider.as_ref().filter(|_| FALLBACKS.contains(&name))?.config.get(name).filter(|value| !value.is_null())
}

/// The attributes of data sources that repeat another: the type, the attribute and its present name.
const SYNONYMS: [(&str, &str, &str); 4] = [
    ("aws_caller_identity", "id", "account_id"),
    ("aws_partition", "id", "partition"),
    ("aws_region", "id", "region"),
    ("aws_region", "name", "region"),
];

/// Data sources whose answer does not depend on the region.
const REGIONLESS: [&str; 4] = ["aws_caller_identity", "aws_canonical_user_id", "aws_iam_", "aws_partition"];

/// The present name of a data source's attribute, if it has another.
pub(super) fn synonym(kind: &str, name: &str) -> Option<&'static str> {
    SYNONYMS.iter().find(|(of, old, _)| (*of, *old) == (kind, name)).map(|(.., new)| *new)
}

/// What a data source takes from its provider's block to say where it looks.
pub(super) fn place(source: &Instance) -> impl Iterator<Item = (Name, Value)> {
    let name = match source.kind().split('_').next() {
        Some("aws") if !REGIONLESS.iter().any(|kind| source.kind().starts_with(kind)) => Some("region"),
        Some("google") if source.kind() != "google_iam_policy" => Some("project"),
        _ => None,
    };
    let inherited = name.filter(|name| source.get(name).is_none());
    inherited.and_then(|name| Some((name.into(), provider_setting(source, name)?))).into_iter()
}

/// An attribute of a data source that only reports how its provider is configured.
pub(super) fn reported(source: &Instance, name: &str) -> Option<Value> {
    match (source.kind(), name) {
        ("aws_region", "region") if source.attributes.len() == Some(0) => provider_setting(source, "region"),
        ("google_client_config", _) => provider_setting(source, name),
        ("aws_caller_identity", "account_id") | ("azurerm_client_config", "subscription_id") => {
            source.provider.as_ref()?.account()
        }
        _ => None,
    }
}

/// The attribute that gathers the provider's default tags or labels, and those of them that the instance does not
/// override.
pub(super) fn default_tags(instance: &Instance) -> Option<(&'static str, Value)> {
    let config = instance.provider.as_ref().map_or_else(Value::null, |provider| provider.config.clone());
    let (gathered, own, defaults) = match instance.kind().split('_').next()? {
        "aws" => {
            let blocks = config.get("default_tags");
            let tags =
                |blocks: Value| if blocks.is_sequence() { blocks.items().next()?.get("tags") } else { Some(blocks) };
            ("tags_all", "tags", blocks.and_then(tags))
        }
        "google" => ("terraform_labels", "labels", config.get("default_labels")),
        _ => return None,
    };
    let defaults = defaults.filter(|defaults| !defaults.is_null()).unwrap_or_else(|| Value::object([]));
    let own = instance.get(own).filter(Value::is_mapping);
    let is_inherited = |name: &str| own.as_ref().is_none_or(|own| Part::of(own).get(name).is_none());
    let inherited = || Value::object(defaults.entries().filter(|(name, _)| is_inherited(name)));
    let is_overridden = defaults.is_mapping() && !Part::of(&defaults).entries().all(|(name, _)| is_inherited(name));
    Some((gathered, if is_overridden { inherited() } else { defaults.clone() }))
}
