//! The `infralint` program.

fn main() {}
