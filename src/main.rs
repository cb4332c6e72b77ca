//! The `infralint` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    infralint_cli::run(infralint::registry())
}
