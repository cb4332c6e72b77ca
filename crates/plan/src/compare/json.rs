//! Arguments that hold JSON, whose layout means nothing to the provider.

use infralint_expr::{Term, Value};

/// The document in a string or in a call of `jsonencode`, if it is an object or an array.
pub(super) fn document(value: &Value) -> Option<Value> {
    let decoded = match value.as_unknown().map(|unknown| unknown.term()) {
        Some(Term::Apply(name, operands)) if &**name == "jsonencode" => operands.first()?.clone(),
        Some(_) => return None,
        None => Value::from_json(&serde_json::from_str(value.as_str()?).ok()?),
    };
    decoded.len().map(|_| decoded)
}

/// An AWS policy in one form: a list of one is its item, and other lists have no order.
pub(super) fn as_policy(document: &Value) -> Value {
    if document.is_mapping() {
        let is_said = |(name, value): &(infralint_syntax::Name, Value)| &**name != "Sid" || value.as_str() != Some("");
        return Value::object(document.entries().filter(is_said).map(|(name, value)| (name, as_policy(&value))));
    }
    if !document.is_sequence() {
        return document.clone();
    }
    let mut items: Vec<Value> = document.items().map(|item| as_policy(&item)).collect();
    items.sort_by_cached_key(|item| std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, item));
    items.dedup();
    if items.len() == 1 { items.swap_remove(0) } else { Value::tuple(items) }
}
