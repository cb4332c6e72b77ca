//! Objects that a deployment points at by name, where Terraform sees only a string.

use std::hash::BuildHasher;
use std::sync::Arc;

use infralint_catalog::{Role, Scope};
use infralint_expr::Value;
use infralint_scan::Location;
use infralint_syntax::Name;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::identity::text;
use crate::{Evaluation, Instance};

mod collect;
mod locator;

/// Words by which an argument's name says what it points at.
const HINTS: &[(Role, &[&str])] = &[
    (Role::Bucket, &["bucket", "storage_account"]),
    (Role::Cache, &["cache", "redis"]),
    (Role::Database, &["table", "db_instance", "sql_instance", "replicate_source_db", "master_instance"]),
    (Role::DnsZone, &["zone_name", "managed_zone", "dns_zone", "hosted_zone"]),
    (Role::Network, &["network", "vnet", "vpc"]),
    (Role::Queue, &["queue", "stream"]),
    (Role::Registry, &["registry", "ecr_repo"]),
    (Role::Secret, &["secret", "vault"]),
    (Role::Table, &["dataset"]),
];

/// A name that an argument gives, by itself or inside an ARN, URL or path.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reference {
    /// The name. It is not masked: show [`Self::value`].
    pub name: Arc<str>,
    /// What it is known to name.
    pub referent: Referent,
    /// The Azure vault that holds a secret.
    pub vault: Option<Arc<str>>,
    /// The whole value, with its origin.
    pub value: Value,
    /// The innermost argument or key that holds it.
    argument: Name,
    account: Stated,
    region: Stated,
    holder: Holder,
}

/// What a [`Reference`] is known to name, from its form or from the data source that holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Referent {
    /// Perhaps nothing: it is only a string.
    Unstated,
    /// An object with this role.
    Object(Role),
    /// One secret, as opposed to a vault of them.
    Secret,
}

/// What a reference says of an account or a region.
#[derive(Debug, Clone)]
enum Stated {
    /// It is that of the block which holds the reference.
    Own,
    /// It could be any, as with an endpoint.
    Any,
    Named(Arc<str>),
}

/// An index into an evaluation's managed instances, data sources or modules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Holder {
    Managed(usize),
    Data(usize),
    Module(usize),
}

/// The references of one evaluation.
#[derive(Debug)]
pub struct References {
    all: Vec<Reference>,
    /// A digest of each one's name. An editor's save searches every evaluation, and these lie close in memory.
    digests: Vec<u64>,
}

/// Names to search for among references.
pub struct Sought(FxHashSet<u64>);

impl Sought {
    /// A final dot, as a DNS zone may have, makes no difference.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(names.into_iter().map(|name| digest(name.as_ref())).collect())
    }
}

fn digest(name: &str) -> u64 {
    FxBuildHasher.hash_one(name.trim_end_matches('.'))
}

impl References {
    /// Those of resources, then of data sources, then of calls to modules that are not at hand, then of imports.
    pub fn iter(&self) -> impl Iterator<Item = &Reference> {
        self.all.iter()
    }

    /// All that have one of these names, and very rarely another.
    pub fn among(&self, sought: &Sought) -> impl Iterator<Item = &Reference> {
        self.all
            .iter()
            .zip(&self.digests)
            .filter_map(|(reference, digest)| sought.0.contains(digest).then_some(reference))
    }
}

impl Evaluation {
    /// Every name that its arguments give. Prose, tags, denials in policies and its resources' own names are left out.
    pub fn references(&self) -> Arc<References> {
        self.summary(|evaluation| {
            let all = collect::references(evaluation);
            References { digests: all.iter().map(|reference| digest(&reference.name)).collect(), all }
        })
    }
}

/// Each method's `evaluation` is the one that the reference came from.
impl Reference {
    /// The resource or data source that holds it. An argument of a module call has none.
    pub fn instance<'a>(&self, evaluation: &'a Evaluation) -> Option<&'a Instance> {
        match self.holder {
            Holder::Managed(index) => evaluation.instances.get(index),
            Holder::Data(index) => evaluation.data.get(index),
            Holder::Module(_) => None,
        }
    }

    /// Whether both are given to one argument of one block, as the items of a list are.
    pub fn is_beside(&self, other: &Self) -> bool {
        (self.holder, &self.argument) == (other.holder, &other.argument)
    }

    /// The line to edit to make it point elsewhere.
    pub fn location(&self, evaluation: &Evaluation) -> Option<Location> {
        let Holder::Module(index) = self.holder else {
            return Some(self.instance(evaluation)?.source_of(&self.value));
        };
        let argument = || self.value.origin().trail().into_iter().next().map(|hop| hop.location);
        let call = || Some(evaluation.modules.get(index)?.call.as_ref()?.section.header());
        crate::written_at(&self.value).or_else(argument).or_else(call)
    }

    /// The account, project or subscription in which it is proved to look.
    pub fn account(&self, evaluation: &Evaluation) -> Option<Arc<str>> {
        self.account.or_own(|| match self.instance(evaluation) {
            Some(instance) => instance.account(),
            None => evaluation.providers.iter().filter(|it| it.alias.is_none()).find_map(|it| text(&it.account()?)),
        })
    }

    /// The region in which it is proved to look.
    pub fn region(&self, evaluation: &Evaluation) -> Option<Arc<str>> {
        self.region.or_own(|| self.instance(evaluation)?.region())
    }

    /// Whether it leads to its object from any account, as a host name or an `s3://` address does.
    pub fn is_endpoint(&self) -> bool {
        matches!((&self.account, &self.region), (Stated::Any, Stated::Any))
    }

    /// Whether its form, its data source or its argument's name says that it means an object with this role.
    pub fn is_for(&self, role: Role) -> bool {
        match self.referent {
            Referent::Object(own) => own == role,
            Referent::Secret => role == Role::Secret,
            Referent::Unstated => {
                let argument = self.argument.to_lowercase();
                let mut words = HINTS.iter().filter(|(hinted, _)| *hinted == role).flat_map(|(_, words)| *words);
                words.any(|word| argument.contains(word))
            }
        }
    }

    /// Whether it leads to `target`, which has its name. `None` if that depends on an unknown account or parent.
    pub fn reaches(&self, evaluation: &Evaluation, target: &Instance) -> Option<bool> {
        let role = infralint_catalog::role(target.kind());
        if self.referent != Referent::Unstated && !role.is_some_and(|role| self.is_for(role)) || self.vault.is_some() {
            return Some(false);
        }
        let naming = infralint_catalog::naming(target.kind());
        let scope = naming.map_or(Scope::Account, |naming| naming.scope);
        let equal = |ours: Option<Arc<str>>, theirs: Option<Arc<str>>| Some(ours? == theirs?);

        let mut answers = Vec::new();
        if scope != Scope::Global {
            answers.push(equal(self.account(evaluation), target.account()));
        }
        if scope == Scope::Region {
            answers.push(equal(self.region(evaluation), target.region()).or(Some(true)));
        }
        for parent in naming.iter().flat_map(|naming| &naming.parents) {
            let Some(theirs) = target.get(parent) else { continue };
            // A place only narrows a lookup. A resource's own `location` says nothing of what it uses.
            let is_place = matches!(*parent, "location" | "zone");
            let holder = self.instance(evaluation).filter(|_| !is_place || matches!(self.holder, Holder::Data(_)));
            let answer = equal(holder.and_then(|holder| text(&holder.get(parent)?)), text(&theirs));
            answers.push(answer.or(is_place.then_some(true)));
        }
        if answers.contains(&Some(false)) { Some(false) } else { (!answers.contains(&None)).then_some(true) }
    }
}

impl Stated {
    /// An unknown part of an ARN is nearly always the caller's own account or region.
    fn of(part: Option<&str>) -> Self {
        match part {
            None => Self::Any,
            Some("*") => Self::Own,
            Some(part) if part.contains('*') => Self::Any,
            Some(part) => Self::Named(part.into()),
        }
    }

    fn or_own(&self, own: impl FnOnce() -> Option<Arc<str>>) -> Option<Arc<str>> {
        match self {
            Self::Own => own(),
            Self::Any => None,
            Self::Named(name) => Some(Arc::clone(name)),
        }
    }
}
