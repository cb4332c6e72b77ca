//! Narrows the new objects of one family to the few that an old one need be compared with.

use std::hash::{BuildHasher, Hash};

use infralint_address::{Endpoint, Key};
use infralint_catalog::Replacement;
use infralint_expr::Value;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::consumers::Consumer;
use super::members::{Member, arguments, references};

/// A family of this size is compared pair by pair.
pub(super) const FEW: usize = 24;
/// How many of a crowd stand for it.
const SAMPLE: usize = 4;

/// The members that have each trait.
#[derive(Default)]
pub(super) struct Index(FxHashMap<u64, Vec<usize>>);

/// The members to compare with.
pub(super) struct Shortlist {
    pub(super) members: Vec<usize>,
    /// Whether they are only a sample of many that are just as likely.
    pub(super) is_sample: bool,
}

impl Index {
    pub(super) fn add(&mut self, member: usize, traits: Vec<u64>) {
        traits.into_iter().for_each(|key| self.0.entry(key).or_default().push(member));
    }

    /// Those that share the rarest of `traits`.
    pub(super) fn shortlist(&self, traits: &[u64]) -> Shortlist {
        let mut lists: Vec<_> = traits.iter().filter_map(|key| self.0.get(key)).collect();
        lists.sort_by_key(|list| list.len());
        if let Some(crowd) = lists.first().filter(|rarest| rarest.len() > FEW) {
            return Shortlist { members: crowd[..SAMPLE].to_vec(), is_sample: true };
        }
        let mut members = Vec::new();
        for list in lists.into_iter().take_while(|list| list.len() <= FEW) {
            let unseen: Vec<usize> = list.iter().copied().filter(|member| !members.contains(member)).collect();
            if members.len() + unseen.len() <= FEW {
                members.extend(unseen);
            }
        }
        Shortlist { members, is_sample: false }
    }
}

/// Digests of what twins are likely to share. `rename` gives the head's address of something that the member refers to.
pub(super) fn traits(member: &Member<'_>, consumers: &[Consumer], rename: &dyn Fn(Endpoint) -> Endpoint) -> Vec<u64> {
    let Fingerprint { mut leaves, whole, immutable } = Fingerprint::of(member, rename);
    let environment = member.evaluation.environment();
    let keys: Vec<&Key> = member.current.keys().filter(|key| **key != Key::None).collect();
    let label = member.instance().map(|instance| &instance.address.resource.name);
    leaves.extend([whole, immutable.unwrap_or(whole), digest(&(whole, environment))]);
    leaves.extend([digest(&keys), digest(&(label, &keys)), digest(&(member.current.callers(), member.current.key()))]);
    leaves.extend([digest(&(environment, label, member.evaluation.root().parent())), digest(&())]);
    leaves.extend(consumers.iter().map(digest));
    leaves.sort_unstable();
    leaves.dedup();
    leaves
}

/// Digests of an object's values.
pub(super) struct Fingerprint {
    /// Of each value with the names that lead to it.
    leaves: Vec<u64>,
    /// Of them all.
    pub(super) whole: u64,
    /// Of those that force replacement, if any is set.
    pub(super) immutable: Option<u64>,
}

impl Fingerprint {
    pub(super) fn of(member: &Member<'_>, rename: &dyn Fn(Endpoint) -> Endpoint) -> Self {
        let schema = member.instance().and_then(|it| infralint_catalog::resource(it.kind(), it.provider_major));
        let (mut leaves, mut immutable) = (Vec::new(), Vec::new());
        for (name, argument) in arguments(member.object).entries() {
            let first = leaves.len();
            argument.map_leaves(&mut |leaf| {
                leaves.extend(leaf_digest(&leaf, rename).map(|leaf| digest(&(&name, leaf))));
                leaf
            });
            if schema.is_some_and(|schema| schema.replacement(&name) == Replacement::Yes) {
                immutable.extend_from_slice(&leaves[first..]);
            }
        }
        Self { whole: digest(&leaves), immutable: (!immutable.is_empty()).then(|| digest(&immutable)), leaves }
    }
}

/// An unknown counts by its known text and the objects that it reads.
fn leaf_digest(leaf: &Value, rename: &dyn Fn(Endpoint) -> Endpoint) -> Option<u64> {
    let Some(unknown) = leaf.as_unknown() else { return leaf.to_text().map(|text| digest(&text)) };
    let texts: Vec<&str> = unknown.template().into_iter().flatten().filter_map(Value::as_str).collect();
    Some(digest(&(texts, references(leaf).map(rename).collect::<Vec<_>>())))
}

fn digest(value: &impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
