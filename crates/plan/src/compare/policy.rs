//! AWS policies, which are compared by what they say.

use infralint_expr::{Term, Value};
use infralint_syntax::Name;

use super::digest;
use super::narrow::application;

/// The data source that only spells out its arguments as a policy.
pub(super) const DATA_SOURCE: &str = "data.aws_iam_policy_document";

/// What a policy, that data source or a container's definition means whether it is written or not.
const UNSAID: [(&str, &str); 5] =
    [("Sid", ""), ("effect", "Allow"), ("essential", "true"), ("sid", ""), ("version", "2012-10-17")];

/// A document in one form: it says no default, a list of one is its item, and other lists have no order.
pub(super) fn canonical(document: &Value) -> Value {
    if document.is_mapping() {
        let is_said = |(name, value): &(Name, Value)| {
            let is_default =
                UNSAID.iter().any(|(key, text)| **name == **key && value.to_text().as_deref() == Some(text));
            !value.is_null() && value.len() != Some(0) && !is_default
        };
        return Value::object(document.entries().filter(is_said).map(|(name, value)| (name, canonical(&value))));
    }
    if !document.is_sequence() {
        return document.clone();
    }
    let mut items: Vec<Value> = document.items().map(|item| canonical(&item)).collect();
    items.sort_by_cached_key(digest);
    items.dedup();
    if items.len() == 1 { items.swap_remove(0) } else { Value::tuple(items) }
}

/// The canonical arguments of the data source whose attribute this is.
pub(super) fn arguments(term: &Term) -> Option<&Value> {
    let Term::Attribute(source, _) = term else { return None };
    application(source).filter(|(name, _)| *name == DATA_SOURCE)?.1.first()
}

/// The policy that the data source gives for its canonical arguments, if they only hold plain statements.
pub(super) fn spelt_out(arguments: &Value) -> Option<Value> {
    let statements = arguments.get("statement").filter(|_| arguments.len() == Some(1))?;
    let statements: Option<Vec<_>> = blocks(&statements)?.iter().map(statement).collect();
    Some(Value::object([("Version".into(), "2012-10-17".into()), ("Statement".into(), Value::tuple(statements?))]))
}

fn statement(block: &Value) -> Option<Value> {
    let mut entries = vec![("Effect".into(), "Allow".into())];
    for (name, value) in block.entries() {
        let (key, value) = match &*name {
            "sid" => ("Sid", value),
            "effect" => ("Effect", value),
            "actions" => ("Action", value),
            "not_actions" => ("NotAction", value),
            "resources" => ("Resource", value),
            "not_resources" => ("NotResource", value),
            "principals" => ("Principal", principal(&value)?),
            "condition" => ("Condition", condition(&value)?),
            _ => return None,
        };
        entries.push((key.into(), value));
    }
    Some(Value::object(entries))
}

fn principal(block: &Value) -> Option<Value> {
    let (kind, identifiers) = (block.get("type")?.to_text()?, block.get("identifiers")?);
    Some(if &*kind == "*" { identifiers } else { Value::object([(kind, identifiers)]) })
}

fn condition(block: &Value) -> Option<Value> {
    let test = Value::object([(block.get("variable")?.to_text()?, block.get("values")?)]);
    Some(Value::object([(block.get("test")?.to_text()?, test)]))
}

fn blocks(value: &Value) -> Option<Vec<Value>> {
    let blocks: Vec<_> = if value.is_sequence() { value.items().collect() } else { vec![value.clone()] };
    blocks.iter().all(Value::is_mapping).then_some(blocks)
}
