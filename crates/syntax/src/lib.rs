//! HCL and its JSON form as one compact tree with byte ranges.
//!
//! No other crate sees the parser's types. This crate knows nothing of values or of folders.

mod tree;

pub use tree::*;
