//! Cascades: which values a change leaves unknown until it is applied.

use infralint_address::{Endpoint, InstanceAddress, Mode};
use infralint_eval::Instance;
use infralint_expr::{Symbol, Term, Value, with_stack};

use super::Round;
use crate::compare::{digest, is_as_before, narrowed};
use crate::{Action, Change};

/// The change that a value waits for, and whether it certainly does.
pub(super) type Wait = Option<(Endpoint, bool)>;

/// Functions that use every part of every argument, so that their result waits for whatever any part waits for.
const WHOLE_READERS: [&str; 8] =
    ["base64encode", "concat", "format", "join", "jsonencode", "sha256", "templatefile", "yamlencode"];

/// Attributes that an update in place makes unknown: the type, the attribute, and the arguments that do it, if not all.
const RECOMPUTED: [(&str, &str, &[&str]); 6] = [
    (
        "aws_lambda_function",
        "last_modified",
        &["filename", "image_uri", "s3_key", "s3_object_version", "source_code_hash"],
    ),
    ("aws_launch_template", "latest_version", &[]),
    ("aws_s3_object", "version_id", &["content", "content_base64", "etag", "source", "source_hash"]),
    ("aws_ssm_parameter", "version", &["value"]),
    ("azurerm_key_vault_secret", "version", &["value"]),
    ("terraform_data", "output", &["input"]),
];

impl Round<'_> {
    pub(super) fn awaited(&self, value: &Value) -> Wait {
        let mut changes = |symbol: &Symbol| match symbol {
            _ if self.subject.upstream.has(symbol) => true,
            Symbol::Instance(address) if address.resource.mode == Mode::Data => self.deferred(address).is_some(),
            Symbol::Instance(address) => self.change_of(address).is_some_and(|it| !it.action.is_bookkeeping()),
            Symbol::Outputs(module) => self.change_of_module(module).is_some(),
            _ => false,
        };
        if !value.has_symbol(&mut changes) {
            return None;
        }
        match self.wait_in(value)? {
            (_, false) => self.wait_in(&narrowed(value)),
            certain => Some(certain),
        }
    }

    fn wait_in(&self, value: &Value) -> Wait {
        if value.is_wholly_known() {
            return None;
        }
        let digest = digest(value);
        if let Some(wait) = self.waits.borrow().get(&digest) {
            return wait.clone();
        }
        let wait = self.wait_in_parts(value);
        self.waits.borrow_mut().insert(digest, wait.clone());
        wait
    }

    fn wait_in_parts(&self, value: &Value) -> Wait {
        let parts =
            || surest(value.items().chain(value.entries().map(|(_, entry)| entry)).map(|part| self.wait_in(&part)));
        let Some(unknown) = value.as_unknown() else { return parts() };
        let term = unknown.term();
        if let Some((reader, changes)) = self.subject.upstream.change_to(term) {
            let deferred = if let Endpoint::Resource(source) = reader { self.deferred(source) } else { None };
            return surest([changes.map(|is_certain| (reader.clone(), is_certain)), deferred].into_iter());
        }
        if let Some((address, name)) =
            term.instance_attribute().filter(|(address, _)| address.resource.mode == Mode::Managed)
        {
            let is_certain = self.recomputed(self.head.instance(address)?, name)?;
            return Some((Endpoint::Resource(address.clone()), is_certain));
        }
        match term {
            Term::Symbol(Symbol::Instance(address)) if address.resource.mode == Mode::Managed => {
                let is_certain = self.recomputed(self.head.instance(address)?, "id");
                surest([is_certain.map(|it| (Endpoint::Resource(address.clone()), it)), parts()].into_iter())
            }
            Term::Symbol(Symbol::Instance(address)) => self.deferred(address),
            Term::Symbol(Symbol::Outputs(module)) => self
                .change_of_module(module)
                .filter(|it| it.action == Action::Create)
                .map(|it| (it.address.clone(), false)),
            _ if is_as_before(term) => None,
            Term::Apply(name, operands) if !WHOLE_READERS.contains(&&**name) => {
                // A value that the real plan knows may choose another operand, or another part of this one.
                let waits: Vec<Wait> =
                    operands.iter().filter(|it| !it.is_wholly_known()).map(|it| self.wait_in(it)).collect();
                let are_all_certain = waits.iter().all(|wait| matches!(wait, Some((_, true))));
                surest(waits.into_iter()).map(|(address, _)| (address, are_all_certain))
            }
            _ => surest(term.operands().iter().map(|operand| self.wait_in(operand))),
        }
    }

    /// Whether an attribute that the provider computes is unknown in the plan, and if so whether that is certain.
    pub(super) fn recomputed(&self, instance: &Instance, name: &str) -> Option<bool> {
        let change = self.change_of(&instance.address)?;
        match change.action {
            // A block that only gains instances keeps those that are read already.
            Action::Create
                if self.subject.base.is_some_and(|base| base.instance(&instance.address).is_some())
                    && instance.address.is_symbolic() =>
            {
                None
            }
            Action::Create | Action::Replace => instance.is_left_to_provider(name).map(|it| it && change.is_certain),
            Action::Update => {
                let (.., causes) =
                    RECOMPUTED.iter().find(|(kind, attribute, _)| (*kind, *attribute) == (instance.kind(), name))?;
                let is_cause = |path: &str| match path.split('.').next().unwrap_or(path) {
                    "tags" | "tags_all" => false,
                    argument => causes.is_empty() || causes.contains(&argument),
                };
                let changed = change.attributes.iter().filter(|it| is_cause(&it.path) && !it.is_only_marked);
                changed.map(|attribute| attribute.is_certain && !instance.address.is_symbolic()).max()
            }
            _ => None,
        }
    }

    /// Terraform puts off reading a data source whose arguments are unknown, or that depends on a changing resource.
    fn deferred(&self, address: &InstanceAddress) -> Wait {
        if let Some(known) = self.deferred.borrow().get(address) {
            return known.clone();
        }
        self.deferred.borrow_mut().insert(address.clone(), None);
        let source = self.head.instance(address)?;
        let changing = self.head.awaited_by(address).into_iter().map(|(instance, is_awaited)| {
            let change = self.change_of(&instance.address).filter(|change| !change.action.is_bookkeeping())?;
            Some((change.address.clone(), is_awaited && surely_changes(&change)))
        });
        let wait = with_stack(|| surest(changing.chain([self.awaited(&source.attributes)])));
        self.deferred.borrow_mut().insert(address.clone(), wait.clone());
        wait
    }
}

pub(super) fn surely_changes(change: &Change) -> bool {
    let is_symbolic = matches!(&change.address, Endpoint::Resource(address) if address.is_symbolic());
    change.is_certain || !is_symbolic && change.attributes.iter().any(|attribute| attribute.is_certain)
}

fn surest(waits: impl Iterator<Item = Wait>) -> Wait {
    waits.flatten().min_by_key(|(_, is_certain)| !is_certain)
}
