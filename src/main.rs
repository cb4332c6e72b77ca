//! The `infralint` program.

use std::process::ExitCode;

// Parsing and evaluation make many small allocations on many threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    infralint_cli::run(infralint::registry())
}
