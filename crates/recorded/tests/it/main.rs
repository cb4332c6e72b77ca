//! Reads what real Terraform and OpenTofu recorded. `tests/tools/record-plans` records it again.

mod mistakes;
mod plans;
mod states;

use infralint_recorded::{Plan, State};

const TOOLS: [&str; 2] = ["terraform", "tofu"];

fn recording(tool: &str, name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/recordings/{tool}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The scenario's plan from each tool.
fn plans(scenario: &str) -> [Plan; 2] {
    TOOLS.map(|tool| Plan::read(recording(tool, &format!("{scenario}.plan.json")).as_bytes()).unwrap())
}

/// The scenario's state from each tool.
fn states(scenario: &str) -> [State; 2] {
    TOOLS.map(|tool| State::read(recording(tool, &format!("{scenario}.state.json")).as_bytes()).unwrap())
}
