//! Typed addresses of Terraform modules, resources and instances.
//!
//! Addresses are immutable and cheap to clone. They are built and compared by their parts, never as text.

mod endpoint;
mod instance;
mod parts;

pub use endpoint::Endpoint;
pub use instance::{InstanceAddress, Key, Mode, ModuleAddress, ModuleStep, ResourceName, quote};
