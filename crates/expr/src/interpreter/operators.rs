//! Operators whose operands may fail without the whole failing.

use infralint_scan::Range;
use infralint_syntax::{BinaryOp, Expr, ExprKind, TemplatePart};

use super::Interpreter;
use crate::{Error, Type, Value, operations};

impl Interpreter<'_> {
    pub(super) fn binary(
        &mut self,
        operator: BinaryOp,
        left: &Expr,
        right: &Expr,
        range: Range,
    ) -> Result<Value, Error> {
        let (left, right) = match operator {
            BinaryOp::And | BinaryOp::Or => self.logical_operands(operator == BinaryOp::Or, left, right)?,
            _ => (self.evaluate(left)?, self.evaluate(right)?),
        };
        self.charge_for(&left, range)?;
        self.charge_for(&right, range)?;
        self.finish(operations::binary(operator, &left, &right), range)
    }

    /// Either operand may fail if the other one settles the answer, or might.
    fn logical_operands(&mut self, decisive: bool, left: &Expr, right: &Expr) -> Result<(Value, Value), Error> {
        let may_settle = |value: &Value| {
            value
                .convert(&Type::Bool)
                .is_ok_and(|truth| truth.as_unknown().is_some() || truth.as_bool().unwrap_or(false) == decisive)
        };
        let failed = || Value::applied("error", []);
        match (self.evaluate(left), self.evaluate(right)) {
            (Ok(left), Ok(right)) => Ok((left, right)),
            (Ok(left), Err(error)) if !error.is_limit && may_settle(&left) => Ok((left, failed())),
            (Err(error), Ok(right)) if !error.is_limit && may_settle(&right) => Ok((failed(), right)),
            (Err(error), _) | (_, Err(error)) => Err(error),
        }
    }

    pub(super) fn conditional(&mut self, [test, then, otherwise]: &[Expr; 3], range: Range) -> Result<Value, Error> {
        let test = self.condition(test)?;
        let (then, otherwise) = match test.as_bool() {
            Some(true) => (self.evaluate(then)?, self.untaken(otherwise)?),
            Some(false) => (self.untaken(then)?, self.evaluate(otherwise)?),
            None => (self.tentatively(|this| this.evaluate(then))?, self.tentatively(|this| this.evaluate(otherwise))?),
        };
        if !then.is_null() && !otherwise.is_null() {
            self.charge((then.size() + otherwise.size()) / crate::limits::ELEMENT_SIZE, range)?;
        }
        self.place(operations::choose(&test, &then, &otherwise), range)
    }

    /// A bool or an unknown.
    pub(super) fn condition(&mut self, expr: &Expr) -> Result<Value, Error> {
        let value = self.evaluate(expr)?;
        self.finish(operations::condition(&value), expr.range)
    }

    /// The branch not taken, which only lends its type.
    fn untaken(&mut self, expr: &Expr) -> Result<Value, Error> {
        let might_fail = self.might_fail;
        let result = self.evaluate(expr);
        self.might_fail = might_fail;
        match (result, &expr.kind) {
            (Err(error), _) if error.is_limit => Err(error),
            (Err(_), ExprKind::Template(parts)) if !matches!(**parts, [TemplatePart::Interpolation(_)]) => {
                Ok("".into())
            }
            (result, _) => Ok(result.unwrap_or_else(|_| Value::null())),
        }
    }
}
