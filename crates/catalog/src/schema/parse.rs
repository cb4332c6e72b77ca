//! Reads one resource type's paragraph. `docs/catalog.md` describes the format.
//!
//! The text is embedded and a test parses all of it, so a malformed line is a bug of the build, never bad input.

use std::collections::BTreeMap;

use super::resource::{Attribute, Block, Nesting, Replacement, Resource, Type};

/// Stands for a type, attribute or block that the newer release has and this one lacks.
const ABSENT: &str = "-";

/// Applies `paragraph` to the facts of the `newer` release, if any. `None` if it says that the type is absent.
pub(super) fn resource(paragraph: &'static str, newer: Option<&Resource>) -> Option<Resource> {
    let mut lines = paragraph.lines();
    let (kind, toolkit) = lines.next()?.split_once('\t')?;
    if toolkit == ABSENT {
        return None;
    }
    let (attributes, blocks) =
        newer.map_or((BTreeMap::new(), BTreeMap::new()), |newer| (newer.attributes.clone(), newer.blocks.clone()));
    let mut resource = Resource { kind, unset_is_zero: toolkit == "sdk", attributes, blocks, sensitive: Vec::new() };
    let (mut names, mut fields) = (Vec::new(), Vec::new());
    for line in lines {
        let content = line.trim_start_matches(' ');
        fields.clear();
        fields.extend(content.split('\t'));
        names.truncate(line.len() - content.len() - 1);
        names.push(fields[0]);
        let path = names.join(".");
        if newer.is_some() {
            resource.attributes.remove(&path);
            resource.blocks.remove(&path);
        }
        add(&mut resource, path, &fields[1..]);
    }
    let sensitive = resource.attributes().filter(|(_, attribute)| attribute.is_sensitive);
    resource.sensitive = sensitive.map(|(path, _)| path.to_owned()).collect();
    Some(resource)
}

fn add(resource: &mut Resource, path: String, fields: &[&'static str]) {
    let field = |position: usize| fields.get(position).copied().unwrap_or_default();
    if field(0) == ABSENT {
        return;
    }
    let has = |flag| field(1).contains(flag);
    if let Some(nesting) = nesting(field(0)) {
        let block = Block {
            nesting,
            is_required: has('r'),
            is_computed: has('c'),
            is_sensitive: has('s'),
            is_truncated: has('t'),
            adding: replacement(field(2)),
            removing: replacement(field(3)),
        };
        resource.blocks.insert(path, block);
        return;
    }
    let attribute = Attribute {
        ty: value_type(field(0)),
        is_required: has('r'),
        is_optional: has('o'),
        is_computed: has('c'),
        is_sensitive: has('s'),
        is_write_only: has('w'),
        replacement: replacement(field(2)),
        default: json(field(3)),
        condition: json(field(4)).unwrap_or_default(),
    };
    resource.attributes.insert(path, attribute);
}

fn nesting(text: &str) -> Option<Nesting> {
    match text {
        "{single}" => Some(Nesting::Single),
        "{list}" => Some(Nesting::List),
        "{set}" => Some(Nesting::Set),
        "{map}" => Some(Nesting::Map),
        _ => None,
    }
}

fn value_type(text: &str) -> Type {
    let (outer, inner) = text.split_once(' ').unwrap_or((text, ""));
    let element = || Box::new(value_type(inner));
    match outer {
        "string" => Type::String,
        "number" => Type::Number,
        "bool" => Type::Bool,
        "list" => Type::List(element()),
        "set" => Type::Set(element()),
        "map" => Type::Map(element()),
        "object" => Type::Object,
        _ => Type::Dynamic,
    }
}

fn replacement(text: &str) -> Replacement {
    match text {
        "yes" => Replacement::Yes,
        "no" => Replacement::No,
        "if" => Replacement::Conditional,
        _ => Replacement::Unknown,
    }
}

fn json<T: serde::Deserialize<'static>>(text: &'static str) -> Option<T> {
    (!text.is_empty()).then(|| serde_json::from_str(text).expect("the embedded catalogue holds valid JSON"))
}
