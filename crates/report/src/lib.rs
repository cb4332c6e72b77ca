//! Findings as text in each output format, and baselines.
//!
//! Everything here turns data into a `String`: this crate reads no file and writes to no stream.

pub mod escape;
mod formats;
mod palette;
mod wording;

pub use formats::{Check, Format};
pub use palette::{Palette, Tone};
pub use wording::{count, list};
