//! The output of `terraform show -json PLAN`.

use std::collections::BTreeMap;
use std::fmt;

use infralint_address::{Endpoint, InstanceAddress, Key};
use infralint_expr::Value;
use infralint_syntax::Name;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::values::{Recorded, Secrets};
use crate::{Error, Kind, document};

/// A plan that Terraform or OpenTofu made.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plan {
    /// What is planned for each instance, unchanged ones too, in the plan's order.
    pub changes: Vec<Change>,
    /// What was changed outside Terraform since the last apply: updates and deletions.
    pub drift: Vec<Change>,
    /// The root module's variables.
    pub variables: BTreeMap<Name, Value>,
    /// Whether planning failed. The changes are then only those found before the error.
    pub is_errored: bool,
    /// Whether nothing was left out by `-target` or deferred. OpenTofu and Terraform before 1.8 do not say, which reads
    /// as complete.
    pub is_complete: bool,
}

/// What happens to one object.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Change {
    /// Its address after any move.
    pub address: InstanceAddress,
    /// Its address in the state, if it moves.
    pub previous_address: Option<InstanceAddress>,
    /// The key of an old object that a failed `create_before_destroy` left behind, if this is one.
    pub deposed: Option<String>,
    /// What is done. A plain move or import is [`Action::NoOp`].
    pub action: Action,
    /// Terraform's `action_reason`, such as `replace_because_tainted`. New ones appear between versions.
    pub reason: Option<String>,
    /// Whether it is imported first.
    pub is_importing: bool,
    /// The attributes that force its replacement.
    pub replace_paths: Vec<AttributePath>,
    /// The object before, or null.
    pub before: Value,
    /// The object after, or null. What only the apply will tell is unknown.
    pub after: Value,
}

/// What a plan does to an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Action {
    NoOp,
    Create,
    /// A data source is read during the apply.
    Read,
    Update,
    Delete,
    DeleteThenCreate,
    CreateThenDelete,
    /// It leaves the state and lives on.
    Forget,
    /// A new object takes its place in the state, and it lives on.
    CreateThenForget,
}

/// The way to a nested attribute: names of attributes and map keys, and indexes. Shown as `rule[0].port`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AttributePath(Vec<Key>);

impl Plan {
    /// Reads UTF-8, or UTF-16 with a byte order mark.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let plan: RawPlan = document::read(bytes, Kind::Plan)?;
        let changes = |raw: &[RawResource]| raw.iter().zip(1..).map(Change::decode).collect::<Result<_, _>>();
        let variables = plan.variables.iter().map(|(name, variable)| {
            let sensitive = plan.configuration.root_module.variables.get(name).map_or(&Json::Null, |it| &it.sensitive);
            (name.clone(), Recorded::known(&variable.value, sensitive).named(name, &Secrets::of(&[])))
        });
        Ok(Self {
            changes: changes(&plan.resource_changes)?,
            drift: changes(&plan.resource_drift)?,
            variables: variables.collect(),
            is_errored: plan.errored,
            is_complete: plan.complete.unwrap_or(!plan.errored),
        })
    }
}

impl Change {
    fn decode((resource, number): (&RawResource, usize)) -> Result<Self, Error> {
        let instance = |address: &str| match document::endpoint(address) {
            Some(Endpoint::Resource(instance)) => Ok(instance),
            _ => Err(Error::Address(number)),
        };
        let change = &resource.change;
        let before = Recorded::known(&change.before, &change.before_sensitive);
        let after =
            Recorded { json: &change.after, sensitive: &change.after_sensitive, unknown: &change.after_unknown };
        let secrets = Secrets::of(&[before, after]);
        let previous_address = resource.previous_address.as_deref().filter(|previous| *previous != resource.address);
        Ok(Self {
            address: instance(&resource.address)?,
            previous_address: previous_address.map(instance).transpose()?,
            deposed: resource.deposed.clone(),
            action: Action::decode(&change.actions).ok_or(Error::Action(number))?,
            reason: resource.action_reason.clone(),
            is_importing: !change.importing.is_null(),
            replace_paths: change.replace_paths.iter().flatten().map(|steps| AttributePath::decode(steps)).collect(),
            before: before.value(&secrets),
            after: after.value(&secrets),
        })
    }
}

impl Action {
    /// Whether the object is deleted and made again, in either order.
    fn replaces(self) -> bool {
        matches!(self, Self::DeleteThenCreate | Self::CreateThenDelete)
    }

    /// Whether the existing object is deleted, with or without a successor.
    pub fn destroys(self) -> bool {
        self == Self::Delete || self.replaces()
    }

    fn decode(actions: &[String]) -> Option<Self> {
        Some(match actions.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["no-op"] => Self::NoOp,
            ["create"] => Self::Create,
            ["read"] => Self::Read,
            ["update"] => Self::Update,
            ["delete"] => Self::Delete,
            ["delete", "create"] => Self::DeleteThenCreate,
            ["create", "delete"] => Self::CreateThenDelete,
            ["forget"] => Self::Forget,
            ["create", "forget"] | ["forget", "create"] => Self::CreateThenForget,
            _ => return None,
        })
    }
}

impl AttributePath {
    /// Each step: a [`Key::Name`] or a [`Key::Index`].
    pub fn steps(&self) -> &[Key] {
        &self.0
    }

    /// The part of `object` that the path leads to, with the marks of whatever holds it.
    pub fn find(&self, object: &Value) -> Option<Value> {
        self.0.iter().try_fold(object.clone(), |value, step| match step {
            _ if value.as_unknown().is_some() => Some(value),
            Key::Name(name) => value.get(name),
            Key::Index(index) => value.items().nth(usize::try_from(*index).ok()?),
            Key::None | Key::Unknown => None,
        })
    }

    /// A step into a set is the element itself, which may be secret, so the path ends at the set.
    fn decode(steps: &[Json]) -> Self {
        let key = |step: &Json| step.as_str().map(|name| Key::Name(name.into())).or(step.as_u64().map(Key::Index));
        Self(steps.iter().map_while(key).collect())
    }
}

impl From<Vec<Key>> for AttributePath {
    fn from(steps: Vec<Key>) -> Self {
        Self(steps)
    }
}

impl fmt::Display for AttributePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |name: &str| !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Key::Name(name) if is_word(name) => write!(f, "{}{name}", if depth == 0 { "" } else { "." }),
            _ => step.fmt(f),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawPlan {
    resource_changes: Vec<RawResource>,
    resource_drift: Vec<RawResource>,
    variables: BTreeMap<Name, RawVariable>,
    configuration: RawConfiguration,
    errored: bool,
    complete: Option<bool>,
}

#[derive(Deserialize)]
struct RawResource {
    address: String,
    previous_address: Option<String>,
    deposed: Option<String>,
    action_reason: Option<String>,
    change: RawChange,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawChange {
    actions: Vec<String>,
    before: Json,
    after: Json,
    after_unknown: Json,
    before_sensitive: Json,
    after_sensitive: Json,
    replace_paths: Option<Vec<Vec<Json>>>,
    importing: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawConfiguration {
    root_module: RawModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawModule {
    variables: BTreeMap<Name, RawVariable>,
}

/// The plan has a variable's value, and its configuration says whether that is sensitive.
#[derive(Default, Deserialize)]
#[serde(default)]
struct RawVariable {
    value: Json,
    sensitive: Json,
}
