//! Relative addresses, as `moved`, `import` and `removed` blocks write them.

use std::fmt;

use infralint_syntax::{Expr, ExprKind, Name, Step};

use crate::{InstanceAddress, Key, Mode, ModuleAddress, ModuleStep, ResourceName};

/// A module or a resource, relative to the module whose block names it. A last key of [`Key::None`] means the whole
/// block or its only instance; the other end of the move decides which.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Endpoint {
    /// A module call or one of its instances. Never the root.
    Module(ModuleAddress),
    /// A resource or one of its instances.
    Resource(InstanceAddress),
}

impl Endpoint {
    /// Reads an address whose keys are all literal.
    pub fn from_expr(expr: &Expr) -> Option<Self> {
        Self::from_expr_with(expr, &mut Key::from_literal)
    }

    /// Reads an address, asking `key_of` for the key that each index expression gives.
    pub fn from_expr_with(expr: &Expr, key_of: &mut dyn FnMut(&Expr) -> Option<Key>) -> Option<Self> {
        let ExprKind::Traversal(base, steps) = &expr.kind else { return None };
        let ExprKind::Variable(first) = &base.kind else { return None };
        let mut words: Vec<(Name, Key)> = vec![(first.clone(), Key::None)];
        for step in steps {
            match (step, words.last_mut()?) {
                (Step::Attribute(name), _) => words.push((name.clone(), Key::None)),
                (Step::Index(index), (_, key @ Key::None)) => *key = key_of(index)?,
                _ => return None,
            }
        }

        let mut calls = Vec::new();
        let mut rest = words.as_slice();
        while let [(word, Key::None), (name, key), tail @ ..] = rest
            && &**word == "module"
        {
            calls.push(ModuleStep { name: name.clone(), key: key.clone() });
            rest = tail;
        }
        let module = calls.into_iter().collect();
        let (mode, kind, name, key) = match rest {
            [] => return Some(Self::Module(module)),
            [(word, Key::None), (kind, Key::None), (name, key)] if &**word == "data" => (Mode::Data, kind, name, key),
            [(word, Key::None), (kind, Key::None), (name, key)] if &**word == "resource" => {
                (Mode::Managed, kind, name, key)
            }
            [(kind, Key::None), (name, key)] if &**kind != "data" => (Mode::Managed, kind, name, key),
            _ => return None,
        };
        let resource = ResourceName { mode, kind: kind.clone(), name: name.clone() };
        Some(Self::Resource(InstanceAddress { module, resource, key: key.clone() }))
    }

    /// The same thing as seen from the root, when `module` is the instance that names it.
    pub fn within(&self, module: &ModuleAddress) -> Self {
        match self {
            Self::Module(below) => Self::Module(module.join(below)),
            Self::Resource(below) => {
                Self::Resource(InstanceAddress { module: module.join(&below.module), ..below.clone() })
            }
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(module) => module.fmt(f),
            Self::Resource(instance) => instance.fmt(f),
        }
    }
}
