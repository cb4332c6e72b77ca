//! Objects that a deployment points at by name, where Terraform sees only a string.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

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

/// Where some references are written: in the arguments of a holder, or in the `import` block at an index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Block {
    Arguments(Holder),
    Import(usize),
}

/// What is kept of an evaluation's references. Few are ever sought, so their blocks are read again when they are.
#[derive(Default)]
struct Index {
    /// A digest of each one's name, block by block.
    digests: Vec<u64>,
    /// Each block that has any, where its digests end, and its references once one of them has been sought.
    blocks: Vec<(Block, usize, OnceLock<Vec<Reference>>)>,
    secrets: Vec<Reference>,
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

impl Index {
    fn of(evaluation: &Evaluation) -> Self {
        let mut index = Self::default();
        for block in collect::blocks(evaluation) {
            let start = index.digests.len();
            let secrets = collect::references(evaluation, block, &mut |name, referent| {
                index.digests.push(digest(name));
                referent == Referent::Secret
            });
            index.secrets.extend(secrets);
            index.blocks.extend((index.digests.len() > start).then_some((block, index.digests.len(), OnceLock::new())));
        }
        index
    }
}

/// References come from resources, then data sources, then calls to modules that are not at hand, then imports. Prose,
/// tags, denials in policies and the resources' own names are left out.
impl Evaluation {
    /// The references that have one of these names, and very rarely another.
    pub fn references_to(&self, sought: &Sought) -> Vec<Reference> {
        let (index, mut start, mut found) = (self.summary(Index::of), 0, Vec::new());
        for (block, end, all) in &index.blocks {
            if index.digests[std::mem::replace(&mut start, *end)..*end].iter().any(|it| sought.0.contains(it)) {
                let all = all.get_or_init(|| collect::references(self, *block, &mut |_, _| true));
                found.extend(all.iter().filter(|it| sought.0.contains(&digest(&it.name))).cloned());
            }
        }
        found
    }

    /// Does ahead of time what the first search for references would do.
    pub fn index_references(&self) {
        self.summary(Index::of);
    }

    /// The references to single secrets.
    pub fn references_to_secrets(&self) -> Vec<Reference> {
        self.summary(Index::of).secrets.clone()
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

    /// All that are given to its argument of its block, as the items of a list are.
    pub fn neighbours(&self, evaluation: &Evaluation) -> Vec<Self> {
        let mut all = collect::references(evaluation, Block::Arguments(self.holder), &mut |_, _| true);
        all.retain(|other| other.argument == self.argument);
        all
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
