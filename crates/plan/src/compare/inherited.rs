//! Values that an instance takes from its provider's configuration.

use infralint_eval::Instance;
use infralint_expr::Value;

/// The provider's arguments that a resource's own argument of the same name falls back on.
const FALLBACKS: [&str; 3] = ["project", "region", "zone"];

/// What the provider's block gives for an argument that the instance leaves unset.
pub(super) fn fallback(instance: &Instance, name: &str) -> Option<Value> {
    instance.provider.as_ref().filter(|_| FALLBACKS.contains(&name))?.config.get(name).filter(|value| !value.is_null())
}

/// An attribute of a data source that only reports how its provider is configured.
pub(super) fn reported(source: &Instance, name: &str) -> Option<Value> {
    match (source.kind(), name) {
        ("aws_region", "id" | "name" | "region") if source.attributes.len() == Some(0) => fallback(source, "region"),
        ("google_client_config", _) => fallback(source, name),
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
    let is_inherited = |name: &str| own.as_ref().is_none_or(|own| own.get(name).is_none());
    let inherited = || Value::object(defaults.entries().filter(|(name, _)| is_inherited(name)));
    Some((gathered, if defaults.is_mapping() { inherited() } else { defaults.clone() }))
}
