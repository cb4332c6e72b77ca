//! What the language's own operators do to values, apart from any syntax.

mod access;
mod operators;
mod text;

pub(crate) use access::{attribute, index};
pub(crate) use operators::{binary, choose, condition, unary};
pub(crate) use text::concatenate;

use crate::error::Outcome;
use crate::{Term, Value, functions};

/// Works `term` out again on other operands. What fails or cannot be worked out stays an unknown.
pub(crate) fn recompute(term: &Term, operands: Vec<Value>) -> Value {
    let result = match (term, &operands[..]) {
        (Term::Attribute(_, name), [base]) => attribute(base, name),
        (Term::Apply(name, _), _) => apply(name, &operands),
        _ => concatenate(&operands),
    };
    result.ok().filter(|value| value.check_limits().is_ok()).unwrap_or_else(|| match term {
        Term::Apply(name, _) => Value::applied(name, operands),
        Term::Attribute(_, name) => Value::applied("[]", operands.into_iter().chain([name.clone().into()])),
        _ => Value::applied("join", [Value::from(""), Value::tuple(operands)]),
    })
}

fn apply(name: &str, operands: &[Value]) -> Outcome<Value> {
    match (name, operands) {
        ("[]", [collection, key]) => index(collection, key),
        ("?:", [test, then, otherwise]) => choose(&condition(test)?, then, otherwise),
        (_, [operand]) if let Some(operator) = operators::unary_by_sign(name) => unary(operator, operand),
        (_, [left, right]) if let Some(operator) = operators::binary_by_sign(name) => binary(operator, left, right),
        _ => functions::call(name, operands, None),
    }
}
