//! Arguments that hold JSON, whose layout means nothing to the provider.

use infralint_expr::{Term, Value};
use infralint_syntax::Name;

use super::narrow::application;

/// The data source that only spells out its arguments as a policy.
pub(super) const POLICY_DOCUMENT: &str = "data.aws_iam_policy_document";

/// What a policy, or that data source, means whether it is written or not.
const UNSAID: [(&str, &str); 4] = [("Sid", ""), ("effect", "Allow"), ("sid", ""), ("version", "2012-10-17")];

/// The document in a string or in a call of `jsonencode`, if it is an object or an array.
pub(super) fn document(value: &Value) -> Option<Value> {
    let decoded = match value.as_unknown().map(|unknown| unknown.term()) {
        Some(Term::Apply(name, operands)) if &**name == "jsonencode" => operands.first()?.clone(),
        Some(_) => return None,
        None => Value::from_json(&serde_json::from_str(value.as_str()?).ok()?),
    };
    decoded.len().map(|_| decoded)
}

/// The arguments of the policy document whose attribute this is.
pub(super) fn policy_arguments(term: &Term) -> Option<&Value> {
    let Term::Attribute(source, _) = term else { return None };
    application(source).filter(|(name, _)| *name == POLICY_DOCUMENT)?.1.first()
}

/// An AWS policy in one form: it says no default, a list of one is its item, and other lists have no order.
pub(super) fn as_policy(document: &Value) -> Value {
    if document.is_mapping() {
        let is_said = |(name, value): &(Name, Value)| {
            !value.is_null()
                && value.len() != Some(0)
                && !UNSAID.iter().any(|it| (&**name, value.as_str()) == (it.0, Some(it.1)))
        };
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
