//! Terraform's types, and conversion between them.

mod constraint;
mod convert;
mod unify;

use std::fmt;
use std::sync::Arc;

use infralint_syntax::Name;
pub(crate) use unify::{unify, unify_values};

use crate::Value;

/// A type, or a type constraint.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Type {
    /// `any` in a constraint. Also the type of a bare `null`, and of the elements of an empty collection.
    Any,
    /// Some type that the source does not tell, such as that of a resource's attribute.
    Unknown,
    /// `bool`.
    Bool,
    /// `number`.
    Number,
    /// `string`.
    String,
    /// `list(element)`.
    List(Arc<Type>),
    /// `set(element)`.
    Set(Arc<Type>),
    /// `map(element)`.
    Map(Arc<Type>),
    /// `tuple([…])`.
    Tuple(Arc<[Type]>),
    /// `object({…})`, sorted by name.
    Object(Arc<[Field]>),
}

/// An attribute of an object type.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// If it is `optional()`, what stands in when it is absent or null. That may itself be null.
    pub default: Option<Value>,
}

impl Field {
    pub(crate) fn new(name: Name, ty: Type) -> Self {
        Self { name, ty, default: None }
    }
}

impl Type {
    /// `list(element)`.
    pub fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    /// `set(element)`.
    pub fn set(element: Self) -> Self {
        Self::Set(Arc::new(element))
    }

    /// `map(element)`.
    pub fn map(element: Self) -> Self {
        Self::Map(Arc::new(element))
    }

    /// The type of the elements of a list, set or map.
    pub(crate) fn element(&self) -> Option<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The type that the attribute `name` has, if there is one.
    pub(crate) fn attribute(&self, name: &str) -> Self {
        match self {
            Self::Map(element) => Self::clone(element),
            Self::Object(fields) if let Ok(index) = fields.binary_search_by(|field| (*field.name).cmp(name)) => {
                fields[index].ty.clone()
            }
            _ => Self::Unknown,
        }
    }

    /// The types directly inside it.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Self> {
        let items = if let Self::Tuple(items) = self { &**items } else { &[] };
        self.element().into_iter().chain(items).chain(self.fields().iter().map(|field| &field.ty))
    }

    pub(crate) fn fields(&self) -> &[Field] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    /// Whether `wanted` occurs anywhere in it.
    pub(crate) fn mentions(&self, wanted: &Self) -> bool {
        self == wanted || self.parts().any(|part| part.mentions(wanted))
    }

    /// The type that a constraint gives a value: nothing is optional, and `any` is replaced.
    pub(crate) fn resolved(&self, any: &Self) -> Self {
        if !self.mentions(&Self::Any) && !self.has_optional() {
            return self.clone();
        }
        match self {
            Self::List(element) => Self::list(element.resolved(any)),
            Self::Set(element) => Self::set(element.resolved(any)),
            Self::Map(element) => Self::map(element.resolved(any)),
            Self::Tuple(items) => Self::Tuple(items.iter().map(|item| item.resolved(any)).collect()),
            Self::Object(fields) => Self::Object(
                fields.iter().map(|field| Field::new(field.name.clone(), field.ty.resolved(any))).collect(),
            ),
            _ => any.clone(),
        }
    }

    /// Whether the two might be the same type, once everything is known.
    pub(crate) fn may_equal(&self, other: &Self) -> bool {
        self == other || self.mentions(&Self::Unknown) || other.mentions(&Self::Unknown)
    }

    /// What kind of type it is, for messages.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Any | Self::Unknown => "a value",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Tuple(_) => "a tuple",
            Self::Object(_) => "an object",
        }
    }

    fn has_optional(&self) -> bool {
        self.fields().iter().any(|field| field.default.is_some()) || self.parts().any(Self::has_optional)
    }
}

/// Shows the type as a constraint is written, without `optional()`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any | Self::Unknown => f.write_str("any"),
            Self::Bool => f.write_str("bool"),
            Self::Number => f.write_str("number"),
            Self::String => f.write_str("string"),
            Self::List(element) => write!(f, "list({element})"),
            Self::Set(element) => write!(f, "set({element})"),
            Self::Map(element) => write!(f, "map({element})"),
            Self::Tuple(items) => {
                write!(f, "tuple([{}])", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Object(fields) => {
                let fields: Vec<String> = fields.iter().map(|field| format!("{} = {}", field.name, field.ty)).collect();
                write!(f, "object({{{}}})", fields.join(", "))
            }
        }
    }
}
