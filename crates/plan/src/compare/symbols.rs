//! Rewriting the unknowns of both revisions so that equal things get equal terms.

use std::cell::{OnceCell, RefCell};

use infralint_address::{Endpoint, InstanceAddress, Mode};
use infralint_eval::{Evaluation, Instance};
use infralint_expr::{Symbol, Term, Value, with_stack};
use infralint_recorded::State;
use infralint_syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::is_zero;
use super::{Renames, digest, inherited, narrowed, policy};
use crate::upstream::Rewired;

/// Wraps an unknown of the base that `ignore_changes` carries into the head, where its symbols would mean other things.
const AS_BEFORE: &str = "unchanged";

/// Arguments of data sources that name what is read, and whose spelling does not show in the result.
const INPUT_PATHS: [(&str, &str); 4] = [
    ("archive_file", "source_dir"),
    ("archive_file", "source_file"),
    ("local_file", "filename"),
    ("local_sensitive_file", "filename"),
];

/// A value of the base, fit to stand among those of the head.
pub(crate) fn as_before(value: &Value) -> Value {
    value.map_leaves(&mut |leaf| if leaf.is_wholly_known() { leaf } else { Value::applied(AS_BEFORE, [leaf]) })
}

pub(crate) fn is_as_before(term: &Term) -> bool {
    matches!(term, Term::Apply(name, _) if &**name == AS_BEFORE)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Depth {
    /// Resources have the head's addresses, and a data source is named by its arguments.
    Renamed,
    /// Also, terms are narrowed, and an attribute that only repeats an argument or a default is that value.
    Resolved,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Base,
    Head,
}

pub(super) struct Symbols<'a> {
    base: Option<&'a Evaluation>,
    head: &'a Evaluation,
    renames: &'a Renames,
    pub(super) rewired: Option<&'a Rewired>,
    /// The attributes that a state file gives, by the head's addresses.
    recorded: Option<FxHashMap<InstanceAddress, &'a Value>>,
    /// The head's addresses of the base's instances.
    existing: OnceCell<FxHashSet<InstanceAddress>>,
    data: RefCell<FxHashMap<(Side, Depth, InstanceAddress), Value>>,
    read_alike: RefCell<FxHashMap<InstanceAddress, bool>>,
}

impl<'a> Symbols<'a> {
    pub(super) fn new(
        base: Option<&'a Evaluation>,
        state: Option<&'a State>,
        head: &'a Evaluation,
        renames: &'a Renames,
    ) -> Self {
        let recorded = state.map(|state| {
            let current = state.objects.iter().filter(|object| object.deposed.is_none());
            current.map(|object| (renamed(&object.address, renames), &object.attributes)).collect()
        });
        let (existing, data, read_alike) = Default::default();
        Self { base, head, renames, rewired: None, recorded, existing, data, read_alike }
    }

    pub(super) fn evaluations(&self) -> (Option<&'a Evaluation>, &'a Evaluation) {
        (self.base, self.head)
    }

    pub(super) fn of_base(&self, value: &Value, depth: Depth) -> Value {
        self.rewrite(value, Side::Base, depth)
    }

    pub(super) fn of_head(&self, value: &Value, depth: Depth) -> Value {
        self.rewrite(value, Side::Head, depth)
    }

    /// Whether two values are written alike and refer to nothing that moved or is read otherwise. Most are, and this
    /// spares rewriting them.
    pub(super) fn are_untouched(&self, old: &Value, new: &Value) -> bool {
        digest(old) == digest(new) && !self.refers_to_touched(old)
    }

    /// Like [`Self::are_untouched`], where types and marks agree too. No comparison can tell such values apart.
    pub(super) fn are_untouched_throughout(&self, old: &Value, new: &Value) -> bool {
        old.is_alike(new) && !self.refers_to_touched(old)
    }

    fn refers_to_touched(&self, value: &Value) -> bool {
        value.has_symbol(&mut |symbol| match symbol {
            Symbol::Instance(address) if address.resource.mode != Mode::Managed => !self.is_read_alike(address),
            _ if self.renames.is_empty() => false,
            Symbol::Instance(address) => self.renames.contains_key(&Endpoint::Resource(address.clone())),
            Symbol::Outputs(address) => self.renames.contains_key(&Endpoint::Module(address.clone())),
            _ => false,
        })
    }

    /// Whether a data source asks for the same in both revisions.
    fn is_read_alike(&self, address: &InstanceAddress) -> bool {
        if let Some(known) = self.read_alike.borrow().get(address) {
            return *known;
        }
        let sides = [Side::Base, Side::Head];
        let is_written_alike = || {
            let [Some(old), Some(new)] = sides.map(|side| self.instance(address, side)) else { return false };
            let [before, after] = [old, new].map(|source| Value::object(inherited::place(source)));
            self.rewired.is_none_or(Rewired::is_empty)
                && self.are_untouched_throughout(&old.attributes, &new.attributes)
                && self.are_untouched_throughout(&before, &after)
        };
        let is_alike = with_stack(is_written_alike) || {
            let [old, new] = sides.map(|side| self.data_source(address, side, Depth::Renamed));
            old.zip(new).is_some_and(|(old, new)| digest(&old) == digest(&new))
        };
        self.read_alike.borrow_mut().insert(address.clone(), is_alike);
        is_alike
    }

    /// Whether two rewritten terms are the identifiers of two objects of one type that both exist already.
    pub(super) fn are_distinct(&self, old: &Term, new: &Term) -> bool {
        let (Some((old, old_name)), Some((new, name))) = (old.instance_attribute(), new.instance_attribute()) else {
            return false;
        };
        let existing = self.existing.get_or_init(|| {
            self.base.iter().flat_map(|base| &base.instances).map(|it| renamed(&it.address, self.renames)).collect()
        });
        (old_name, &old.resource.kind) == (name, &new.resource.kind)
            && matches!(name, "id" | "arn")
            && old != new
            && [old, new].into_iter().all(|address| existing.contains(address) && !address.is_symbolic())
    }

    fn rewrite(&self, value: &Value, side: Side, depth: Depth) -> Value {
        let value = if depth == Depth::Resolved { narrowed(value) } else { value.clone() };
        with_stack(|| value.substitute(&mut |term| self.replacement(term, side, depth)))
    }

    fn replacement(&self, term: &Term, side: Side, depth: Depth) -> Option<Value> {
        if is_as_before(term) {
            return Some(self.of_base(term.operands().first()?, depth));
        }
        if let Some(earlier) = self.rewired.filter(|_| side == Side::Head).and_then(|all| all.get(&output_read(term)?))
        {
            return Some(self.of_base(earlier, depth));
        }
        if let Some((address, name)) = term.instance_attribute() {
            if address.resource.mode == Mode::Data
                && self.recorded.is_none()
                && let Some(name) = inherited::synonym(&address.resource.kind, name)
            {
                let read = Value::open_object(Symbol::Instance(address.clone()), Value::object([])).get(name)?;
                return Some(self.rewrite(&read, side, depth));
            }
            return match &self.recorded {
                Some(recorded) => {
                    let is_gone = |value: &Value| self.head.instance(address).is_some_and(|it| drops(it, name, value));
                    recorded.get(address)?.get(name).filter(|value| !is_gone(value))
                }
                None if depth == Depth::Resolved => {
                    Some(self.rewrite(&echoed(self.instance(address, side)?, name)?, side, depth))
                }
                None => None,
            };
        }
        let Term::Symbol(symbol) = term else { return None };
        let address = match symbol {
            Symbol::Instance(address) if address.resource.mode != Mode::Managed => {
                return self.data_source(address, side, depth);
            }
            Symbol::Instance(address) => Endpoint::Resource(address.clone()),
            Symbol::Outputs(address) => Endpoint::Module(address.clone()),
            _ => return None,
        };
        Some(Value::unknown(match self.renames.get(&address).filter(|_| side == Side::Base)?.clone() {
            Endpoint::Resource(address) => Symbol::Instance(address),
            Endpoint::Module(address) => Symbol::Outputs(address),
        }))
    }

    /// A data source or ephemeral resource is read anew in every plan, so only its type, its arguments and where it
    /// looks matter.
    fn data_source(&self, address: &InstanceAddress, side: Side, depth: Depth) -> Option<Value> {
        let key = (side, depth, address.clone());
        if let Some(known) = self.data.borrow().get(&key) {
            return Some(known.clone());
        }
        let source = self.instance(address, side)?;
        let evaluation = if side == Side::Base { self.base? } else { self.head };
        let resolved = if depth == Depth::Resolved { resolved_paths(source, evaluation) } else { Vec::new() };
        let arguments = Value::object(source.attributes.entries().chain(inherited::place(source)).chain(resolved));
        let arguments = self.rewrite(&arguments, side, depth);
        let set = Value::object(arguments.entries().filter(|(_, value)| !value.is_null()));
        let as_text = set.map_leaves(&mut |leaf| leaf.to_text().map_or(leaf, Value::from));
        let name = format!("data.{}", address.resource.kind);
        let read =
            Value::applied(&name, [if name == policy::DATA_SOURCE { policy::canonical(&as_text) } else { as_text }]);
        self.data.borrow_mut().insert(key, read.clone());
        Some(read)
    }

    fn instance(&self, address: &InstanceAddress, side: Side) -> Option<&'a Instance> {
        if side == Side::Base { self.base?.instance(address) } else { self.head.instance(address) }
    }
}

/// The reader's symbol and the output's name, in a term such as `data.terraform_remote_state.a.outputs.b`.
fn output_read(term: &Term) -> Option<(Symbol, Name)> {
    let Term::Attribute(outputs, name) = term else { return None };
    let reader = match outputs.as_unknown()?.term() {
        Term::Attribute(reader, holder) if &**holder == "outputs" => reader.as_unknown()?.term(),
        dependency @ Term::Symbol(Symbol::External(_)) => dependency,
        _ => return None,
    };
    if let Term::Symbol(symbol) = reader { Some((symbol.clone(), name.clone())) } else { None }
}

/// The arguments by which a data source finds files or a local state, as paths from the project's top. A root that
/// moves has to spell them anew.
fn resolved_paths(source: &Instance, evaluation: &Evaluation) -> Vec<(Name, Value)> {
    let read = evaluation.state_reads.iter().find(|read| read.reader.as_ref() == Some(&source.address));
    if let Some(state) = read.and_then(|read| read.state.as_ref()).filter(|state| state.is_local()) {
        return vec![("config".into(), state.to_string().into())];
    }
    let folder = evaluation.deployment.module.as_ref().unwrap_or(evaluation.root());
    let resolved = |(_, name): &(&str, &str)| {
        let path = source.get(name)?.to_text().filter(|path| !path.starts_with('/'))?;
        Some((Name::from(*name), Value::from(folder.join(&path).as_str())))
    };
    INPUT_PATHS.iter().filter(|(kind, _)| *kind == source.kind()).filter_map(resolved).collect()
}

/// Whether `test` holds for any term that a value is computed from.
pub(crate) fn any_term(value: &Value, test: &dyn Fn(&Term) -> bool) -> bool {
    let mut is_found = false;
    value.substitute(&mut |term| {
        is_found |= test(term);
        None
    });
    is_found
}

/// The value of an attribute that is not configured, if it only repeats another, a default or the provider's block.
fn echoed(instance: &Instance, name: &str) -> Option<Value> {
    let argument = match (instance.kind(), name) {
        _ if instance.address.resource.mode == Mode::Data => return inherited::reported(instance, name),
        _ if instance.address.is_symbolic() => return None,
        ("terraform_data", "output") => "input",
        (kind, "id") => infralint_catalog::id_attribute(kind)?,
        (kind, _) if infralint_catalog::id_attribute(kind) == Some(name) && is_computed_only(instance, name) => {
            return Value::open_object(Symbol::Instance(instance.address.clone()), Value::object([])).get("id");
        }
        _ => name,
    };
    if instance.lifecycle.ignored.covers(argument) {
        return None;
    }
    let attribute = instance.schema()?.attribute(argument)?;
    match instance.get(argument) {
        Some(value) => Some(value).filter(|_| argument != name),
        None => attribute.default.as_ref().map(Value::from_json),
    }
}

/// Whether a state's value comes from an argument that `instance` no longer sets, so that readers will see another.
fn drops(instance: &Instance, name: &str, recorded: &Value) -> bool {
    let Some(attribute) = instance.schema().and_then(|schema| schema.attribute(name)) else { return false };
    // Older providers record an argument that was never set as its type's zero.
    let is_unset = match &attribute.default {
        Some(default) => recorded.equals(&Value::from_json(default)) == Some(true),
        None => is_zero(recorded) && attribute.ty != infralint_catalog::Type::Dynamic,
    };
    let is_kept = attribute.is_computed || instance.get(name).is_some() || instance.lifecycle.ignored.covers(name);
    !(is_kept || is_unset || recorded.is_null())
}

fn is_computed_only(instance: &Instance, name: &str) -> bool {
    instance.schema().and_then(|schema| schema.attribute(name)).is_some_and(|attribute| attribute.is_computed_only())
}

fn renamed(address: &InstanceAddress, renames: &Renames) -> InstanceAddress {
    match renames.get(&Endpoint::Resource(address.clone())) {
        Some(Endpoint::Resource(moved)) => moved.clone(),
        _ => address.clone(),
    }
}
