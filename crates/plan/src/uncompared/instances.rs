//! The settings of a resource that are not its arguments.

use infralint_address::Key;
use infralint_eval::{Evaluation, Instance, ProviderVersion};
use infralint_gap::Gap;
use infralint_module::ProviderName;
use rustc_hash::FxHashSet;

use super::{Sides, fingerprint, gap};
use crate::Verdict;

/// What a `lifecycle` block may hold that is predicted, or that by itself changes no plan.
const KNOWN: [&str; 8] = [
    "create_before_destroy",
    "destroy",
    "enabled",
    "ignore_changes",
    "postcondition",
    "precondition",
    "prevent_destroy",
    "replace_triggered_by",
];

pub(super) fn gaps(sides: &Sides) -> Vec<Gap> {
    let (mut gaps, mut named) = (Vec::new(), FxHashSet::default());
    for (old, new) in sides.kept_instances() {
        let has_other_lifecycle =
            || other_lifecycle(old, sides.base.evaluation) != other_lifecycle(new, sides.head.evaluation);
        let keys = old.provider_key.as_ref().zip(new.provider_key.as_ref());
        let has_other_key = || keys.is_some_and(|(old, new)| sides.comparison.values(old, new) != Verdict::Same);
        let (before, after) =
            (provider_source(old, sides.base.evaluation), provider_source(new, sides.head.evaluation));
        let in_full = |source| ProviderVersion::unpinned(source).source;
        let reason = match no_longer_ignored(old, new) {
            Some(path) => format!("no longer ignores changes to {path}, which may have drifted from the code"),
            None if before != after && in_full(before) != in_full(after) => {
                let (before, after) = (in_full(before), in_full(after));
                format!("goes from the provider `{before}` to `{after}`, by its module's `required_providers`")
            }
            None if has_other_lifecycle() => "has another `lifecycle`, whose effect is not predicted".to_owned(),
            None if has_other_key() => "may use another instance of its provider".to_owned(),
            None => continue,
        };
        if named.insert(new.location()) {
            gaps.push(gap(new.location(), format!("`{}` {reason}", new.address)));
        }
    }
    gaps
}

/// The first path that only the base ignores. One that is left to the provider has no value to go back to.
fn no_longer_ignored(old: &Instance, new: &Instance) -> Option<String> {
    let is_still_ignored = |path: &[Key]| new.lifecycle.ignored.0.iter().any(|kept| path.starts_with(kept));
    let is_providers_choice = |name: &str| {
        let attribute = new.schema().and_then(|schema| schema.attribute(name));
        new.get(name).is_none() && attribute.is_some_and(|it| it.is_computed && it.default.is_none())
    };
    old.lifecycle.ignored.0.iter().filter(|path| !is_still_ignored(path)).find_map(|path| match path.first() {
        Some(Key::Name(name)) => (!is_providers_choice(name)).then(|| format!("`{name}`")),
        _ => Some("its arguments".to_owned()),
    })
}

/// A module that does not list a provider takes it to be HashiCorp's, whatever its caller says.
fn provider_source<'a>(instance: &'a Instance, evaluation: &'a Evaluation) -> &'a str {
    let name = ProviderName::used_by(&instance.section).map_or("", |provider| provider.name);
    let module = evaluation.module(&instance.address.module).and_then(|module| module.module.as_ref());
    let source = module.and_then(|module| module.required_providers.get(name)?.source.as_deref());
    source.unwrap_or(name)
}

/// A digest of the rest of its `lifecycle` block, such as `action_trigger`.
fn other_lifecycle(instance: &Instance, evaluation: &Evaluation) -> u64 {
    let Some(lifecycle) = instance.section.lifecycle() else { return 0 };
    let Some(module) = evaluation.module(&instance.address.module) else { return 0 };
    let arguments = lifecycle.arguments().filter(|it| !KNOWN.contains(&&**it.name()));
    let blocks = lifecycle.sections().filter(|it| !KNOWN.contains(&it.kind()));
    (arguments.map(|it| fingerprint::of_attribute(it.attribute, module)))
        .chain(blocks.map(|it| fingerprint::of_block(it.block(), module)))
        .fold(0, u64::wrapping_add)
}
