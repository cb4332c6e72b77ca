//! The body of a resource or provider block as an object, with its `dynamic` blocks expanded.

use std::collections::BTreeMap;

use infralint_catalog::Resource;
use infralint_expr::{HopKind, Value, object_hiding_secrets};
use infralint_module::Section;
use infralint_syntax::Name;

use super::repetition::pairs;
use super::scope::Place;

/// Which body is being evaluated.
#[derive(Clone, Copy)]
pub(super) struct Shape<'a> {
    /// Names that are Terraform's own at this level, not the provider's.
    pub(super) reserved: &'a [&'a str],
    pub(super) schema: Option<&'a Resource>,
    /// The dotted path to this level, with its last dot.
    pub(super) prefix: &'a str,
}

/// The nested blocks of one kind.
#[derive(Default)]
struct Blocks {
    values: Vec<Value>,
    /// The `for_each` of each `dynamic` block whose repeats cannot be listed.
    unknown: Vec<Value>,
}

impl Place<'_> {
    pub(super) fn arguments(self, section: &Section, shape: Shape<'_>) -> Value {
        let mut entries: Vec<(Name, Value)> = Vec::with_capacity(section.block().body.attributes.len());
        for argument in section.arguments().filter(|argument| !shape.reserved.contains(&&**argument.name())) {
            let name = argument.name();
            let value = shape.guard(name, self.attribute_value(argument));
            entries.push((name.clone(), value.hop(HopKind::Attribute(name.clone()), argument.location())));
        }

        let mut nested: BTreeMap<Name, Blocks> = BTreeMap::new();
        for block in section.sections().filter(|block| !shape.reserved.contains(&block.kind())) {
            let generated = block.label().filter(|_| block.kind() == "dynamic");
            let kind = generated.unwrap_or(&block.block().kind);
            let shape = Shape { reserved: &[], schema: shape.schema, prefix: &[shape.prefix, kind, "."].concat() };
            let blocks = nested.entry(kind.clone()).or_default();
            match generated {
                Some(_) => self.generate(&block, kind, shape, blocks),
                None => blocks.values.push(self.arguments(&block, shape)),
            }
        }
        for (kind, Blocks { values, unknown }) in nested.into_iter().filter(|(_, blocks)| !blocks.values.is_empty()) {
            let all = Value::tuple(values);
            entries.push((
                kind,
                if unknown.is_empty() { all } else { Value::applied("dynamic", [Value::tuple(unknown), all]) },
            ));
        }
        object_hiding_secrets(entries)
    }

    fn generate(self, dynamic: &Section, kind: &Name, shape: Shape<'_>, blocks: &mut Blocks) {
        let (Some(for_each), Some(content)) = (dynamic.argument("for_each"), dynamic.sections_of("content").next())
        else {
            return;
        };
        let iterator = dynamic.argument("iterator").and_then(|iterator| iterator.expr().as_keyword()).unwrap_or(kind);
        let mut repeat = |key: Value, value: Value, is_certain: bool| {
            let current = Value::object([("key".into(), key), ("value".into(), value)]);
            let iterators = [self.iterators, &[(iterator.clone(), current)]].concat();
            blocks.values.push(Place { iterators: &iterators, is_certain, ..self }.arguments(&content, shape));
        };

        let all = self.value_of(for_each);
        if !all.is_mapping() && !all.is_sequence() && all.as_unknown().is_none() {
            self.refuse(for_each.value_location(), format!("`for_each` must be a collection, but is {all}"));
        }
        // Unknown elements of a set may turn out to be one.
        let is_settled = !all.is_set() || all.len() < Some(2) || all.is_wholly_known();
        if is_settled && all.len().is_some_and(|count| self.walk.admit(count, &for_each.location())) {
            pairs(&all).into_iter().for_each(|(key, value)| repeat(key, value, self.is_certain));
        } else {
            repeat(Value::applied("each.key", [all.clone()]), Value::applied("each.value", [all.clone()]), false);
            blocks.unknown.push(all);
        }
    }
}

impl Shape<'_> {
    /// Masks an argument that its name, or the provider, says is a secret.
    fn guard(self, name: &str, value: Value) -> Value {
        let is_sensitive = self.schema.is_some_and(|schema| schema.is_sensitive(self.prefix, name));
        if is_sensitive { value.mask_text() } else { value.kept_under(name) }
    }
}
