//! Providers that are configured otherwise for an object that stays.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use infralint_address::Mode;
use infralint_eval::{Instance, Provider};
use infralint_expr::{Value, paired_entries};
use infralint_gap::Gap;
use infralint_module::ProviderName;
use infralint_scan::Location;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Sides, gap};
use crate::Verdict;
use crate::compare::{FALLBACKS, digest};
use crate::providers::block_for;

/// Settings that guard or tune a provider's calls, and change no answer.
const HARMLESS: [&str; 9] = [
    "allowed_account_ids",
    "batching",
    "forbidden_account_ids",
    "max_retries",
    "request_timeout",
    "retry_mode",
    "skip_credentials_validation",
    "skip_metadata_api_check",
    "skip_region_validation",
];

/// Settings that only choose who acts. They matter unless the account is known to stay the same.
const CREDENTIALS: [&str; 6] =
    ["access_key", "assume_role", "assume_role_with_web_identity", "profile", "secret_key", "token"];

const DEFAULT_TAGS: [&str; 2] = ["default_labels", "default_tags"];

/// The providers that one thing has in the two revisions. `None` is a provider without a block.
struct Use<'a> {
    old: Option<&'a Provider>,
    new: Option<&'a Provider>,
    /// The settings whose effect on that thing is predicted, or is none.
    settled: Vec<&'static str>,
    location: Location,
}

pub(super) fn gaps(sides: &Sides) -> Vec<Gap> {
    let resources = sides.kept_instances().chain(data_sources(sides)).map(|(old, new)| Use {
        old: old.provider.as_deref(),
        new: new.provider.as_deref(),
        settled: settled_for(new),
        location: new.location(),
    });
    let mut seen = FxHashSet::default();
    let uses = resources.chain(opaque_modules(sides));
    let distinct =
        uses.filter(|it| seen.insert(([it.old, it.new].map(|it| it.map(std::ptr::from_ref)), it.settled.clone())));
    distinct.filter_map(|it| difference(sides, &it)).collect()
}

fn settled_for(instance: &Instance) -> Vec<&'static str> {
    let has_tags_compared = match instance.address.resource.mode {
        Mode::Managed => instance.schema().is_some(),
        Mode::Data | Mode::Ephemeral => instance.kind() != "aws_default_tags",
    };
    let overridden = FALLBACKS.into_iter().filter(|name| instance.get(name).is_some());
    overridden.chain(DEFAULT_TAGS.into_iter().filter(|_| has_tags_compared)).collect()
}

/// Each data source of the head, with the base's at its address or else with one that has the same arguments.
fn data_sources<'a>(sides: &Sides<'a>) -> Vec<(&'a Instance, &'a Instance)> {
    let (base, head) = (sides.base.evaluation, sides.head.evaluation);
    let lookup = |source: &Instance| digest(&(source.kind(), &source.attributes));
    let in_full = |source: &Instance| digest(&(lookup(source), source.provider.as_ref().map(|it| &it.config)));
    let keys = base.data.iter().flat_map(|old| [(lookup(old), old), (in_full(old), old)]);
    let by_digest = LazyCell::new(|| keys.collect::<FxHashMap<u64, &Instance>>());
    let earlier = |new: &Instance| {
        let alike = || by_digest.get(&in_full(new)).or_else(|| by_digest.get(&lookup(new))).copied();
        base.instance(&new.address).or_else(alike)
    };
    head.data.iter().filter_map(|new| Some((earlier(new)?, new))).collect()
}

/// A module of unknown contents may use every provider that reaches it.
fn opaque_modules<'a>(sides: &Sides<'a>) -> Vec<Use<'a>> {
    let (base, head) = (sides.base.evaluation, sides.head.evaluation);
    let mut uses = Vec::new();
    for (old, new) in sides.kept_modules().filter(|(old, new)| old.opaque.or(new.opaque).is_some()) {
        let Some((before, after)) = old.call.as_ref().zip(new.call.as_ref()) else { continue };
        let passed = before.passed_providers().iter().chain(after.passed_providers());
        let passed = passed.filter_map(|(name, _)| ProviderName::from_expr(name));
        let inherited =
            base.providers.iter().chain(&head.providers).map(|it| ProviderName { name: &it.name, alias: None });
        uses.extend(passed.chain(inherited).collect::<BTreeSet<_>>().into_iter().map(|name| Use {
            old: block_for(base, &old.address, name),
            new: block_for(head, &new.address, name),
            settled: Vec::new(),
            location: after.section.header(),
        }));
    }
    uses
}

fn difference(sides: &Sides, used: &Use) -> Option<Gap> {
    let providers = [used.old, used.new];
    let [old, new] = providers.map(|it| it.map_or_else(|| Value::object([]), |it| it.config.clone()));
    let [before, after] = providers.map(|it| it?.account()?.to_text());
    let is_same_account = before.zip(after).map(|(before, after)| before == after);
    let is_settled = |name: &str| {
        used.settled.contains(&name)
            || is_same_account != Some(false) && HARMLESS.contains(&name)
            || is_same_account == Some(true) && CREDENTIALS.contains(&name)
    };
    let differing = paired_entries(&old, &new)
        .filter(|(name, old, new)| !is_settled(name) && sides.comparison.values(old, new) != Verdict::Same);
    let settings: Vec<String> = differing.map(|(name, ..)| format!("`{name}`")).collect();

    let name = &used.new.or(used.old)?.name;
    let reason = match used.old.filter(|old| old.name != *name) {
        Some(old) => format!("the provider `{name}` takes over from `{}`", old.name),
        None if settings.is_empty() => return None,
        None => format!("the provider `{name}` has another {}", settings.join(", ")),
    };
    let location = used.new.map_or_else(|| used.location.clone(), |new| new.section.header());
    Some(gap(location, format!("{reason}, and not all that this does to the plan is predicted")))
}
