//! The second stage: weighs the evidence. It settles which folders are roots, pairs them with var-files and backend
//! files, and lists each root's deployments.

mod choices;
pub(crate) mod commands;
pub(crate) mod deployments;
mod draft;
mod environment;
pub(crate) mod pairing;
pub(crate) mod pipelines;
mod readings;
pub(crate) mod roots;
mod runs;
pub(crate) mod spellings;
pub(crate) mod states;
mod unit_variants;
pub(crate) mod units;
mod variants;
