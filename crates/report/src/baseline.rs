//! A record of accepted findings, so that only new ones are reported.

use infralint_core::Finding;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::escape;

const VERSION: u64 = 1;

/// The findings that a project has accepted for now. It holds no line number and no source text.
#[derive(Debug, Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: Vec<BaselineEntry>,
}

/// One accepted finding. Only its fingerprint is matched: the rest is for whoever reviews the file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BaselineEntry {
    /// The file, from the project's top.
    pub path: String,
    /// The rule's name.
    pub rule: String,
    /// The finding's fingerprint.
    pub fingerprint: String,
    /// What the finding said.
    pub message: String,
}

/// What a baseline did to a check.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Sifted {
    /// How many findings it hid.
    pub hidden: usize,
    /// Its entries that match no finding.
    pub stale: Vec<BaselineEntry>,
}

/// Why a text cannot be used as a baseline.
#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    /// It is something else, or it is damaged.
    #[error("it is not a baseline: {0}")]
    Malformed(#[from] serde_json::Error),
    /// A later release wrote it.
    #[error("it is a version {0} baseline, and this release of infralint reads version {VERSION}")]
    Version(u64),
}

impl Baseline {
    /// A baseline of these findings, in an order that does not depend on their lines.
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let entry = |finding: &Finding| BaselineEntry {
            path: finding.location.path().to_string(),
            rule: finding.rule.to_string(),
            fingerprint: finding.fingerprint.clone(),
            message: finding.message.clone(),
        };
        let mut findings: Vec<_> = findings.into_iter().map(entry).collect();
        findings.sort();
        Self { version: VERSION, findings }
    }

    /// Reads a baseline file. The version is judged first, since another version may have any shape.
    pub fn parse(text: &str) -> Result<Self, BaselineError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a version")]
        struct Versioned {
            version: u64,
        }
        match serde_json::from_str::<Versioned>(text)?.version {
            VERSION => Ok(serde_json::from_str(text)?),
            other => Err(BaselineError::Version(other)),
        }
    }

    /// Adds the entries of an `earlier` baseline that are to be `kept`.
    pub fn take_from(&mut self, mut earlier: Self, kept: impl Fn(&BaselineEntry) -> bool) {
        let own = self.fingerprints();
        earlier.findings.retain(|entry| !own.contains(&*entry.fingerprint) && kept(entry));
        self.findings.append(&mut earlier.findings);
        self.findings.sort();
    }

    /// The text of its file.
    pub fn to_text(&self) -> String {
        escape::json(self)
    }

    /// The fingerprints of the findings that it hides.
    pub fn fingerprints(&self) -> FxHashSet<&str> {
        self.findings.iter().map(|entry| entry.fingerprint.as_str()).collect()
    }

    /// Removes the findings that it holds. An entry that matches none is stale if the check `looked_for` it.
    pub fn sift(&self, findings: &mut Vec<Finding>, looked_for: impl Fn(&BaselineEntry) -> bool) -> Sifted {
        let accepted = self.fingerprints();
        let is_accepted = |finding: &mut Finding| accepted.contains(finding.fingerprint.as_str());
        let hidden: FxHashSet<String> = findings.extract_if(.., is_accepted).map(|it| it.fingerprint).collect();
        let stale = self.findings.iter().filter(|entry| !hidden.contains(&entry.fingerprint) && looked_for(entry));
        Sifted { hidden: hidden.len(), stale: stale.cloned().collect() }
    }
}
