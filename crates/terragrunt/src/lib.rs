//! Terragrunt units: what each one runs, with which inputs, backend and dependencies.
//!
//! This crate evaluates Terragrunt's own files. It runs no command, evaluates no Terraform module and knows no
//! environment; whoever does supplies the outputs of dependencies.

mod arguments;
mod config;
mod dependency;
mod draft;
mod functions;
mod generate;
mod include;
mod inputs;
mod json;
mod locals;
mod rewrite;
mod run;
mod scope;
mod source;
mod unit;
mod values;

pub use dependency::Dependency;
pub use source::UnitSource;
pub use unit::{Unit, units};
