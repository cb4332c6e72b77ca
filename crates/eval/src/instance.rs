//! One evaluated resource.

use std::sync::Arc;

use infralint_address::{InstanceAddress, Key, Mode, ResourceName};
use infralint_catalog::Resource;
use infralint_expr::{HopKind, Value};
use infralint_module::Section;
use infralint_scan::Location;
use infralint_syntax::Name;

use crate::Provider;

/// One instance of a `resource` or `data` block.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Instance {
    /// Its address.
    pub address: InstanceAddress,
    /// The block.
    pub section: Section,
    /// An object of its arguments, as written and not yet converted to the provider's types. Nested blocks of one
    /// kind are a tuple of such objects, or unknown when a `dynamic` block's `for_each` is.
    pub attributes: Value,
    /// The block's `count` or `for_each`.
    pub repetition: Repetition,
    /// Its `lifecycle` block.
    pub lifecycle: Arc<Lifecycle>,
    /// The provider configuration that it uses, unless that is left implicit.
    pub provider: Option<Arc<Provider>>,
    /// Which instance of that configuration it uses, if that has `for_each`.
    pub provider_key: Option<Value>,
    /// The provider's major version, by lock file or constraint. `None` means the newest.
    pub provider_major: Option<u32>,
    /// For an instance inside a downloaded module, the project's own call that leads to it.
    pub vendored_by: Option<Location>,
}

impl Instance {
    /// Its resource type, such as `aws_vpc`.
    pub fn kind(&self) -> &str {
        &self.address.resource.kind
    }

    /// What the catalogue says of its type, in its provider's major version. A data source has no such facts.
    pub fn schema(&self) -> Option<&'static Resource> {
        schema_of(&self.address.resource, self.provider_major)
    }

    /// The place in the project's own code that stands for it: its header, or the call of a downloaded module.
    pub fn location(&self) -> Location {
        self.vendored_by.clone().unwrap_or_else(|| self.section.header())
    }

    /// The first value at a dotted path such as `settings.tier`, unless it is unset or null.
    pub fn get(&self, path: &str) -> Option<Value> {
        if path.bytes().any(|byte| byte == b'.') {
            return self.get_all(path).into_iter().next();
        }
        self.attributes.get(path).filter(|value| !value.is_null())
    }

    /// Every value at a dotted path, through all repeats of the blocks on the way. Nulls are left out.
    pub fn get_all(&self, path: &str) -> Vec<Value> {
        values_at(&self.attributes, path)
    }

    /// The argument that gives one of this instance's values, or else the instance itself.
    pub fn location_of(&self, value: &Value) -> Location {
        let argument = value.origin().trail().into_iter().find(|hop| matches!(hop.kind, HopKind::Attribute(_)));
        argument.filter(|_| self.vendored_by.is_none()).map_or_else(|| self.location(), |hop| hop.location)
    }

    /// Calls `visit` with every value that is not a collection, and the names that lead to it. Indexes are left out.
    pub fn for_each_leaf(&self, visit: &mut dyn FnMut(&[Name], &Value)) {
        self.attributes.for_each_leaf(visit);
    }
}

pub(crate) fn schema_of(resource: &ResourceName, major: Option<u32>) -> Option<&'static Resource> {
    infralint_catalog::resource(&resource.kind, major).filter(|_| resource.mode == Mode::Managed)
}

pub(crate) fn values_at(attributes: &Value, path: &str) -> Vec<Value> {
    fn gather(holder: &Value, path: &str, values: &mut Vec<Value>) {
        let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
        let mut take = |block: &Value| match (block.get(name).filter(|value| !value.is_null()), rest) {
            (Some(value), Some(rest)) => gather(&value, rest, values),
            (value, _) => values.extend(value),
        };
        if holder.is_sequence() { holder.items().for_each(|block| take(&block)) } else { take(holder) }
    }
    let mut values = Vec::new();
    gather(attributes, path, &mut values);
    values
}

/// How a block is repeated.
#[derive(Debug, Clone, Default)]
pub enum Repetition {
    /// It is not.
    #[default]
    Single,
    /// By `count`, or by OpenTofu's `enabled`, with this value.
    Count(Value),
    /// By `for_each`, with this value.
    ForEach(Value),
}

impl Repetition {
    /// The value of `count` or `for_each`.
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Single => None,
            Self::Count(value) | Self::ForEach(value) => Some(value),
        }
    }
}

/// A resource's `lifecycle` block.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Lifecycle {
    /// Where `prevent_destroy = true` is written, if it is.
    pub prevent_destroy: Option<Location>,
    /// What `ignore_changes` covers.
    pub ignored: Ignored,
    /// The entries of `replace_triggered_by`.
    pub triggers: Vec<Trigger>,
}

/// What `ignore_changes` covers: paths of attribute names, map keys and indexes. The empty path is `all`.
#[derive(Debug, Clone, Default)]
pub struct Ignored(pub Vec<Vec<Key>>);

impl Ignored {
    /// Whether a dotted path, which has no indexes, lies wholly under an ignored one.
    pub fn covers(&self, path: &str) -> bool {
        self.0.iter().any(|ignored| {
            let mut names = path.split('.');
            ignored.iter().all(|key| match key {
                Key::Name(name) => names.next() == Some(name),
                _ => true,
            })
        })
    }
}

/// One entry of `replace_triggered_by`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Trigger {
    /// The resource watched, from the root. With no key, all of its instances.
    pub address: InstanceAddress,
    /// The path of the attribute watched. Empty for the whole resource.
    pub attribute: Vec<Key>,
    /// The entry.
    pub location: Location,
}
