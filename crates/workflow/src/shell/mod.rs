//! A model of the shell, exact enough to tell where a command runs and with which words.
//!
//! A condition that can be decided picks its branch. Otherwise both branches are followed, and what they leave
//! different is unknown afterwards.

mod builtin;
mod condition;
mod expand;
mod flow;
mod parse;
mod program;
mod state;
mod word;

pub(crate) use flow::Memory;
pub(crate) use state::{ENV_FILE, Fact, OUTPUT_FILE, State};
pub(crate) use word::name_length;
