//! Resources and data sources, and what references to them see.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use infralint_address::{Endpoint, InstanceAddress, Key, Mode, ResourceName};
use infralint_catalog::{Nesting, Resource, Type as ProviderType};
use infralint_expr::{Symbol, Type, Value};
use infralint_module::Section;
use infralint_syntax::Name;

use super::arguments::Shape;
use super::attribute_of;
use super::repetition::Expansion;
use super::scope::Place;
use crate::instance::schema_of;
use crate::{Instance, Lifecycle, Repetition};

const META_ARGUMENTS: &[&str] =
    &["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"];

static NO_LIFECYCLE: LazyLock<Arc<Lifecycle>> = LazyLock::new(Arc::default);

/// One block's instances.
pub(super) struct Expanded {
    expansion: Expansion,
    /// Taken when the walk is over.
    pub(super) instances: RefCell<Vec<Instance>>,
    reference: OnceCell<Value>,
}

/// What the instances of one block have in common.
struct Block<'a> {
    section: &'a Section,
    lifecycle: Option<Section>,
    provider_major: Option<u32>,
    schema: Option<&'static Resource>,
}

impl Place<'_> {
    pub(super) fn resource(self, resource: &ResourceName) -> Option<Rc<Expanded>> {
        let section = self.module.resources.get(resource)?;
        self.frame.known.resources.get(resource, || {
            let place = self.top_level();
            let address = |key| InstanceAddress { module: self.frame.address.clone(), resource: resource.clone(), key };
            let expansion = place.expand(section, || Endpoint::Resource(address(Key::None)));
            let provider_major = self.walk.majors.for_resource(&resource.kind);
            let schema = schema_of(resource, provider_major);
            let block = Block { section, lifecycle: section.lifecycle(), provider_major, schema };
            let instances = (expansion.instances.iter())
                .map(|each| place.within(each).instance(address(each.key()), &block, expansion.repetition.clone()));
            let expanded =
                Expanded { instances: RefCell::new(instances.collect()), expansion, reference: OnceCell::new() };
            // A read of another state is recorded here, whether or not anything refers to it.
            if resource.mode == Mode::Data {
                self.reference_to(&expanded);
            }
            Rc::new(expanded)
        })
    }

    /// What a reference to the whole block gives. Many blocks are never referred to, so it is made on demand.
    pub(super) fn reference_to(self, expanded: &Expanded) -> Value {
        let each = || expanded.instances.borrow().iter().map(|instance| self.reference(instance)).collect();
        expanded.reference.get_or_init(|| expanded.expansion.gather(each())).clone()
    }

    fn instance(self, address: InstanceAddress, block: &Block<'_>, repetition: Repetition) -> Instance {
        let Block { section, ref lifecycle, provider_major, schema } = *block;
        let preconditions = lifecycle.iter().flat_map(|lifecycle| lifecycle.sections_of("precondition"));
        self.check_conditions(preconditions, &|| format!("`{}`", address.resource));
        Instance {
            attributes: self.walk.keep(self.arguments(section, Shape { reserved: META_ARGUMENTS, schema, prefix: "" })),
            lifecycle: lifecycle.as_ref().map_or_else(|| Arc::clone(&NO_LIFECYCLE), |it| Arc::new(self.lifecycle(it))),
            address,
            section: section.clone(),
            repetition,
            provider: None,
            provider_key: section.argument("provider").and_then(|it| self.key_in(it.expr(), it.file)),
            provider_major,
            vendored_by: self.frame.callee.vendored_by.clone().filter(|_| !section.file().is_ours()),
        }
    }

    /// An instance as others read it: what it is configured with is known, and anything else is the provider's to say.
    fn reference(self, instance: &Instance) -> Value {
        let whole = Value::unknown(Symbol::Instance(instance.address.clone()));
        if let Some(outputs) = self.remote_outputs(instance, &whole) {
            return whole.with_known(outputs);
        }
        let prior = self.walk.outside.prior.and_then(|prior| prior.attributes(instance));
        let reader = Reader { kind: instance.kind(), schema: instance.schema() };
        let known = reader.known(prior.as_ref().unwrap_or(&instance.attributes), &whole, "");
        whole.with_known(known)
    }
}

/// Works out which arguments can be read back, and as what. One whose shape the provider may change is left unknown,
/// since guessing it could turn a valid reference into an error.
struct Reader<'a> {
    kind: &'a str,
    schema: Option<&'a Resource>,
}

impl Reader<'_> {
    fn known(&self, attributes: &Value, whole: &Value, prefix: &str) -> Value {
        let entry = |(name, value): (Name, Value)| {
            let path = if prefix.is_empty() { name.clone() } else { format!("{prefix}.{name}").into() };
            let value = if self.is_list_block(&path) {
                self.blocks(&value, whole, &name, &path)
            } else {
                self.attribute(&path, value)
            };
            Some((name, value?))
        };
        Value::object(attributes.entries().filter(|(_, value)| !value.is_null()).filter_map(entry))
    }

    fn attribute(&self, path: &str, value: Value) -> Option<Value> {
        match self.schema.and_then(|schema| schema.attribute(path)) {
            Some(attribute) if attribute.is_write_only => None,
            Some(attribute) if attribute.ty == ProviderType::Dynamic => Some(value),
            Some(attribute) => value.convert(&language_type(&attribute.ty)?).ok(),
            None => Some(value).filter(|value| value.to_text().is_some()),
        }
    }

    fn blocks(&self, blocks: &Value, whole: &Value, name: &Name, path: &str) -> Option<Value> {
        let block = |(index, block): (usize, Value)| {
            let unknown = Value::applied("[]", [attribute_of(whole, name), (index as u64).into()]);
            let known = self.known(&block, &unknown, path);
            unknown.with_known(known)
        };
        blocks.is_sequence().then(|| Value::tuple(blocks.items().enumerate().map(block)))
    }

    fn is_list_block(&self, path: &str) -> bool {
        match self.schema {
            Some(schema) => schema.block(path).is_some_and(|block| block.nesting == Nesting::List),
            None => path == "metadata" && self.kind.starts_with("kubernetes_"),
        }
    }
}

/// A provider's type as the language's, where the catalogue gives it in full.
pub fn language_type(ty: &ProviderType) -> Option<Type> {
    Some(match ty {
        ProviderType::String => Type::String,
        ProviderType::Number => Type::Number,
        ProviderType::Bool => Type::Bool,
        ProviderType::List(element) => Type::List(language_type(element)?.into()),
        ProviderType::Set(element) => Type::Set(language_type(element)?.into()),
        ProviderType::Map(element) => Type::Map(language_type(element)?.into()),
        ProviderType::Object | ProviderType::Dynamic => return None,
    })
}
