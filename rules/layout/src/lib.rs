//! Rules on modules, their sources and their inputs.

use infralint_core::Registry;

/// Adds this family's rules.
pub fn register(_registry: &mut Registry) {}

#[test]
fn the_examples_hold() {
    let mut registry = Registry::engine();
    register(&mut registry);
    infralint_core::testing::examples(&registry);
}
