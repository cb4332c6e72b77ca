//! Running the chosen rules over a project.

mod age;
mod approve;
mod doubt;
mod fix;
mod pins;
mod releases;
mod relocate;
mod run;
mod suppress;

use std::sync::Arc;

use infralint_eval::Project;
use infralint_scan::{RepoPath, Snapshot};
use rustc_hash::FxHashSet;

pub use self::fix::{FixError, FixOutcome};
use self::relocate::relocate;
use self::suppress::Suppressions;
pub(crate) use self::suppress::{is_hcl, is_workflow};
use crate::config::Level;
use crate::{Analysis, Config, Finding, Registered, Severity, UnknownRule, fold};

/// The rules and families named on the command line.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// If there are any, just these run, even ones that are off.
    pub select: Vec<String>,
    /// These do not run.
    pub ignore: Vec<String>,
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
    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// Discovers and evaluates a snapshot.
    pub fn project(&self, snapshot: Snapshot) -> Arc<Project> {
        Arc::new(Project::new(snapshot, &self.config.layout))
    }

    /// Like [`Self::project`], reusing whatever `snapshot` has in common with a project already evaluated.
    pub fn revised(&self, project: &Project, snapshot: Snapshot) -> Arc<Project> {
        Arc::new(project.revised(snapshot, &self.config.layout))
    }

    /// Like [`Self::project`], or [`Self::revised`] from an `earlier` one, for a project that will be the head of an
    /// [analysis](Self::analyse). The rules start on each deployment as soon as it is evaluated.
    pub fn head(&self, earlier: Option<&Project>, snapshot: Snapshot) -> Arc<Project> {
        Arc::new(Project::observed(earlier, snapshot, &self.config.layout, &|evaluation| self.prepare(evaluation)))
    }

    /// Runs the rules on `head`. With a `base` it also predicts the plan, and runs the rules that judge changes.
    pub fn analyse(&self, head: &Arc<Project>, base: Option<&Arc<Project>>) -> Analysis {
        let on_change = || {
            let analysis = Analysis::new(&self.config, head, base);
            (self.run_on_change(&analysis), analysis)
        };
        let on_head = || rayon::join(|| self.run(head, &|_| true), || Suppressions::read(head));
        let ((outcome, mut suppressions), (changes, mut analysis)) = rayon::join(on_head, on_change);
        let outcome = outcome.and(changes);

        let mut findings = self.sift(outcome.findings, head, &mut suppressions);
        self.drop_repeats(&mut findings);
        let (approvals, mut unused) = approve::apply(&analysis, &mut findings);
        unused.extend(suppressions.unused(self, base.is_some()));
        findings.extend(self.sift(unused, head, &mut suppressions));
        findings.sort_by(|left, right| fold::order(left).cmp(&fold::order(right)));
        (analysis.findings, analysis.approvals) = (findings, approvals);
        analysis.crashes.extend(outcome.crashes);
        analysis.crashes.sort();
        analysis.crashes.dedup();
        analysis
    }

    /// Gives findings their places and levels, and drops those that are off or silenced.
    fn sift(&self, mut findings: Vec<Finding>, project: &Project, suppressions: &mut Suppressions<'_>) -> Vec<Finding> {
        self.withhold_doubtful(&mut findings, project);
        let settled = findings.into_iter().filter_map(|finding| self.settle(relocate(finding, project)?));
        settled.filter(|finding| !suppressions.silence(finding, self)).collect()
    }

    /// Drops the findings that [yield](crate::Metadata::yielding_to) to another rule's.
    fn drop_repeats(&self, findings: &mut Vec<Finding>) {
        let line = |finding: &Finding| (finding.location.path().clone(), finding.location.start().line);
        for rule in &self.rules {
            let Some(preferred) = rule.registered.metadata().yields_to else { continue };
            let theirs = findings.iter().filter(|it| &*it.rule == preferred);
            let theirs: FxHashSet<_> = theirs.map(|it| (line(it), it.severity)).collect();
            let is_repeat = |finding: &Finding| {
                let mut levels = [Severity::Note, Severity::Warning, Severity::Error].into_iter();
                levels.any(|level| level >= finding.severity && theirs.contains(&(line(finding), level)))
            };
            findings.retain(|finding| finding.rule != rule.name || !is_repeat(finding));
        }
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
    fn settle(&self, mut finding: Finding) -> Option<Finding> {
        if finding.occurrences.is_empty() {
            finding.occurrences.push(Default::default());
        }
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
