//! What the engine holds back, so that no rule has to remember to.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use infralint_eval::Project;
use infralint_layout::{Confidence, Deployment, Layout, Tier};
use infralint_scan::{Location, RepoPath};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linter;
use super::pins::Pin;
use crate::engine_rules::SYNTAX_ERROR;
use crate::{Finding, Severity, old_code};

const GUESSED: &str = "This rests on a guessed deployment; `[[deployments]]` in `lint.toml` settles it.";
const COPY: &str = "This is in a copy of other roots, and nothing here applies it.";
const STRAY: &str = "This root has no remote state, and nothing here applies it.";
const IDLE: &str = "No root here uses this module.";

/// An environment's stray root with findings at so many places is no longer kept up.
const HEAP: usize = 5;

/// A rule's name and a place at which it reports.
type Fault = (Arc<str>, Location);

impl Linter {
    /// Drops the findings that rest on an absence from a deployment which could not be read whole, and lowers those
    /// about code that may never be applied.
    pub(super) fn withhold_doubtful(&self, findings: &mut Vec<Finding>, project: &Project) {
        let layout = project.layout();
        let incomplete = project.deployed().filter(|evaluation| !evaluation.is_complete());
        let incomplete: FxHashSet<_> = incomplete.map(|it| it.deployment.id()).collect();
        let unavoidable = unavoidable_faults(findings, layout);
        let idle = LazyCell::new(|| layout.idle_modules());
        let copies = LazyCell::new(|| layout.unapplied_copies());
        let abandoned = abandoned_roots(findings, layout);
        let pins = LazyCell::new(|| Pin::all(project));
        let old_roots = LazyCell::new(|| {
            project.judged().filter_map(|it| Some((it.root(), old_code::sign_for(it)?))).collect::<FxHashMap<_, _>>()
        });
        findings.retain_mut(|finding| {
            let Some(rule) = self.active(&finding.rule).map(|rule| rule.registered.metadata()) else { return true };
            let deployments: Vec<&Deployment> = deployments_of(finding).collect();
            if rule.rests_on_absence && deployments.iter().any(|it| incomplete.contains(&it.id())) {
                return false;
            }
            let level = finding.own_severity.unwrap_or(rule.severity);
            // A change must not pass a gate for want of evidence, and a rule that was asked for is wanted everywhere.
            let may_be_note = !(finding.is_about_change || rule.is_about_text || rule.is_opt_in);
            let is_idle = || {
                deployments.iter().all(|it| it.is_example || layout.deployments_of(&it.root).is_empty())
                    && finding.location.path().parent().is_some_and(|folder| idle.contains(&folder))
            };
            let is_in_copy = |path: &RepoPath| copies.iter().any(|copy| path.starts_with(copy));
            let rests_on_copy =
                || is_in_copy(finding.location.path()) || rests_on(&deployments, |it| is_in_copy(&it.root));
            let is_astray = || roots_of(finding).iter().all(|root| abandoned.contains(root));
            let sign_of_age = || {
                let signs: Option<Vec<_>> = roots_of(finding).iter().map(|root| old_roots.get(root)).collect();
                signs?.first().copied()
            };
            if let Some(file) = finding.since.and_then(|_| sign_of_age()) {
                make_note(finding, &format!("`{file}` is written for Terraform 0.11, which may allow this."));
            } else if let Some(pin) = finding.since.and_then(|_| older_pin(&pins, finding, project)) {
                make_note(finding, &format!("`{}` installs Terraform {}, which allows this.", pin.file, pin.release));
            } else if may_be_note && level > Severity::Note && rests_on_copy() {
                // A new service that kept its model's state keys looks just like a copy that nobody applies.
                if share_a_state(&deployments) && deployments.iter().all(|it| !incomplete.contains(&it.id())) {
                    finding.own_severity = Some(level.min(Severity::Warning));
                } else {
                    make_note(finding, COPY);
                }
            } else if may_be_note && level == Severity::Error && is_astray() {
                make_note(finding, STRAY);
            } else if rule.name != SYNTAX_ERROR && rests_on(&deployments, |it| it.confidence == Confidence::Guessed) {
                // A root may well skip a lower environment, but hardly its only production.
                let is_production = deployments.iter().all(|it| is_only_production(it, layout));
                if may_be_note && !is_production && !unavoidable.contains(&fault_of(finding)) {
                    make_note(finding, GUESSED);
                } else {
                    finding.own_severity = Some(level.min(Severity::Warning));
                }
            } else if may_be_note && level > Severity::Note && is_idle() {
                make_note(finding, IDLE);
            } else if finding.since.is_some() && roots_of(finding).iter().all(|it| asks_for_older(it, finding, project))
            {
                finding.own_severity = Some(level.min(Severity::Warning));
            }
            true
        });
    }
}

/// A release from before the fault was one, with which each of the finding's roots may be run.
fn older_pin<'a>(pins: &'a [Pin], finding: &Finding, project: &Project) -> Option<&'a Pin> {
    let roots = roots_of(finding);
    pins.iter().find(|pin| Some(pin.release) < finding.since && roots.iter().all(|root| pin.may_run(project, root)))
}

/// Whether a root's `required_version` starts at a release from before the fault was one, on which it may still run.
fn asks_for_older(root: &RepoPath, finding: &Finding, project: &Project) -> bool {
    let module = project.modules().load(root);
    let lowest = module.required_versions.iter().filter_map(|(constraint, _)| constraint.lowest()).max();
    lowest.is_some() && lowest < finding.since
}

/// The stray roots that have no environment, or else a heap of faults of their own.
fn abandoned_roots(findings: &[Finding], layout: &Layout) -> BTreeSet<RepoPath> {
    let strays = layout.strays();
    let mut faults: FxHashMap<&RepoPath, FxHashSet<Fault>> = FxHashMap::default();
    for finding in findings {
        if let Some(root) = finding.location.path().parent().and_then(|folder| strays.get(&folder)) {
            faults.entry(root).or_default().insert(fault_of(finding));
        }
    }
    let is_unnamed = |root: &RepoPath| layout.deployments_of(root).iter().all(|it| it.environment.is_none());
    let has_heap = |root: &RepoPath| faults.get(root).is_some_and(|faults| faults.len() >= HEAP);
    strays.iter().copied().filter(|root| is_unnamed(root) || has_heap(root)).cloned().collect()
}

/// The roots that a finding concerns, or else the folder that it is in.
fn roots_of(finding: &Finding) -> Vec<RepoPath> {
    let mut roots: Vec<_> = deployments_of(finding).map(|deployment| deployment.root.clone()).collect();
    if roots.is_empty() {
        roots.extend(finding.location.path().parent());
    }
    roots
}

/// Whether no other production environment is deployed from its root.
fn is_only_production(deployment: &Deployment, layout: &Layout) -> bool {
    let mut productions =
        layout.deployments_of(&deployment.root).iter().filter(|it| it.tier() == Some(Tier::Production));
    deployment.tier() == Some(Tier::Production) && productions.all(|it| it.environment == deployment.environment)
}

fn make_note(finding: &mut Finding, reason: &str) {
    finding.own_severity = Some(Severity::Note);
    finding.help = format!("{reason} {}", finding.help);
}

/// Whether they are several roots, all with one state.
fn share_a_state(deployments: &[&Deployment]) -> bool {
    let [first, others @ ..] = deployments else { return false };
    first.state.is_some()
        && others.iter().all(|other| other.state == first.state)
        && others.iter().any(|other| other.root != first.root)
}

/// A fault between two deployments needs both to exist. One that happens in each of many needs only one of them.
fn rests_on(deployments: &[&Deployment], is_doubtful: impl Fn(&&Deployment) -> bool) -> bool {
    match deployments {
        [] | [_] | [_, _] => deployments.iter().any(is_doubtful),
        _ => deployments.iter().all(is_doubtful),
    }
}

/// The faults that every deployment of some root has, so that it makes no difference which guesses are right.
fn unavoidable_faults(findings: &[Finding], layout: &Layout) -> FxHashSet<Fault> {
    if layout.deployments.iter().all(|deployment| deployment.confidence != Confidence::Guessed) {
        return FxHashSet::default();
    }
    let mut labels: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
    for finding in findings {
        for deployment in deployments_of(finding) {
            labels.entry((fault_of(finding), &deployment.root)).or_default().insert(&deployment.label);
        }
    }
    labels.retain(|(_, root), labels| labels.len() == layout.deployments_of(root).len());
    labels.into_keys().map(|(fault, _)| fault).collect()
}

fn fault_of(finding: &Finding) -> Fault {
    (Arc::clone(&finding.rule), finding.location.clone())
}

fn deployments_of(finding: &Finding) -> impl Iterator<Item = &Deployment> {
    finding.occurrences.iter().filter_map(|occurrence| occurrence.deployment.as_deref())
}
