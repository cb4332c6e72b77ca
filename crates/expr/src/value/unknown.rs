//! Unknown values, each of which records how it would be computed.

use std::sync::{Arc, OnceLock};

use infralint_address::{InstanceAddress, ModuleAddress};
use infralint_syntax::Name;
use rustc_hash::FxHashSet;

use super::summary::Summary;
use super::{Data, Marks, Value};
use crate::pool::Standing;
use crate::{Type, limits};

/// Functions whose result holds the text of all their arguments. `dynamic` stands for blocks that cannot be counted.
const CARRIERS: [&str; 9] =
    ["base64encode", "concat", "dynamic", "format", "join", "jsonencode", "lower", "merge", "yamlencode"];

/// A search visits a larger part only once, however often it is shared. A smaller one is not worth remembering.
const LARGE: usize = 1024;

/// Something that the source does not tell.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    /// An input variable that nothing sets.
    Input(Name),
    /// A resource or data source.
    Instance(InstanceAddress),
    /// The outputs of a module whose source is not at hand.
    Outputs(ModuleAddress),
    /// Something outside the repository, such as an environment variable, by a description of it.
    External(Arc<str>),
    /// The result of an expression that could not be evaluated.
    Failed,
}

/// How an unknown would be computed. Equal computations have equal terms, however they are spelt.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Term {
    /// It is not computed at all.
    Symbol(Symbol),
    /// An attribute of another unknown.
    Attribute(Value, Name),
    /// Strings and unknowns, joined. No part is empty or a template, and no two strings are adjacent.
    Template(Arc<[Value]>),
    /// A function by its name, an operator by its sign (`[]` indexes, `?:` chooses), or a `for` expression.
    Apply(Name, Arc<[Value]>),
}

/// What is known about a value that is not.
#[derive(Clone)]
pub struct Unknown {
    pub(super) term: Term,
    pub(super) ty: Type,
    pub(super) is_not_null: bool,
    pub(super) standing: Standing,
    /// The known attributes of an open object. Few unknowns have any, and the others are smaller for the box.
    pub(super) known: Option<Box<Value>>,
    pub(super) summary: Summary,
    pub(super) digest: OnceLock<u64>,
}

impl Value {
    /// The unknown that `symbol` stands for.
    pub fn unknown(symbol: Symbol) -> Self {
        Self::from_term(Term::Symbol(symbol))
    }

    /// An object with the attributes of `known`, and any other as an unknown attribute of `symbol`.
    pub fn open_object(symbol: Symbol, known: Self) -> Self {
        Self::unknown(symbol).with_known(known)
    }

    /// The unknown result of `name` on `arguments`, with their marks and history.
    pub fn applied(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments: Arc<[Self]> = arguments.into_iter().collect();
        Self::from_term(Term::Apply(name.into(), Arc::clone(&arguments))).computed_from(&arguments)
    }

    /// Whether it is an object of which only some attributes are known.
    pub(crate) fn is_open_object(&self) -> bool {
        self.as_unknown().is_some_and(|unknown| unknown.known.is_some())
    }

    /// The values whose text an unknown is certain to hold: the parts of a template, or what an encoding is made of.
    pub fn carried(&self) -> &[Self] {
        match self.as_unknown().map(Unknown::term) {
            Some(Term::Template(parts)) => parts,
            Some(Term::Apply(name, operands)) if CARRIERS.contains(&&**name) => operands,
            _ => &[],
        }
    }

    /// The symbols that it depends on, once each.
    pub fn symbols(&self) -> Vec<Symbol> {
        let (mut symbols, mut listed) = (Vec::new(), FxHashSet::default());
        self.has_symbol(&mut |symbol| {
            symbols.extend(listed.insert(symbol).then(|| symbol.clone()));
            false
        });
        symbols
    }

    /// Whether any symbol that it depends on passes `test`, which may be asked about one several times.
    pub fn has_symbol<'a>(&'a self, test: &mut dyn FnMut(&'a Symbol) -> bool) -> bool {
        self.search_symbols(test, &mut FxHashSet::default())
    }

    fn search_symbols<'a>(
        &'a self,
        test: &mut dyn FnMut(&'a Symbol) -> bool,
        visited: &mut FxHashSet<*const Self>,
    ) -> bool {
        if self.is_wholly_known() || self.size() > LARGE && !visited.insert(self) {
            return false;
        }
        let unknown = self.as_unknown();
        let inside = unknown.into_iter().flat_map(|unknown| unknown.term.operands().iter().chain(unknown.known()));
        matches!(unknown.map(Unknown::term), Some(Term::Symbol(symbol)) if test(symbol))
            || self.children().chain(inside).any(|part| part.search_symbols(test, visited))
    }

    /// Like [`Value::applied`], where only the operands in `sources` give data and the others choose among it.
    pub(crate) fn chosen_among(name: &str, operands: Vec<Self>, sources: impl IntoIterator<Item = usize>) -> Self {
        let sources: Vec<Self> = sources.into_iter().map(|index| operands[index].clone()).collect();
        Self::from_term(Term::Apply(name.into(), operands.into())).computed_from(&sources)
    }

    /// A partly known string, from parts in the form that [`Term::Template`] requires.
    pub(crate) fn template(parts: Vec<Self>) -> Self {
        Self::from_term(Term::Template(parts.into())).typed(Type::String).not_null()
    }

    /// An unknown of any type. A term past the limits keeps only its digest and its symbols.
    pub(crate) fn from_term(term: Term) -> Self {
        let unknown = Unknown::new(term, Type::Unknown, false, None);
        let is_too_large =
            unknown.summary.size as usize > limits::TERM_SIZE || unknown.summary.depth as usize > limits::TERM_DEPTH;
        let value = Self::from(unknown);
        if !is_too_large {
            return value;
        }
        let digest = Self::from(format!("{:016x}", value.digest()));
        let operands = std::iter::once(digest).chain(value.symbols().into_iter().map(Self::unknown));
        Unknown::new(Term::Apply("digest".into(), operands.collect()), Type::Unknown, false, None).into()
    }

    /// The same unknown, now known to have type `ty`. A known value stays as it is.
    pub(crate) fn typed(self, ty: Type) -> Self {
        if self.as_unknown().is_some_and(|unknown| unknown.ty == ty) {
            return self;
        }
        self.refined(|unknown| unknown.ty = ty)
    }

    /// The same unknown, now known not to be null. A known value stays as it is.
    pub(crate) fn not_null(self) -> Self {
        if self.is_not_null() { self } else { self.refined(|unknown| unknown.is_not_null = true) }
    }

    /// The same unknown, as an open object with the attributes of `known`.
    pub fn with_known(self, known: Self) -> Self {
        let known = if known.is_masked() || known.origin.is_recorded() { Self::object(known.entries()) } else { known };
        self.refined(|unknown| *unknown = Unknown::new(unknown.term.clone(), Type::Unknown, true, Some(known)))
    }

    /// The attribute `name` of an unknown.
    pub(crate) fn unknown_attribute(&self, name: Name) -> Self {
        let base = match self.as_unknown() {
            Some(unknown) if unknown.is_bare() => self.data.clone().into(),
            Some(unknown) => Self::from_term(unknown.term.clone()),
            None => self.clone(),
        };
        let ty = self.ty().attribute(&name);
        Self::from_term(Term::Attribute(base, name)).typed(ty).taken_from(self)
    }

    /// Whether it is known not to be null.
    pub(crate) fn is_not_null(&self) -> bool {
        self.as_unknown().map_or(!self.is_null(), Unknown::is_not_null)
    }

    fn refined(mut self, refine: impl FnOnce(&mut Unknown)) -> Self {
        if let Data::Unknown(unknown) = &mut self.data {
            let unknown = Arc::make_mut(unknown);
            refine(unknown);
            unknown.standing = Standing::Fresh;
        }
        self
    }
}

impl Unknown {
    /// How it would be computed.
    pub fn term(&self) -> &Term {
        &self.term
    }

    /// Its type, which may be [`Type::Unknown`].
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// Whether it is known not to be null.
    pub(crate) fn is_not_null(&self) -> bool {
        self.is_not_null
    }

    /// The parts of a partly known string.
    pub fn template(&self) -> Option<&[Value]> {
        if let Term::Template(parts) = &self.term { Some(parts) } else { None }
    }

    /// The text that a partly known string starts with.
    pub(crate) fn prefix(&self) -> &str {
        self.template().and_then(|parts| parts.first()?.as_str()).unwrap_or_default()
    }

    /// The text that a partly known string ends with.
    pub(crate) fn suffix(&self) -> &str {
        self.template().and_then(|parts| parts.last()?.as_str()).unwrap_or_default()
    }

    /// Its known attributes, as an object.
    pub(super) fn known(&self) -> Option<&Value> {
        self.known.as_deref()
    }

    /// Whether nothing is known of it but its term.
    fn is_bare(&self) -> bool {
        self.ty == Type::Unknown && !self.is_not_null && self.known.is_none()
    }

    fn new(term: Term, ty: Type, is_not_null: bool, known: Option<Value>) -> Self {
        let name_length = if let Term::Attribute(_, name) = &term { name.len() } else { 0 };
        let summary = Summary {
            inner_marks: known.as_ref().map_or(Marks::NONE, Value::deep_marks),
            has_unknown: true,
            ..Summary::of(term.operands().iter().chain(&known)).plus_text(name_length)
        };
        let known = known.map(Box::new);
        Self { term, ty, is_not_null, known, summary, digest: OnceLock::new(), standing: Standing::Fresh }
    }
}

impl Term {
    /// The instance and the name, if it is an attribute such as `aws_vpc.main.id`.
    pub fn instance_attribute(&self) -> Option<(&InstanceAddress, &str)> {
        let Self::Attribute(base, name) = self else { return None };
        match base.as_unknown()?.term() {
            Self::Symbol(Symbol::Instance(address)) => Some((address, name)),
            _ => None,
        }
    }

    /// The values that it is computed from.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Symbol(_) => &[],
            Self::Attribute(base, _) => std::slice::from_ref(base),
            Self::Template(operands) | Self::Apply(_, operands) => operands,
        }
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Data::Unknown(Arc::new(unknown)).into()
    }
}

impl std::fmt::Debug for Unknown {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.term.fmt(f)
    }
}
