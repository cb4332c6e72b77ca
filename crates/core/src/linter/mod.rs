//! Running the chosen rules over a project.

mod fix;
mod merge;
mod run;
mod summary;
mod suppress;

use std::sync::Arc;

use infralint_eval::{Crash, Project};
use infralint_scan::{RepoPath, Snapshot};

pub use self::fix::{FixError, Fixed, FixedFile};
pub use self::summary::Summary;
use self::suppress::Suppressions;
pub(crate) use self::suppress::{is_hcl, is_workflow};
use crate::config::Level;
use crate::{Config, Finding, Registered, Severity, UnknownRule};

/// The rules and families named on the command line.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// If there are any, just these run, even ones that are off.
    pub select: Vec<String>,
    /// These do not run.
    pub ignore: Vec<String>,
}

/// The outcome of one check.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// In order of path, position and rule.
    pub findings: Vec<Finding>,
    /// What was checked, and what could not be.
    pub summary: Summary,
    /// The rules and deployments that panicked. If there are any, the check is not complete.
    pub crashes: Vec<Crash>,
}

/// A configuration with the rules that it and the command line choose.
pub struct Linter {
    /// Shared with results that are kept, so that they are only used by the linter that made them.
    config: Arc<Config>,
    rules: Vec<Active>,
}

struct Active {
    registered: Registered,
    name: Arc<str>,
    /// Whether it is on where no override speaks.
    is_on: bool,
}

impl Linter {
    /// Chooses among the configuration's rules.
    pub fn new(config: Config, selection: &Selection) -> Result<Self, UnknownRule> {
        for name in selection.select.iter().chain(&selection.ignore) {
            config.registry.find(name)?;
        }
        let activate = |rule: &Registered| {
            let is_among = |names: &[String]| names.iter().any(|name| rule.answers_to(name));
            let is_configured_on = config.level(rule).map_or(!rule.metadata().is_opt_in, |level| level != Level::Off);
            let (is_on, runs) = match selection.select.is_empty() {
                true => (is_configured_on, is_configured_on || config.turns_on_somewhere(rule)),
                false => (true, is_among(&selection.select)),
            };
            let name = rule.metadata().name.into();
            (runs && !is_among(&selection.ignore)).then(|| Active { registered: rule.clone(), name, is_on })
        };
        let rules = config.registry.rules().iter().filter_map(activate).collect();
        Ok(Self { config: Arc::new(config), rules })
    }

    /// Its configuration.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Discovers and evaluates a snapshot.
    pub fn project(&self, snapshot: Snapshot) -> Project {
        Project::new(snapshot, &self.config.layout)
    }

    /// Like [`Self::project`], reusing whatever `snapshot` has in common with a project already evaluated.
    pub fn revised(&self, project: &Project, snapshot: Snapshot) -> Project {
        project.revised(snapshot, &self.config.layout)
    }

    /// Runs the rules on `head`, and those that judge changes too if there is a `base`.
    pub fn check(&self, head: &Project, base: Option<&Project>) -> Report {
        let changes = || base.map(|base| self.run_on_change(base, head)).unwrap_or_default();
        let rules = || rayon::join(|| self.run(head), changes);
        let survey = || (Suppressions::read(head), Summary::of(head));
        let ((outcome, changes), (mut suppressions, summary)) = rayon::join(rules, survey);
        let outcome = outcome.and(changes);

        let sift = |findings: Vec<Finding>, suppressions: &mut Suppressions<'_>| -> Vec<Finding> {
            let settled = findings.into_iter().filter_map(|finding| self.settle(merge::relocate(finding, head)?));
            settled.filter(|finding| !suppressions.silence(finding, self)).collect()
        };
        let mut findings = sift(outcome.findings, &mut suppressions);
        findings.extend(sift(suppressions.unused(self, base.is_some()), &mut suppressions));

        let mut crashes = outcome.crashes;
        crashes.extend([head].into_iter().chain(base).flat_map(Project::crashes).cloned());
        crashes.sort();
        crashes.dedup();
        Report { findings: merge::merge(findings), summary, crashes }
    }

    /// The level of a rule's findings, unless they say otherwise. `None` if it does not run.
    pub fn severity(&self, rule: &str) -> Option<Severity> {
        let rule = self.active(rule).filter(|rule| rule.is_on)?;
        Some(
            self.config
                .level(&rule.registered)
                .and_then(Level::severity)
                .unwrap_or(rule.registered.metadata().severity),
        )
    }

    fn active(&self, name: &str) -> Option<&Active> {
        self.rules.iter().find(|rule| &*rule.name == name)
    }

    /// Gives a finding its level, or drops it where its rule is off.
    fn settle(&self, finding: Finding) -> Option<Finding> {
        let rule = self.active(&finding.rule).filter(|rule| self.is_on_at(rule, finding.location.path()))?;
        let configured =
            self.config.level_at(&rule.registered, finding.location.path()).or(self.config.level(&rule.registered));
        let severity = configured
            .and_then(Level::severity)
            .or(finding.own_severity)
            .unwrap_or(rule.registered.metadata().severity);
        Some(Finding { severity: if finding.is_certain { severity } else { severity.lowered() }, ..finding })
    }

    fn is_on_at(&self, rule: &Active, path: &RepoPath) -> bool {
        self.config.level_at(&rule.registered, path).map_or(rule.is_on, |level| level != Level::Off)
    }
}
