//! Tests through the public functions. Terraform 1.15 agrees with what they expect of native syntax.

mod errors;
mod json;
mod native;
mod properties;
pub(crate) mod show;
mod templates;
