//! GitLab's Code Quality report.

use infralint_core::{Finding, Severity};
use serde_json::{Value, json};

use crate::check::with_environments;
use crate::{Check, escape};

pub(super) fn render(check: &Check<'_>) -> String {
    escape::json(&check.report.findings.iter().map(|finding| issue(finding, check)).collect::<Vec<_>>())
}

fn issue(finding: &Finding, check: &Check<'_>) -> Value {
    let severity = match finding.severity {
        Severity::Error => "critical",
        Severity::Warning => "major",
        Severity::Note => "info",
    };
    json!({
        "check_name": finding.rule,
        "description": format!("{}: {}", finding.rule, escape::terminal(with_environments(finding))),
        "fingerprint": check.fingerprint_in_repository(finding),
        "severity": severity,
        "location": {
            "path": check.path_from_root(&finding.location),
            "lines": {"begin": finding.location.start().line, "end": finding.location.end().line},
        },
    })
}
