//! `terragrunt.hcl.json`, from plain JSON values to blocks and templates.

use std::sync::Arc;

use infralint_module::Parsed;
use infralint_syntax::{Attribute, Block, Body, Expr, ExprKind, Name, parse_template};

use crate::draft::unknown_call;
use crate::rewrite::Rewrite;

/// The configuration that a file of JSON values spells.
pub(crate) fn as_config(values: &Parsed) -> Parsed {
    let body = to_body(values.body.attributes.iter().cloned(), None);
    Parsed { file: Arc::clone(&values.file), body: Arc::new(body), problem: None }
}

fn to_body(properties: impl Iterator<Item = Attribute>, parent: Option<&str>) -> Body {
    let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
    for mut property in properties.filter(|property| &*property.name != "//") {
        let is_labelled = match (parent, &*property.name) {
            (None, "terraform" | "locals" | "dependencies" | "exclude") => false,
            (None, "dependency" | "feature" | "generate") | (Some("terraform"), "extra_arguments") => true,
            (None, "include") => {
                members(&property.value).all(|member| &*member.name != "path" || member.value.as_str().is_none())
            }
            _ => {
                Rewrite { place: &|range| range, edit: &read_template }.expr(&mut property.value);
                attributes.push(property);
                continue;
            }
        };
        if is_labelled {
            blocks.extend(members(&property.value).map(|member| to_block(&property.name, Some(&member.name), &member)));
        } else {
            blocks.push(to_block(&property.name, None, &property));
        }
    }
    Body { attributes: attributes.into(), blocks: blocks.into() }
}

fn to_block(kind: &Name, label: Option<&Name>, property: &Attribute) -> Arc<Block> {
    let (labels, body) = (label.cloned().into_iter().collect(), to_body(members(&property.value), Some(kind)));
    Arc::new(Block { kind: kind.clone(), labels, body, header: property.name_range, range: property.range() })
}

/// The properties of an object, or of each object in an array.
fn members(value: &Expr) -> impl Iterator<Item = Attribute> {
    let objects = match &value.kind {
        ExprKind::Tuple(items) => items,
        _ => std::slice::from_ref(value),
    };
    let entries = objects.iter().flat_map(|object| match &object.kind {
        ExprKind::Object(entries) => &entries[..],
        _ => &[],
    });
    entries.filter_map(|(key, value)| {
        Some(Attribute { name: key.as_str()?.clone(), name_range: key.range, value: value.clone() })
    })
}

fn read_template(expr: &mut Expr) {
    let Some(text) = expr.as_str().filter(|text| text.contains('{')) else { return };
    let whole = expr.range;
    match parse_template(text) {
        Ok(mut template) => {
            Rewrite { place: &|_| whole, edit: &|_| {} }.expr(&mut template);
            *expr = template;
        }
        Err(_) => *expr = unknown_call("template", whole),
    }
}
