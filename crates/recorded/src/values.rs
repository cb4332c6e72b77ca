//! From recorded JSON to values with their marks.

use std::collections::BTreeSet;

use infralint_expr::{Symbol, Value, object_hiding_secrets};
use serde_json::Value as Json;

/// Some JSON with its two masks. A mask is `true` for the whole, or else has a mask for each of some parts.
#[derive(Clone, Copy)]
pub(crate) struct Recorded<'a> {
    pub(crate) json: &'a Json,
    pub(crate) sensitive: &'a Json,
    pub(crate) unknown: &'a Json,
}

/// The sensitive strings of one resource. Providers copy them to attributes that Terraform then leaves unmarked, as
/// `terraform_data` does from `input` to `output`.
pub(crate) struct Secrets<'a>(BTreeSet<&'a str>);

impl<'a> Recorded<'a> {
    pub(crate) fn known(json: &'a Json, sensitive: &'a Json) -> Self {
        Self { json, sensitive, unknown: &Json::Null }
    }

    /// The value that is recorded under `name`.
    pub(crate) fn named(self, name: &str, secrets: &Secrets) -> Value {
        self.value(secrets).kept_under(name)
    }

    pub(crate) fn value(self, secrets: &Secrets) -> Value {
        let value = match self.json {
            _ if *self.unknown == true => Value::unknown(Symbol::External("known after apply".into())),
            Json::Array(items) => Value::tuple((0..items.len()).map(|index| self.item(index).value(secrets))),
            Json::Object(known) => {
                // An unknown attribute is left out, and is named only by the mask.
                let unknown = self.unknown.as_object().into_iter().flatten().filter(|(_, mask)| **mask == true);
                let names: BTreeSet<&str> = known.iter().chain(unknown).map(|(name, _)| name.as_str()).collect();
                object_hiding_secrets(
                    names.into_iter().map(|name| (name.into(), self.attribute(name).value(secrets))).collect(),
                )
            }
            Json::String(text) if secrets.0.contains(text.as_str()) => Value::from(text.as_str()).mark_secret(),
            leaf => Value::from_json(leaf),
        };
        if *self.sensitive == true { value.mark_sensitive() } else { value }
    }

    fn attribute(self, name: &str) -> Self {
        Self { json: &self.json[name], sensitive: &self.sensitive[name], unknown: &self.unknown[name] }
    }

    /// A state's mask names its indexes as keys.
    fn item(self, index: usize) -> Self {
        let sensitive =
            if self.sensitive.is_object() { &self.sensitive[index.to_string()] } else { &self.sensitive[index] };
        Self { json: &self.json[index], sensitive, unknown: &self.unknown[index] }
    }
}

impl<'a> Secrets<'a> {
    pub(crate) fn of(objects: &[Recorded<'a>]) -> Self {
        let mut secrets = Self(BTreeSet::new());
        objects.iter().for_each(|object| secrets.gather(*object, false));
        secrets
    }

    fn gather(&mut self, recorded: Recorded<'a>, is_inside: bool) {
        let is_inside = is_inside || *recorded.sensitive == true;
        match recorded.json {
            Json::String(text) if is_inside && !text.is_empty() => drop(self.0.insert(text)),
            Json::Array(items) => (0..items.len()).for_each(|index| self.gather(recorded.item(index), is_inside)),
            Json::Object(entries) => entries.keys().for_each(|name| self.gather(recorded.attribute(name), is_inside)),
            _ => {}
        }
    }
}
