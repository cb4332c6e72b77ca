//! Which folders are modules and which are roots, and the environment, inputs and state of each deployment.
//!
//! This crate reads paths and the few expressions that decide those. It expands no resource and knows no rule.
//!
//! Discovery has two stages: `evidence` gathers what paths, files, code and commands say, and `decide` weighs it. Both
//! stand on [`names`] and on the types of the results. `discover` puts them in order.

mod backend;
mod ci_inputs;
mod commands;
mod decide;
mod deployment;
mod discover;
mod earlier;
mod evidence;
mod layout;
mod memory;
pub mod names;
mod naming;
mod paths;
mod settings;
mod state;
mod unapplied;
mod unmodelled;
mod workspace;

pub use backend::Backend;
pub use ci_inputs::{CiInput, Fallbacks, Precedence};
pub use commands::Commands;
pub use decide::commands::meant_by;
pub use deployment::{Confidence, Deployment};
pub use discover::{discover, rediscover};
pub use layout::{Folder, Layout};
pub use names::{Environment, Tier};
pub use settings::{DeclaredDeployment, EnvironmentSettings, Settings};
pub use state::StateAddress;
pub use workspace::Workspace;

#[cfg(test)]
mod tests;
