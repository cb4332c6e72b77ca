//! infralint as a library, for building it with rules of your own.

pub use infralint_core::Registry;

/// Every built-in rule.
pub fn registry() -> Registry {
    let mut registry = Registry::engine();
    infralint_rules_ownership::register(&mut registry);
    infralint_rules_leakage::register(&mut registry);
    infralint_rules_hardcoded::register(&mut registry);
    infralint_rules_immutable::register(&mut registry);
    infralint_rules_refactoring::register(&mut registry);
    infralint_rules_state::register(&mut registry);
    infralint_rules_layout::register(&mut registry);
    infralint_rules_migration::register(&mut registry);
    registry
}
