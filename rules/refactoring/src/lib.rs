//! Rules on moved, import and removed blocks.

mod declared;
mod invalid_import;
mod invalid_removed;
mod state_mv_in_script;
mod unsupported_by_version;

use infralint_core::Registry;

const FAMILY: &str = "refactoring";

/// Adds this family's rules.
pub fn register(registry: &mut Registry) {
    registry.add(FAMILY, invalid_import::InvalidImport);
    registry.add(FAMILY, invalid_removed::InvalidRemoved);
    registry.add(FAMILY, unsupported_by_version::UnsupportedByVersion);
    registry.add(FAMILY, state_mv_in_script::StateMvInScript);
}

#[test]
fn the_examples_hold() {
    let mut registry = Registry::engine();
    register(&mut registry);
    infralint_core::testing::examples(&registry);
}
