//! Limits on one deployment. Past one, that part is unknown and a problem names the limit.

/// References followed while working out one value.
pub(crate) const REFERENCE_CHAIN: usize = 1_000;

/// Module calls inside module calls.
pub(crate) const MODULE_DEPTH: usize = 32;

/// Instances of one block, from `count` or `for_each`.
pub(crate) const INSTANCES_OF_BLOCK: usize = 20_000;

/// Resource instances, module instances and generated nested blocks together.
pub(crate) const INSTANCES: usize = 100_000;
