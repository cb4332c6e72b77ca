//! Finding one type that several values can all take.

use super::{Field, Type};
use crate::Value;

/// The type that all `values` can take, and the values converted to it.
pub(crate) fn unify_values(values: &[Value]) -> Option<(Type, Vec<Value>)> {
    let types: Vec<Type> = values.iter().map(Value::ty).collect();
    let common = unify(types.iter().collect())?;
    let convert = |(value, ty): (&Value, &Type)| if *ty == common { Ok(value.clone()) } else { value.convert(&common) };
    let converted = values.iter().zip(&types).map(convert).collect::<Result<_, _>>().ok()?;
    Some((common, converted))
}

/// The type that values of all these types convert to. Where an unknown type could change the answer, it is
/// [`Type::Unknown`], which converts nothing.
pub(crate) fn unify(mut types: Vec<&Type>) -> Option<Type> {
    let has_unknown = types.contains(&&Type::Unknown);
    let has_any = types.contains(&&Type::Any);
    types.retain(|ty| !matches!(ty, Type::Any | Type::Unknown));
    types.dedup();
    let common = match types[..] {
        [] => Some(Type::Any),
        [only] => Some(only.clone()),
        _ if types.iter().all(|ty| is_primitive(ty)) => types.contains(&&Type::String).then_some(Type::String),
        _ if types.iter().all(|ty| is_sequence(ty)) => unify_sequences(&types),
        _ if types.iter().all(|ty| is_mapping(ty)) => unify_mappings(&types),
        _ => None,
    };
    match common {
        Some(Type::String) => common,
        _ if has_unknown => Some(Type::Unknown),
        // Terraform falls back on `any` here, and whether that fails later depends on the values.
        None if has_any => Some(Type::Unknown),
        _ => common,
    }
}

fn unify_sequences(types: &[&Type]) -> Option<Type> {
    let length = |ty: &Type| if let Type::Tuple(items) = ty { Some(items.len()) } else { None };
    if length(types[0]).is_some() && types.iter().all(|ty| length(ty) == length(types[0])) {
        return Some(Type::Tuple(unify_columns(types)?.into()));
    }
    let element = unify_parts(types)?;
    let is_set =
        types.iter().any(|ty| matches!(ty, Type::Set(_))) && !types.iter().any(|ty| matches!(ty, Type::List(_)));
    Some(if is_set { Type::set(element) } else { Type::list(element) })
}

fn unify_mappings(types: &[&Type]) -> Option<Type> {
    let names = || types[0].fields().iter().map(|field| &field.name);
    let is_alike =
        |ty: &&Type| matches!(ty, Type::Object(fields) if fields.iter().map(|field| &field.name).eq(names()));
    if types.iter().all(is_alike) {
        let fields = names().zip(unify_columns(types)?).map(|(name, ty)| Field::new(name.clone(), ty));
        return Some(Type::Object(fields.collect()));
    }
    unify_parts(types).map(Type::map)
}

/// For types of one shape, the common type at each position.
fn unify_columns(types: &[&Type]) -> Option<Vec<Type>> {
    let mut rows: Vec<_> = types.iter().map(|ty| ty.parts()).collect();
    types[0].parts().map(|_| unify(rows.iter_mut().filter_map(Iterator::next).collect())).collect()
}

fn unify_parts(types: &[&Type]) -> Option<Type> {
    unify(types.iter().flat_map(|ty| ty.parts()).collect())
}

fn is_primitive(ty: &Type) -> bool {
    matches!(ty, Type::Bool | Type::Number | Type::String)
}

fn is_sequence(ty: &Type) -> bool {
    matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_))
}

fn is_mapping(ty: &Type) -> bool {
    matches!(ty, Type::Map(_) | Type::Object(_))
}
