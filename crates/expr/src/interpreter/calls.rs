//! Function calls, and the functions that work on expressions instead of values.

use infralint_scan::Range;
use infralint_syntax::{Call, Expr};

use super::Interpreter;
use crate::error::Fault;
use crate::{Error, Type, Value, functions};

impl Interpreter<'_> {
    pub(super) fn call(&mut self, call: &Call, range: Range) -> Result<Value, Error> {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, &*call.arguments) {
            _ if call.expands_last => {}
            ("try", alternatives) => return self.first_success(alternatives, range),
            ("can", [expr]) => return self.can(expr),
            ("convert", [value, ty]) => return self.convert(value, ty),
            ("can" | "convert", _) => return Err(self.error(range, format!("{name}(): wrong number of arguments"))),
            _ => {}
        }
        let mut arguments = self.evaluate_all(&call.arguments)?;
        if let Some(last) = arguments.pop_if(|_| call.expands_last) {
            if last.as_unknown().is_some() || last.is_unsettled_set() {
                arguments.push(Value::applied("spread", [last]));
                return self.finish(Ok(Value::applied(name, arguments)), range);
            }
            if !last.is_sequence() {
                return Err(self.error(range, format!("{} cannot be spread into arguments", last.kind())));
            }
            arguments.extend(last.items());
        }
        self.might_fail |=
            arguments.iter().any(|argument| argument.as_unknown().is_some() && !argument.is_open_object());
        if let Some(result) = self.scope.call(name, &arguments, &self.file.at(range)) {
            return self.finish(Ok(result?), range);
        }
        let outcome = match name {
            "templatefile" => self.templatefile(&arguments),
            "templatestring" => self.templatestring(call, &arguments),
            _ => functions::call(name, &arguments, self.scope.files()),
        };
        let outcome = match outcome {
            Err(Fault::Undecided) => Ok(Value::applied(name, arguments.iter().cloned())),
            outcome => outcome.map_err(|fault| fault.within(format_args!("{name}()"))),
        };
        self.charge(functions::work(name, &arguments, outcome.as_ref().unwrap_or(&Value::null())), range)?;
        self.finish(outcome, range)
    }

    /// `try`. An alternative that might fail leaves the result unknown.
    fn first_success(&mut self, alternatives: &[Expr], range: Range) -> Result<Value, Error> {
        let mut candidates = Vec::new();
        let mut last_error = None;
        let mut is_certain = false;
        for alternative in alternatives {
            match self.attempt(alternative)? {
                Ok((value, might_fail)) => {
                    candidates.push(value);
                    is_certain = !might_fail;
                }
                Err(error) => last_error = Some(error),
            }
            if is_certain {
                break;
            }
        }
        self.might_fail |= !is_certain && !candidates.is_empty();
        if candidates.len() > 1 {
            return Ok(Value::applied("try", candidates));
        }
        candidates.pop().ok_or_else(|| match last_error {
            Some(error) => Error { message: format!("try(): every alternative fails: {}", error.message), ..error },
            None => self.error(range, "try(): at least one argument is required"),
        })
    }

    fn can(&mut self, expr: &Expr) -> Result<Value, Error> {
        Ok(match self.attempt(expr)? {
            Ok((value, true)) => Value::applied("can", [value]).typed(Type::Bool).not_null(),
            Ok((_, false)) => true.into(),
            Err(_) => false.into(),
        })
    }

    /// The value of `expr` and whether it might yet fail, or the error that it certainly gives. A limit is not caught.
    fn attempt(&mut self, expr: &Expr) -> Result<Result<(Value, bool), Error>, Error> {
        let outer = std::mem::take(&mut self.might_fail);
        let result = self.evaluate(expr);
        let might_fail = std::mem::replace(&mut self.might_fail, outer);
        match result {
            Err(error) if error.is_limit => Err(error),
            result => Ok(result.map(|value| (value, might_fail))),
        }
    }

    fn convert(&mut self, expr: &Expr, ty: &Expr) -> Result<Value, Error> {
        let value = self.evaluate(expr)?;
        self.charge_for(&value, expr.range)?;
        self.might_fail |= !value.is_wholly_known();
        let converted = value.convert(&Type::from_expr(ty, self.file)?);
        converted.map_err(|problem| self.error(expr.range, format!("convert(): {problem}")))
    }
}
