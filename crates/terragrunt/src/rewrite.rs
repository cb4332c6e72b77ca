//! Editing a tree that was parsed from text which is in no file.

use std::sync::Arc;

use infralint_scan::Range;
use infralint_syntax::{Body, Expr, ExprKind, Step, TemplatePart};

/// Moves every range, and edits every expression, innermost first.
pub(crate) struct Rewrite<'a> {
    pub(crate) place: &'a dyn Fn(Range) -> Range,
    pub(crate) edit: &'a dyn Fn(&mut Expr),
}

impl Rewrite<'_> {
    pub(crate) fn body(&self, body: &mut Body) {
        for attribute in &mut body.attributes {
            attribute.name_range = (self.place)(attribute.name_range);
            self.expr(&mut attribute.value);
        }
        for block in body.blocks.iter_mut().map(Arc::make_mut) {
            (block.header, block.range) = ((self.place)(block.header), (self.place)(block.range));
            self.body(&mut block.body);
        }
    }

    pub(crate) fn expr(&self, expr: &mut Expr) {
        expr.range = (self.place)(expr.range);
        match &mut expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) | ExprKind::Variable(_) => {}
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Tuple(items) => self.each(items),
            ExprKind::Object(entries) => self.each(entries.iter_mut().flat_map(|(key, value)| [key, value])),
            ExprKind::Traversal(base, steps) => {
                self.expr(base);
                self.steps(steps);
            }
            ExprKind::Call(call) => self.each(&mut call.arguments),
            ExprKind::Unary(_, operand) => self.expr(operand),
            ExprKind::Binary(_, operands) => self.each([&mut operands.0, &mut operands.1]),
            ExprKind::Conditional(parts) => self.each(&mut **parts),
            ExprKind::For(each) => {
                let optional = each.key.iter_mut().chain(&mut each.condition);
                self.each(optional.chain([&mut each.collection, &mut each.value]));
            }
        }
        (self.edit)(expr);
    }

    fn each<'e>(&self, exprs: impl IntoIterator<Item = &'e mut Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn steps(&self, steps: &mut [Step]) {
        for step in steps {
            match step {
                Step::Attribute(_) => {}
                Step::Index(key) => self.expr(key),
                Step::Splat(steps) => self.steps(steps),
            }
        }
    }

    fn parts(&self, parts: &mut [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Literal(_, range) => *range = (self.place)(*range),
                TemplatePart::Interpolation(expr) => self.expr(expr),
                TemplatePart::If { condition, then, otherwise } => {
                    self.expr(condition);
                    self.parts(then);
                    self.parts(otherwise);
                }
                TemplatePart::For { collection, body, .. } => {
                    self.expr(collection);
                    self.parts(body);
                }
            }
        }
    }
}
