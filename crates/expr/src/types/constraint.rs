//! Reading type constraints.

use std::sync::Arc;

use infralint_scan::SourceFile;
use infralint_syntax::{Expr, ExprKind};

use super::{Field, Type};
use crate::{Error, Value, constant};

impl Type {
    /// The constraint that `expr` spells, with its `optional()` defaults. As in a variable's `type`, a bare `list` or
    /// `map` holds `any`.
    pub fn from_expr(expr: &Expr, file: &Arc<SourceFile>) -> Result<Self, Error> {
        match expr.as_keyword().map(|keyword| &**keyword) {
            Some("list") => Ok(Self::list(Self::Any)),
            Some("map") => Ok(Self::map(Self::Any)),
            _ => read(expr, file),
        }
    }
}

fn read(expr: &Expr, file: &Arc<SourceFile>) -> Result<Type, Error> {
    let invalid = || Error::new(file.at(expr.range), "this is not a type");
    match &expr.kind {
        ExprKind::Variable(keyword) => match &**keyword {
            "any" => Ok(Type::Any),
            "bool" => Ok(Type::Bool),
            "number" => Ok(Type::Number),
            "string" => Ok(Type::String),
            _ => Err(invalid()),
        },
        ExprKind::Call(call) if let [argument] = &*call.arguments => match (&*call.name, &argument.kind) {
            ("list", _) => read(argument, file).map(Type::list),
            ("set", _) => read(argument, file).map(Type::set),
            ("map", _) => read(argument, file).map(Type::map),
            ("tuple", ExprKind::Tuple(items)) => {
                items.iter().map(|item| read(item, file)).collect::<Result<_, _>>().map(Type::Tuple)
            }
            ("object", ExprKind::Object(entries)) => read_object(entries, file),
            _ => Err(invalid()),
        },
        _ => Err(invalid()),
    }
}

fn read_object(entries: &[(Expr, Expr)], file: &Arc<SourceFile>) -> Result<Type, Error> {
    let mut fields = entries.iter().rev().map(|(key, ty)| read_field(key, ty, file)).collect::<Result<Vec<_>, _>>()?;
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    fields.dedup_by(|a, b| a.name == b.name);
    Ok(Type::Object(fields.into()))
}

fn read_field(key: &Expr, expr: &Expr, file: &Arc<SourceFile>) -> Result<Field, Error> {
    let name = key.as_str().cloned().ok_or_else(|| Error::new(file.at(key.range), "an attribute name is required"))?;
    let (ty, default) = match &expr.kind {
        ExprKind::Call(call) if &*call.name == "optional" => match &*call.arguments {
            [ty] => (read(ty, file)?, Value::null()),
            [ty, default] => (read(ty, file)?, constant(default, file)?),
            _ => return Err(Error::new(file.at(expr.range), "optional() takes a type, and perhaps a default")),
        },
        _ => return Ok(Field::new(name, read(expr, file)?)),
    };
    let default = default
        .convert(&ty)
        .map_err(|problem| Error::new(file.at(expr.range), format!("the default does not suit its type: {problem}")))?;
    let default = default.kept_under(&name);
    Ok(Field { name, ty, default: Some(default) })
}
