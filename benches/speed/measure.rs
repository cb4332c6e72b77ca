//! The time and memory that a command takes.

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// The peak of its largest process.
    pub(crate) megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>9.3} s{:>7.0} MB", self.seconds, self.megabytes)
    }
}

/// The run whose time is the median.
pub(crate) fn median(costs: impl IntoIterator<Item = Cost>) -> Cost {
    let mut costs = Vec::from_iter(costs);
    costs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
    costs[costs.len() / 2]
}

#[allow(clippy::zombie_processes, reason = "`wait4` reaps it")]
pub(crate) fn run(command: &mut Command, input: Option<&Path>) -> Cost {
    let input = input.map_or_else(Stdio::null, |path| File::open(path).expect("the input exists").into());
    command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let usage = command.spawn().and_then(|child| child.wait4()).expect("the command runs");
    let is_ours = command.get_program() == crate::INFRALINT;
    assert!(!is_ours || matches!(usage.status.code(), Some(0 | 1)), "{command:?} could not run");
    Cost { seconds: start.elapsed().as_secs_f64(), megabytes: usage.rusage.maxrss as f64 / 1e6 }
}
