//! Version 1 of infralint's own document. Fields may be added; none may change or go.

use infralint_core::{self as core, Severity};
use serde::Serialize;

use super::Check;
use crate::escape;

pub(super) fn render(check: &Check<'_>) -> String {
    let summary = check.summary;
    escape::json(&Document {
        version: 1,
        findings: check.findings.iter().map(Finding::from).collect(),
        summary: Summary {
            files: summary.files,
            deployments: summary.deployments,
            instances: summary.instances,
            not_analysed: summary.not_analysed(),
        },
    })
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<Finding<'a>>,
    summary: Summary,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    related: Vec<Related<'a>>,
    environments: Vec<&'a str>,
    fingerprint: &'a str,
    fixable: bool,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    message: &'a str,
}

#[derive(Serialize)]
struct Place<'a> {
    path: &'a str,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    deployments: usize,
    instances: usize,
    not_analysed: usize,
}

impl<'a> From<&'a core::Finding> for Finding<'a> {
    fn from(finding: &'a core::Finding) -> Self {
        let related = finding.related.iter();
        Self {
            rule: &finding.rule,
            severity: finding.severity,
            message: &finding.message,
            help: &finding.help,
            place: Place::from(&finding.location),
            related: related
                .map(|other| Related { place: (&other.location).into(), message: &other.message })
                .collect(),
            environments: finding.environments.iter().map(AsRef::as_ref).collect(),
            fingerprint: &finding.fingerprint,
            fixable: finding.fix.is_some(),
        }
    }
}

impl<'a> From<&'a core::scan::Location> for Place<'a> {
    fn from(location: &'a core::scan::Location) -> Self {
        let (start, end) = (location.start(), location.end());
        let path = location.path().as_str();
        Self { path, line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }
}
