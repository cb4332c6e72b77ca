//! The types that a state stores beside the values of attributes that may have any.

use infralint_expr::{Field, Type};
use serde_json::Value as Json;

/// The type that JSON such as `["list", "string"]` spells.
pub(crate) fn read(json: &Json) -> Option<Type> {
    let inner = &json[1];
    Some(match (json.as_str(), json[0].as_str()) {
        (Some("string"), _) => Type::String,
        (Some("number"), _) => Type::Number,
        (Some("bool"), _) => Type::Bool,
        (Some("dynamic"), _) => Type::Any,
        (_, Some("list")) => Type::list(read(inner)?),
        (_, Some("set")) => Type::set(read(inner)?),
        (_, Some("map")) => Type::map(read(inner)?),
        (_, Some("tuple")) => Type::Tuple(inner.as_array()?.iter().map(read).collect::<Option<_>>()?),
        (_, Some("object")) => {
            let field =
                |(name, ty): (&String, _)| Some(Field { name: name.as_str().into(), ty: read(ty)?, default: None });
            let mut fields: Vec<Field> = inner.as_object()?.iter().map(field).collect::<Option<_>>()?;
            fields.sort_by(|left, right| left.name.cmp(&right.name));
            Type::Object(fields.into())
        }
        _ => return None,
    })
}
