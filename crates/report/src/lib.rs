//! Findings as text in each output format, and baselines.
//!
//! Everything here turns data into a `String`: this crate reads no file and writes to no stream.

mod baseline;
mod check;
mod closing;
pub mod escape;
mod formats;
mod palette;
pub mod patch;
pub mod reference;
mod snippet;
mod terminal;

pub use baseline::{Baseline, BaselineEntry, BaselineError, Sifted};
pub use check::{Base, Check};
pub use formats::Format;
pub use infralint_core::wording::{count, list};
pub use palette::{Palette, Tone};
pub use terminal::Terminal;
