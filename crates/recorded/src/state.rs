//! The output of `terraform state pull`, which is a state file of format 4.

use std::collections::BTreeMap;

use infralint_address::{Endpoint, InstanceAddress, Key, Mode, ModuleAddress, ResourceName};
use infralint_expr::{Type, Value};
use infralint_syntax::Name;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::values::{Recorded, Secrets};
use crate::{Error, Kind, document, types};

/// Real paths are a few steps long. A longer one marks all that lies below this depth.
const MAX_PATH_STEPS: usize = 64;

/// What Terraform or OpenTofu last applied.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct State {
    /// Every object, those of data sources too, in the file's order.
    pub objects: Vec<Object>,
    /// The root module's outputs.
    pub outputs: BTreeMap<Name, Value>,
}

/// One object of a state.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Object {
    /// Its instance.
    pub address: InstanceAddress,
    /// Its key, if it is an old object that a failed `create_before_destroy` left beside the instance's current one.
    pub deposed: Option<String>,
    /// Whether the next plan replaces it, whatever the configuration says.
    pub is_tainted: bool,
    /// Its attributes as an object. Nested blocks are sequences of objects.
    pub attributes: Value,
}

impl State {
    /// Reads UTF-8, or UTF-16 with a byte order mark.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let state: RawState = document::read(bytes, Kind::State)?;
        let mut objects = Vec::new();
        for (resource, number) in state.resources.into_iter().zip(1..) {
            let (module, name) = resource.block().ok_or(Error::Address(number))?;
            for instance in resource.instances {
                let key = instance.key().ok_or(Error::Address(number))?;
                objects.push(instance.decode(InstanceAddress { module: module.clone(), resource: name.clone(), key }));
            }
        }
        let outputs = state.outputs.iter().map(|(name, output)| {
            (name.clone(), Recorded::known(&output["value"], &output["sensitive"]).named(name, &Secrets::of(&[])))
        });
        Ok(Self { objects, outputs: outputs.collect() })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawState {
    resources: Vec<RawResource>,
    outputs: BTreeMap<Name, Json>,
}

#[derive(Deserialize)]
struct RawResource {
    module: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    kind: Name,
    name: Name,
    #[serde(default)]
    instances: Vec<RawInstance>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawInstance {
    index_key: Json,
    status: Option<String>,
    deposed: Option<String>,
    attributes: Option<Map<String, Json>>,
    sensitive_attributes: Option<Vec<Vec<Json>>>,
}

impl RawResource {
    fn block(&self) -> Option<(ModuleAddress, ResourceName)> {
        let module = match self.module.as_deref().map(document::endpoint) {
            None => ModuleAddress::default(),
            Some(Some(Endpoint::Module(module))) => module,
            Some(_) => return None,
        };
        let mode = match self.mode.as_str() {
            "managed" => Mode::Managed,
            "data" => Mode::Data,
            "ephemeral" => Mode::Ephemeral,
            _ => return None,
        };
        Some((module, ResourceName { mode, kind: self.kind.clone(), name: self.name.clone() }))
    }
}

impl RawInstance {
    fn key(&self) -> Option<Key> {
        match &self.index_key {
            Json::Null => Some(Key::None),
            Json::String(name) => Some(Key::Name(name.as_str().into())),
            index => index.as_u64().map(Key::Index),
        }
    }

    fn decode(self, address: InstanceAddress) -> Object {
        let mut sensitive = Json::Null;
        self.sensitive_attributes.iter().flatten().for_each(|path| mark(&mut sensitive, path));
        let mut json = self.attributes.unwrap_or_default();
        let types: BTreeMap<_, _> =
            json.iter_mut().filter_map(|(name, it)| Some((name.clone(), take_type(it)?))).collect();
        let json = Json::Object(json);
        let recorded = Recorded::known(&json, &sensitive);
        let typed = |(name, value): (Name, Value)| {
            let converted = types.get(&*name).and_then(|ty| value.convert(ty).ok());
            (name, converted.unwrap_or(value))
        };
        let attributes = Value::object(recorded.value(&Secrets::of(&[recorded])).entries().map(typed));
        Object { address, deposed: self.deposed, is_tainted: self.status.as_deref() == Some("tainted"), attributes }
    }
}

/// Adds one path to a mask. A step that is not understood marks all that it could lead to.
fn mark(mut mask: &mut Json, path: &[Json]) {
    for step in path.iter().take(MAX_PATH_STEPS) {
        let key = match (&step["value"], &step["value"]["value"]) {
            (Json::String(name), _) | (_, Json::String(name)) => name.clone(),
            (_, Json::Number(index)) => index.to_string(),
            _ => break,
        };
        if *mask == true {
            return;
        }
        mask = &mut mask[key];
    }
    *mask = Json::Bool(true);
}

/// An attribute that may have any type is stored as its value beside its type. This leaves the value alone.
fn take_type(attribute: &mut Json) -> Option<Type> {
    let pair = attribute.as_object_mut().filter(|pair| pair.len() == 2)?;
    let ty = types::read(pair.get("type")?)?;
    *attribute = pair.remove("value")?;
    Some(ty)
}
