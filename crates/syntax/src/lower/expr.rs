//! Expressions.

use hcl::edit::Decorated;
use hcl::edit::expr::{self as edit, BinaryOperator, Expression, TraversalOperator, UnaryOperator};

use super::{Bytes, Lowering, bytes, try_map};
use crate::error::{MAX_DEPTH, Result};
use crate::{BinaryOp, Call, Expr, ExprKind, For, Name, Step, SyntaxError, UnaryOp};

impl Lowering<'_> {
    pub(crate) fn expr(&self, expr: &Expression) -> Result<Expr> {
        let bytes = bytes(expr);
        Ok(Expr { range: self.source.range(bytes.clone()), kind: self.kind(expr, bytes)? })
    }

    fn kind(&self, expr: &Expression, bytes: Bytes) -> Result<ExprKind> {
        Ok(match expr {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(**value),
            Expression::Number(_) => self.number(bytes),
            Expression::String(_) => ExprKind::String(self.plain_string(bytes)?),
            Expression::StringTemplate(template) => self.string_template(template, bytes)?,
            Expression::Array(items) if self.source.text.as_bytes()[bytes.start] == b'{' => self.object(items)?,
            Expression::Array(items) => ExprKind::Tuple(try_map(items.len(), items, |item| self.expr(item))?),
            // The stand-in keeps only the braces that open with `for`, and hcl-rs may take that word for a key.
            Expression::Object(_) => {
                let message = "expected a name after `for`; to start an object with such a key, put it in parentheses";
                return Err(SyntaxError::new(self.source.range(bytes), message));
            }
            Expression::HeredocTemplate(_) => unreachable!("a stand-in has no heredoc"),
            Expression::Parenthesis(inside) => self.expr(inside.inner())?.kind,
            Expression::Variable(variable) => ExprKind::Variable(self.name(variable)),
            Expression::Traversal(traversal) => {
                ExprKind::Traversal(Box::new(self.expr(&traversal.expr)?), self.steps(&traversal.operators, 0)?)
            }
            Expression::FuncCall(call) => ExprKind::Call(Box::new(self.call(call)?)),
            Expression::UnaryOp(unary) => ExprKind::Unary(unary_op(*unary.operator), Box::new(self.expr(&unary.expr)?)),
            Expression::BinaryOp(binary) => {
                let operands = (self.expr(&binary.lhs_expr)?, self.expr(&binary.rhs_expr)?);
                ExprKind::Binary(binary_op(*binary.operator), Box::new(operands))
            }
            Expression::Conditional(choice) => ExprKind::Conditional(Box::new([
                self.expr(&choice.cond_expr)?,
                self.expr(&choice.true_expr)?,
                self.expr(&choice.false_expr)?,
            ])),
            Expression::ForExpr(each) => ExprKind::For(Box::new(self.for_expr(each)?)),
        })
    }

    fn number(&self, bytes: Bytes) -> ExprKind {
        let written = &self.source.text[bytes.clone()];
        let digit_count = self.stand_in[bytes].trim_start_matches(['-', ' ', '\t']).len();
        let (prefix, digits) = written.split_at(written.len() - digit_count);
        if prefix.len() <= 1 && !digits.contains(['e', 'E']) {
            return ExprKind::Number(written.into());
        }
        let sign = if prefix.is_empty() { "" } else { "-" };
        ExprKind::Number(format!("{sign}{}", digits.to_ascii_lowercase().replace(".e", "e")).into())
    }

    /// An object's stand-in is an array of keys and values in turn.
    fn object(&self, items: &edit::Array) -> Result<ExprKind> {
        let pairs = (0..items.len()).step_by(2).filter_map(|index| items.get(index).zip(items.get(index + 1)));
        try_map(items.len() / 2, pairs, |(key, value)| Ok((self.key(key)?, self.expr(value)?))).map(ExprKind::Object)
    }

    fn key(&self, key: &Expression) -> Result<Expr> {
        if !matches!(key, Expression::Variable(_) | Expression::Null(_) | Expression::Bool(_)) {
            return self.expr(key);
        }
        Ok(Expr { kind: ExprKind::String(self.name(&self.source.text[bytes(key)])), range: self.range(key) })
    }

    /// hcl-rs lists the steps flat. `[*]` applies all that follow to each element, and `.*` those written with a dot.
    fn steps(&self, mut operators: &[Decorated<TraversalOperator>], depth: usize) -> Result<Box<[Step]>> {
        let mut steps = Vec::with_capacity(operators.len());
        while let Some(operator) = operators.split_off_first() {
            steps.push(match operator.value() {
                TraversalOperator::GetAttr(attribute) => Step::Attribute(self.name(attribute)),
                TraversalOperator::Index(key) => Step::Index(self.expr(key)?),
                TraversalOperator::LegacyIndex(index) => {
                    Step::Index(Expr { kind: self.number(bytes(index)), range: self.range(index) })
                }
                _ if depth == MAX_DEPTH => return Err(SyntaxError::too_deep(self.range(operator))),
                TraversalOperator::FullSplat(_) => Step::Splat(self.steps(std::mem::take(&mut operators), depth + 1)?),
                TraversalOperator::AttrSplat(_) => {
                    let count = operators.iter().take_while(|next| is_dotted(next)).count();
                    let (each, rest) = operators.split_at(count);
                    if let Some(nested) = rest.first().filter(|next| is_attribute_splat(next)) {
                        return Err(SyntaxError::new(self.range(nested), "one `.*` cannot follow another; use `[*]`"));
                    }
                    operators = rest;
                    Step::Splat(self.steps(each, depth + 1)?)
                }
            });
        }
        Ok(steps.into())
    }

    fn call(&self, call: &edit::FuncCall) -> Result<Call> {
        Ok(Call {
            name: function_name(&call.name),
            arguments: try_map(call.args.len(), &call.args, |argument| self.expr(argument))?,
            expands_last: call.args.expand_final(),
        })
    }

    fn for_expr(&self, each: &edit::ForExpr) -> Result<For> {
        Ok(For {
            key_name: each.intro.key_var.as_deref().map(|it| self.name(it)),
            value_name: self.name(&each.intro.value_var),
            collection: self.expr(&each.intro.collection_expr)?,
            key: each.key_expr.as_ref().map(|key| self.expr(key)).transpose()?,
            value: self.expr(&each.value_expr)?,
            groups: each.grouping,
            condition: each.cond.as_ref().map(|condition| self.expr(&condition.expr)).transpose()?,
        })
    }
}

fn is_dotted(operator: &TraversalOperator) -> bool {
    matches!(operator, TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
}

fn is_attribute_splat(operator: &TraversalOperator) -> bool {
    matches!(operator, TraversalOperator::AttrSplat(_))
}

fn function_name(function: &edit::FuncName) -> Name {
    if function.namespace.is_empty() {
        return function.name.as_str().into();
    }
    let segments: Vec<&str> = function.namespace.iter().chain([&function.name]).map(|part| part.as_str()).collect();
    segments.join("::").into()
}

fn unary_op(operator: UnaryOperator) -> UnaryOp {
    match operator {
        UnaryOperator::Neg => UnaryOp::Negate,
        UnaryOperator::Not => UnaryOp::Not,
    }
}

fn binary_op(operator: BinaryOperator) -> BinaryOp {
    match operator {
        BinaryOperator::Plus => BinaryOp::Add,
        BinaryOperator::Minus => BinaryOp::Subtract,
        BinaryOperator::Mul => BinaryOp::Multiply,
        BinaryOperator::Div => BinaryOp::Divide,
        BinaryOperator::Mod => BinaryOp::Modulo,
        BinaryOperator::Eq => BinaryOp::Equal,
        BinaryOperator::NotEq => BinaryOp::NotEqual,
        BinaryOperator::Less => BinaryOp::Less,
        BinaryOperator::LessEq => BinaryOp::LessOrEqual,
        BinaryOperator::Greater => BinaryOp::Greater,
        BinaryOperator::GreaterEq => BinaryOp::GreaterOrEqual,
        BinaryOperator::And => BinaryOp::And,
        BinaryOperator::Or => BinaryOp::Or,
    }
}
