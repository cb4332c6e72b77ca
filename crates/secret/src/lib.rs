//! What counts as a secret, and finding one in text. This is the whole policy: other crates only apply it.
//!
//! A secret is told by the name that it is kept under ([`is_secret_name`]), by its place or shape inside a longer text
//! ([`hidden_in`]), or by having been told elsewhere in the same run ([`Known`]). This crate knows nothing of HCL.

mod assignments;
mod commands;
mod known;
mod names;
mod shapes;
mod spelling;
mod words;

pub use assignments::{Assignment, assignments, secrets_in};
pub use commands::is_secret_option;
pub use known::{Known, Texts, unless_harmless};
pub use names::{
    is_imported_by_secret, is_likely_secret, is_password_name, is_secret_argument, is_secret_label, is_secret_name,
};
pub use shapes::{hidden_in, redacted};
pub use words::{generated_words, looks_generated};
