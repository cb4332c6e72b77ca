//! Converting values to types.

use std::mem::discriminant;

use infralint_address::quote;
use infralint_syntax::Name;

use super::{Field, Type, unify_values};
use crate::error::Fault;
use crate::value::SequenceKind;
use crate::{Data, Number, Symbol, Value};

impl Value {
    /// Converts it as Terraform converts an input to its variable's type, filling in `optional()` defaults. Origins and
    /// marks are kept, and so is the term of an unknown, which always converts.
    pub fn convert(&self, ty: &Type) -> Result<Self, String> {
        let data = match (self.data(), ty) {
            (_, Type::Any | Type::Unknown)
            | (Data::String(_), Type::String)
            | (Data::Number(_), Type::Number)
            | (Data::Bool(_), Type::Bool) => return Ok(self.clone()),
            (Data::Unknown(_), _) => return self.convert_unknown(ty),
            (Data::Null(from), _) if is_convertible(from, ty) => Data::Null(ty.resolved(&Type::Any)),
            (_, Type::String) if let Some(text) = self.to_text() => Data::String(text),
            (Data::String(text), Type::Number) => match Number::parse(text) {
                Ok(number) => Data::Number(number),
                Err(Fault::Limit(_)) => return Ok(Self::unknown(Symbol::Failed).taken_from(self)),
                Err(_) => return Err("a number is required, and this string is not one".to_owned()),
            },
            (Data::String(text), Type::Bool) => match &**text {
                "true" | "1" => Data::Bool(true),
                "false" | "0" => Data::Bool(false),
                _ => return Err("a bool is required, and this string is not one".to_owned()),
            },
            (Data::Sequence(_), Type::List(_) | Type::Set(_) | Type::Tuple(_)) => return self.convert_sequence(ty),
            (Data::Mapping(_), Type::Map(element)) => return self.convert_to_map(element),
            (Data::Mapping(_), Type::Object(fields)) => return self.convert_to_object(fields),
            (Data::Null(from), _) => return Err(format!("{} is required, not {}", ty.kind(), from.kind())),
            _ => return Err(format!("{} is required, not {}", ty.kind(), self.kind())),
        };
        Ok(self.with_data(data))
    }

    fn convert_unknown(&self, ty: &Type) -> Result<Self, String> {
        match ty {
            Type::Object(fields) if self.is_open_object() => self.convert_to_object(fields),
            Type::Map(element) if self.is_open_object() => {
                let convert = |value: &Self| value.convert(element).unwrap_or_else(|_| value.clone());
                let known = self.raw_entries().iter().map(|(key, value)| (key.clone(), convert(value)));
                Ok(self.clone().with_known(Self::object(known)))
            }
            _ => Ok(self.clone().typed(ty.resolved(&Type::Unknown))),
        }
    }

    fn convert_sequence(&self, ty: &Type) -> Result<Self, String> {
        let items = self.raw_items();
        let at = |index: usize| format!("element {index}");
        let converted = match (ty, self.data()) {
            (Type::List(wanted), Data::Sequence(sequence)) if matches!(&sequence.kind, SequenceKind::List(element) if suits(element, wanted)) =>
            {
                return Ok(self.clone());
            }
            (Type::List(_), _) if self.is_unsettled_set() => {
                return Self::applied("tolist", [self.clone()]).convert(ty);
            }
            (Type::List(element) | Type::Set(element), _) => {
                let (element, items) = self.convert_elements(element, at)?;
                let kind = if matches!(ty, Type::Set(_)) { SequenceKind::Set } else { SequenceKind::List };
                Self::sequence(kind(element), items)
            }
            (Type::Tuple(types), _) if types.len() == items.len() => {
                let converted =
                    items.iter().zip(types.iter()).enumerate().map(|(index, (item, ty))| {
                        item.convert(ty).map_err(|problem| format!("{}: {problem}", at(index)))
                    });
                Self::tuple(converted.collect::<Result<Vec<_>, _>>()?)
            }
            _ => return Err(format!("a tuple of {} elements is required", ty.parts().count())),
        };
        Ok(converted.taken_from(self))
    }

    fn convert_to_map(&self, element: &Type) -> Result<Self, String> {
        if matches!(self.data(), Data::Mapping(map) if map.element.as_ref().is_some_and(|own| suits(own, element))) {
            return Ok(self.clone());
        }
        let entries = self.raw_entries();
        let at = |index: usize| format!("element {}", Self::from(entries[index].0.clone()).marked(self.marks()));
        let (element, values) = self.convert_elements(element, at)?;
        let entries = entries.iter().map(|(key, _)| key.clone()).zip(values);
        Ok(Self::mapping(Some(element), entries.collect()).taken_from(self))
    }

    /// The elements converted to `wanted`, and the one type that they then have.
    fn convert_elements(&self, wanted: &Type, at: impl Fn(usize) -> String) -> Result<(Type, Vec<Self>), String> {
        let converted = self
            .children()
            .enumerate()
            .map(|(index, child)| child.convert(wanted).map_err(|problem| format!("{}: {problem}", at(index))));
        let converted = converted.collect::<Result<Vec<_>, _>>()?;
        if converted.is_empty() && *wanted == Type::Any {
            return Ok((self.ty().element().cloned().unwrap_or(Type::Any), converted));
        }
        if converted.is_empty() || !wanted.mentions(&Type::Any) {
            return Ok((wanted.resolved(&Type::Any), converted));
        }
        unify_values(&converted).ok_or_else(|| "all elements must have the same type".to_owned())
    }

    fn convert_to_object(&self, fields: &[Field]) -> Result<Self, String> {
        // The new object takes over the marks and history, so its attributes must not be given them too.
        let bare = Self::from(self.data().clone());
        let convert = |field: &Field| -> Result<(Name, Self), String> {
            let value = match (bare.get(&field.name), &field.default) {
                (Some(value), Some(default)) if value.is_null() && !default.is_null() => default.clone(),
                (Some(value), _) => value
                    .convert(&field.ty)
                    .map_err(|problem| format!("attribute {}: {problem}", quote(&field.name)))?,
                (None, Some(default)) => default.clone(),
                (None, None) => return Err(format!("attribute {} is required", quote(&field.name))),
            };
            Ok((field.name.clone(), value))
        };
        Ok(Self::object(fields.iter().map(convert).collect::<Result<Vec<_>, _>>()?).taken_from(self))
    }
}

/// Whether elements of type `own` need no conversion to meet `wanted`.
fn suits(own: &Type, wanted: &Type) -> bool {
    own == wanted || *wanted == Type::Any
}

/// Whether some value of type `from` converts to `to`, judging by their outermost kinds.
fn is_convertible(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Any | Type::Unknown, _)
        | (Type::Bool | Type::Number, Type::String)
        | (Type::String, Type::Bool | Type::Number)
        | (Type::List(_) | Type::Set(_) | Type::Tuple(_), Type::List(_) | Type::Set(_) | Type::Tuple(_))
        | (Type::Map(_) | Type::Object(_), Type::Map(_) | Type::Object(_)) => true,
        _ => discriminant(from) == discriminant(to),
    }
}
