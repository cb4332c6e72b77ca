//! Rules on how roots, modules and their inputs fit together.

mod backend_in_module;
mod calls;
mod environment_drift;
mod missing_input;
mod module_source_missing;
mod provider_in_module;
mod provider_unpinned;
mod undeclared_input;
mod unused_module;

use infralint_core::Registry;

/// Adds this family's rules.
pub fn register(registry: &mut Registry) {
    registry.add("layout", module_source_missing::ModuleSourceMissing);
    registry.add("layout", undeclared_input::UndeclaredInput);
    registry.add("layout", missing_input::MissingInput);
    registry.add("layout", backend_in_module::BackendInModule);
    registry.add("layout", provider_in_module::ProviderInModule);
    registry.add("layout", environment_drift::EnvironmentDrift);
    registry.add("layout", provider_unpinned::ProviderUnpinned);
    registry.add("layout", unused_module::UnusedModule);
}

#[test]
fn the_examples_hold() {
    let mut registry = Registry::engine();
    register(&mut registry);
    infralint_core::testing::examples(&registry);
}
