//! One line for each finding, as compilers write them.

use infralint_core::Finding;

use super::Check;
use crate::{Tone, escape};

pub(super) fn render(check: &Check<'_>) -> String {
    check.findings.iter().map(|finding| line(finding, check)).collect()
}

fn line(finding: &Finding, check: &Check<'_>) -> String {
    let place = check.palette.paint(Tone::Strong, &finding.location);
    let severity = check.palette.paint(finding.severity.into(), finding.severity);
    format!("{place}: {severity}[{}]: {}\n", finding.rule, escape::terminal(&finding.message))
}
