//! Arithmetic, comparison, logic and the conditional.

use infralint_syntax::{BinaryOp, UnaryOp};

use crate::error::Outcome;
use crate::types::unify;
use crate::{Data, Number, Type, Value};

const UNARY_SIGNS: [(UnaryOp, &str); 2] = [(UnaryOp::Negate, "-"), (UnaryOp::Not, "!")];

const BINARY_SIGNS: [(BinaryOp, &str); 13] = [
    (BinaryOp::Equal, "=="),
    (BinaryOp::NotEqual, "!="),
    (BinaryOp::And, "&&"),
    (BinaryOp::Or, "||"),
    (BinaryOp::Less, "<"),
    (BinaryOp::LessOrEqual, "<="),
    (BinaryOp::Greater, ">"),
    (BinaryOp::GreaterOrEqual, ">="),
    (BinaryOp::Add, "+"),
    (BinaryOp::Subtract, "-"),
    (BinaryOp::Multiply, "*"),
    (BinaryOp::Divide, "/"),
    (BinaryOp::Modulo, "%"),
];

pub(super) fn unary_by_sign(wanted: &str) -> Option<UnaryOp> {
    UNARY_SIGNS.iter().find(|(_, sign)| *sign == wanted).map(|(operator, _)| *operator)
}

pub(super) fn binary_by_sign(wanted: &str) -> Option<BinaryOp> {
    BINARY_SIGNS.iter().find(|(_, sign)| *sign == wanted).map(|(operator, _)| *operator)
}

fn sign_of<Operator: PartialEq>(signs: &[(Operator, &'static str)], wanted: Operator) -> &'static str {
    signs.iter().find(|(operator, _)| *operator == wanted).map_or("", |(_, sign)| sign)
}

pub(crate) fn unary(operator: UnaryOp, operand: &Value) -> Outcome<Value> {
    let ty = if operator == UnaryOp::Not { Type::Bool } else { Type::Number };
    let operand = required(operand, &ty)?;
    Ok(match operand.data() {
        Data::Bool(truth) => operand.with_data(Data::Bool(!truth)),
        Data::Number(number) => operand.with_data(Data::Number(number.negate())),
        _ => Value::applied(sign_of(&UNARY_SIGNS, operator), [operand]).typed(ty).not_null(),
    })
}

pub(crate) fn binary(operator: BinaryOp, left: &Value, right: &Value) -> Outcome<Value> {
    use BinaryOp::{Add, And, Divide, Equal, Modulo, Multiply, NotEqual, Or, Subtract};
    let (operands, result) = match operator {
        Equal | NotEqual => {
            let result = left.equals(right).map(|is_equal| Value::from(is_equal == (operator == Equal)));
            ([left.clone(), right.clone()], result)
        }
        And | Or => {
            let operands = [left.convert(&Type::Bool)?, right.convert(&Type::Bool)?];
            let result = logic(operator == Or, &operands)?.map(Value::from);
            (operands, result)
        }
        _ => {
            let operands = [required(left, &Type::Number)?, required(right, &Type::Number)?];
            let numbers = operands[0].as_number().zip(operands[1].as_number());
            let result = numbers.map(|(left, right)| arithmetic(operator, left, right)).transpose()?;
            (operands, result)
        }
    };
    if let Some(result) = result {
        return Ok(result.computed_from(&operands));
    }
    let ty = if matches!(operator, Add | Subtract | Multiply | Divide | Modulo) { Type::Number } else { Type::Bool };
    Ok(Value::applied(sign_of(&BINARY_SIGNS, operator), operands).typed(ty).not_null())
}

/// `||` if `decisive` is true, else `&&`. Terraform lets null pass for false wherever false settles the answer.
fn logic(decisive: bool, operands: &[Value; 2]) -> Outcome<Option<bool>> {
    let truths = operands.each_ref().map(|operand| operand.as_bool().or(operand.is_null().then_some(false)));
    if truths.contains(&Some(decisive)) {
        return Ok(Some(decisive));
    }
    if truths.contains(&None) {
        return Ok(None);
    }
    if operands.iter().any(Value::is_null) { Err("a bool is required, not null".into()) } else { Ok(Some(!decisive)) }
}

fn arithmetic(operator: BinaryOp, left: &Number, right: &Number) -> Outcome<Value> {
    Ok(match operator {
        BinaryOp::Add => left.add(right)?.into(),
        BinaryOp::Subtract => left.subtract(right)?.into(),
        BinaryOp::Multiply => left.multiply(right)?.into(),
        BinaryOp::Divide => left.divide(right)?.into(),
        BinaryOp::Modulo => left.remainder(right)?.into(),
        BinaryOp::Less => left.compare(right).is_lt().into(),
        BinaryOp::Greater => left.compare(right).is_gt().into(),
        BinaryOp::LessOrEqual => (left.compare(right).is_lt() || left == right).into(),
        _ => (left.compare(right).is_gt() || left == right).into(),
    })
}

/// `value` as a bool or an unknown, fit to choose with.
pub(crate) fn condition(value: &Value) -> Outcome<Value> {
    required(value, &Type::Bool).map_err(|fault| fault.within("invalid condition"))
}

/// `test ? then : otherwise`, where `test` has passed through [`condition`].
pub(crate) fn choose(test: &Value, then: &Value, otherwise: &Value) -> Outcome<Value> {
    let chosen = test.as_bool().map(|truth| if truth { then } else { otherwise });
    if let Some(chosen) = chosen.filter(|chosen| !chosen.is_null() && (then.is_bare_null() || otherwise.is_bare_null()))
    {
        return Ok(chosen.clone().selected_by(test));
    }
    let types = [then.ty(), otherwise.ty()];
    let common = unify(types.iter().collect())
        .ok_or_else(|| format!("the results, {} and {}, have no type in common", types[0].kind(), types[1].kind()))?;
    let convert = |value: &Value| if types[0] == types[1] { Ok(value.clone()) } else { value.convert(&common) };
    if let Some(chosen) = chosen {
        return Ok(convert(chosen)?.selected_by(test));
    }
    let [then, otherwise] = [then, otherwise].map(|value| convert(value).unwrap_or_else(|_| value.clone()));
    if then == otherwise && then.is_wholly_known() {
        return Ok(then.marked(otherwise.deep_marks()).selected_by(test));
    }
    let is_not_null = then.is_not_null() && otherwise.is_not_null();
    let result = Value::chosen_among("?:", vec![test.clone(), then, otherwise], 1..3);
    let result = result.typed(common.resolved(&Type::Unknown)).selected_by(test);
    Ok(if is_not_null { result.not_null() } else { result })
}

fn required(value: &Value, ty: &Type) -> Outcome<Value> {
    if value.is_null() { Err(format!("{} is required, not null", ty.kind()).into()) } else { Ok(value.convert(ty)?) }
}
