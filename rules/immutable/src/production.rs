//! Where losing a resource hurts.

use infralint_address::Endpoint;
use infralint_catalog::{Role, role};
use infralint_core::Config;
use infralint_eval::{Evaluation, Instance};
use infralint_layout::Tier;
use infralint_layout::names::{WordList, is_environment_key, tier_of, words_in};
use infralint_plan::{Change, Plan};

/// Whether a deployment is production, or may serve it: a shared root, or one with no environment.
pub(crate) fn counts_as_production(evaluation: &Evaluation) -> bool {
    evaluation.environment().is_none() || matches!(evaluation.tier(), Some(Tier::Production | Tier::Shared))
}

/// Whether a root that nothing places in an environment is named as one for tests, as `system-tests` is. Or whether it,
/// or a module of it on the way to an instance, says in a variable that it is a lower environment.
pub(crate) fn calls_itself_lower(evaluation: &Evaluation, instance: &Instance) -> bool {
    let modules = instance.address.module.ancestors().filter_map(|address| evaluation.module(&address));
    let mut variables = modules.flat_map(|module| module.variables.iter()).filter(|(name, _)| is_environment_key(name));
    let is_for_tests = words_in(evaluation.root().file_name()).last().is_some_and(|it| WordList::TEST_DATA.has(&it));
    evaluation.environment().is_none()
        && (is_for_tests || variables.any(|(_, value)| value.as_str().and_then(tier_of) == Some(Tier::NonProduction)))
}

/// Whether an object holds data, had `prevent_destroy`, or is a server or a network.
pub(crate) fn is_costly_to_replace(change: &Change, plan: &Plan, config: &Config) -> bool {
    let Endpoint::Resource(address) = &change.address else { return false };
    config.is_stateful(address)
        || plan.before(change).is_some_and(|old| old.lifecycle.prevent_destroy.is_some())
        || role(&address.resource.kind).is_some_and(|role| role == Role::Server || role.is_network())
}
