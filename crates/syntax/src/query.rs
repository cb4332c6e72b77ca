//! Questions that many callers ask of the tree.

use std::sync::Arc;

use crate::{Body, Expr, ExprKind, Name, Step, TemplatePart};

impl Body {
    /// Visits every expression, outermost first: those of the attributes, then those of the nested blocks.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        self.attributes.iter().for_each(|attribute| attribute.value.walk(visit));
        self.blocks.iter().for_each(|block| block.body.walk(visit));
    }
}

impl Expr {
    /// The text of a string that has no interpolation or directive.
    pub fn as_str(&self) -> Option<&Arc<str>> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// A bare name, such as the `all` of `ignore_changes = all`.
    pub fn as_keyword(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Variable(name) => Some(name),
            _ => None,
        }
    }

    /// The names of a variable or traversal up to its first index or splat: `var` and `zones` for `var.zones[0].id`.
    pub fn reference(&self) -> Option<Vec<&Name>> {
        let ExprKind::Traversal(base, steps) = &self.kind else {
            return self.as_keyword().map(|name| vec![name]);
        };
        let Some(root) = base.as_keyword() else { return base.reference() };
        let names = steps.iter().map_while(|step| match step {
            Step::Attribute(name) => Some(name),
            Step::Index(_) | Step::Splat(_) => None,
        });
        Some(std::iter::once(root).chain(names).collect())
    }

    /// Visits this expression and every one inside it, outermost first and in source order.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) | ExprKind::Variable(_) => {}
            ExprKind::Template(parts) => walk_parts(parts, visit),
            ExprKind::Tuple(items) => walk_all(items, visit),
            ExprKind::Object(items) => walk_all(items.iter().flat_map(|(key, value)| [key, value]), visit),
            ExprKind::Traversal(base, steps) => {
                base.walk(visit);
                walk_steps(steps, visit);
            }
            ExprKind::Call(call) => walk_all(&call.arguments, visit),
            ExprKind::Unary(_, operand) => operand.walk(visit),
            ExprKind::Binary(_, operands) => walk_all([&operands.0, &operands.1], visit),
            ExprKind::Conditional(operands) => walk_all(operands.iter(), visit),
            ExprKind::For(each) => {
                let clauses = [Some(&each.collection), each.key.as_ref(), Some(&each.value), each.condition.as_ref()];
                walk_all(clauses.into_iter().flatten(), visit);
            }
        }
    }
}

fn walk_all<'a>(exprs: impl IntoIterator<Item = &'a Expr>, visit: &mut dyn FnMut(&'a Expr)) {
    exprs.into_iter().for_each(|expr| expr.walk(visit));
}

fn walk_steps<'a>(steps: &'a [Step], visit: &mut dyn FnMut(&'a Expr)) {
    for step in steps {
        match step {
            Step::Attribute(_) => {}
            Step::Index(key) => key.walk(visit),
            Step::Splat(each) => walk_steps(each, visit),
        }
    }
}

fn walk_parts<'a>(parts: &'a [TemplatePart], visit: &mut dyn FnMut(&'a Expr)) {
    for part in parts {
        match part {
            TemplatePart::Literal(..) => {}
            TemplatePart::Interpolation(value) => value.walk(visit),
            TemplatePart::If { condition, then, otherwise } => {
                condition.walk(visit);
                walk_parts(then, visit);
                walk_parts(otherwise, visit);
            }
            TemplatePart::For { collection, body, .. } => {
                collection.walk(visit);
                walk_parts(body, visit);
            }
        }
    }
}
