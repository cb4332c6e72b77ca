//! Trees as one line of text that spells out their structure.

use crate::{Body, Expr, ExprKind, Name, Step, TemplatePart, parse};

pub(crate) fn file(text: &str) -> String {
    body(&parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}")))
}

/// The tree of `text` as the value of an attribute.
pub(crate) fn value(text: &str) -> String {
    file(&format!("a = {text}\n"))["a = ".len()..].to_owned()
}

pub(crate) fn body(of: &Body) -> String {
    let attributes = of.attributes.iter().map(|attribute| format!("{} = {}", attribute.name, expr(&attribute.value)));
    let blocks = of.blocks.iter().map(|block| format!("{}{:?} {{{}}}", block.kind, block.labels, body(&block.body)));
    attributes.chain(blocks).collect::<Vec<_>>().join("; ")
}

pub(crate) fn expr(of: &Expr) -> String {
    match &of.kind {
        ExprKind::Null => "null".into(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Number(text) | ExprKind::Variable(text) => text.to_string(),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Template(parts) => template(parts),
        ExprKind::Tuple(items) => format!("[{}]", list(items, expr)),
        ExprKind::Object(items) => {
            format!("{{{}}}", list(items, |(key, value)| format!("{}: {}", expr(key), expr(value))))
        }
        ExprKind::Traversal(base, steps) => expr(base) + &steps.iter().map(step).collect::<String>(),
        ExprKind::Call(call) => format!("{}({}{})", call.name, list(&call.arguments, expr), dots(call.expands_last)),
        ExprKind::Unary(operator, operand) => format!("{operator:?}({})", expr(operand)),
        ExprKind::Binary(operator, operands) => format!("{operator:?}({}, {})", expr(&operands.0), expr(&operands.1)),
        ExprKind::Conditional(operands) => format!("If({})", list(&**operands, expr)),
        ExprKind::For(each) => format!(
            "For({}: {}{}{}{})",
            iteration(each.key_name.as_ref(), &each.value_name, &each.collection),
            each.key.as_ref().map(|key| expr(key) + " => ").unwrap_or_default(),
            expr(&each.value),
            dots(each.groups),
            each.condition.as_ref().map(|condition| format!(" if {}", expr(condition))).unwrap_or_default(),
        ),
    }
}

fn step(of: &Step) -> String {
    match of {
        Step::Attribute(name) => format!(".{name}"),
        Step::Index(key) => format!("[{}]", expr(key)),
        Step::Splat(each) => format!("*({})", each.iter().map(step).collect::<String>()),
    }
}

fn template(parts: &[TemplatePart]) -> String {
    let parts = list(parts, |part| match part {
        TemplatePart::Literal(text, _) => format!("{text:?}"),
        TemplatePart::Interpolation(value) => expr(value),
        TemplatePart::If { condition, then, otherwise } => {
            format!("if {} {} else {}", expr(condition), template(then), template(otherwise))
        }
        TemplatePart::For { key_name, value_name, collection, body } => {
            format!("for {} {}", iteration(key_name.as_ref(), value_name, collection), template(body))
        }
    });
    format!("<{parts}>")
}

fn iteration(key: Option<&Name>, value: &Name, collection: &Expr) -> String {
    format!("{}{value} in {}", key.map(|key| format!("{key}, ")).unwrap_or_default(), expr(collection))
}

fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn dots(are_written: bool) -> &'static str {
    if are_written { "..." } else { "" }
}
