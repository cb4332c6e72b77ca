//! Telling the findings that a change brings from those that the base already had.
//!
//! The rules run on the base too, and each occurrence in the head looks for one there. Places are compared last and
//! loosely, so a finding stays old when its lines, its file or its root move, or its block is renamed.

use std::hash::{BuildHasher, Hash};

use infralint_address::Endpoint;
use infralint_eval::{Evaluation, Instance, Project};
use infralint_layout::Deployment;
use infralint_plan::Plan;
use infralint_scan::RepoPath;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Linter;
use super::suppress::Suppressions;
use crate::engine_rules::UNUSED_SUPPRESSION;
use crate::finding::Occurrence;
use crate::fold::Anchor;
use crate::{Analysis, Finding, Severity};

/// Ways in which two occurrences of one rule may be the same fault, the most exact first.
const LIKENESSES: [fn(&Case<'_>) -> Option<u64>; 8] = [
    |case| key((case.deployment, case.part?)),
    |case| key((case.deployment, case.object.as_ref()?, &case.finding.subject, &case.name)),
    |case| key((case.deployment, &case.object, case.finding.location.path(), &case.finding.message)),
    |case| key((case.deployment, case.object.as_ref()?)),
    // The object has another address, and no `moved` block says so.
    |case| key((case.environment, case.contents?)),
    |case| key((case.deployment, &case.finding.message)).filter(|_| case.object.is_none()),
    |case| key((case.deployment, case.text()?, &case.finding.subject)).filter(|_| case.object.is_none()),
    // A block was renamed, and the finding stands at its header.
    |case| key((case.deployment, case.body()?)).filter(|_| case.object.is_none()),
];

impl Linter {
    /// The findings of an analysis, with those that its base already had marked as [old](Finding::is_old).
    pub fn mark_old(&self, analysis: &Analysis) -> Vec<Finding> {
        let mut findings = analysis.findings.clone();
        let Some(base) = &analysis.base else { return findings };
        let earlier = self.findings_in_base(analysis, base);
        let plans = analysis.prediction.plans.iter().filter(|plan| plan.head.is_some());
        let plans =
            plans.filter_map(|plan| Some((plan.base.as_ref().or(plan.predecessor.as_ref())?.deployment.id(), plan)));
        let old = Case::all(&earlier, base, &plans.collect());
        let mut new = Case::all(&analysis.findings, &analysis.head, &FxHashMap::default());

        // A base that does not parse hides its findings. Once it is mended, those in files left alone are old.
        let is_mended = |plan: &&Plan| {
            plan.base.as_ref().is_some_and(|base| !base.is_complete()) && plan.evaluation().is_complete()
        };
        let mended = analysis.prediction.plans.iter().filter(is_mended);
        let unread: FxHashSet<_> = mended.map(|plan| plan.evaluation().deployment.id()).collect();
        let is_untouched = |finding: &Finding| {
            let before = base.snapshot().read(finding.location.path());
            before.is_ok_and(|file| file.text() == finding.location.file.text())
        };

        // An imported object is old in the root that takes it over, even while the other root still has it.
        let known: FxHashSet<_> =
            old.iter().map(|case| (&case.finding.rule, case.environment, case.contents)).collect();
        new.retain(|case| {
            let is_handed_over =
                case.is_imported && known.contains(&(&case.finding.rule, case.environment, case.contents));
            let was_out_of_sight = case.deployment.is_some_and(|it| unread.contains(&it)) && is_untouched(case.finding);
            case.finding.is_about_change || !is_handed_over && !was_out_of_sight
        });
        let unmatched: FxHashSet<usize> = without_matches(new, old).iter().map(|case| case.index).collect();
        findings.iter_mut().zip(0..).for_each(|(finding, index)| finding.is_old = !unmatched.contains(&index));
        // Code that a change puts a fault into is being worked on, however unused it seems.
        for finding in findings.iter_mut().filter(|finding| !finding.is_old && finding.level_in_use.is_some()) {
            let in_use = Finding { own_severity: finding.level_in_use, ..finding.clone() };
            if let Some(settled) = self.settle(in_use).filter(|_| !is_untouched(finding)) {
                *finding = settled;
            }
        }
        for finding in findings.iter_mut().filter(|finding| !finding.is_old && self.only_foresees(finding)) {
            finding.severity = Severity::Note;
        }
        findings
    }

    /// Whether a finding only warns of a later change, which is for the review of that change to stop.
    fn only_foresees(&self, finding: &Finding) -> bool {
        let Some(rule) = self.active(&finding.rule).map(|active| &active.registered) else { return false };
        let level = || self.config.level_at(rule, finding.location.path()).or(self.config.level(rule));
        rule.metadata().foresees_change && !finding.is_about_change && level().is_none()
    }

    /// Marks as old those of `findings` that are not new beside another parent of a merge. `other` analyses the same
    /// head against that parent.
    pub fn mark_merged(&self, findings: &mut [Finding], other: &Analysis) {
        let faults = |finding: &Finding| -> Vec<_> {
            let fault = |Occurrence { deployment, object, part, .. }: &Occurrence| {
                let message = (object.is_none() && part.is_none()).then_some(&finding.message);
                key((&finding.rule, deployment.as_deref().map(Deployment::id), object, part, message))
            };
            finding.occurrences.iter().map(fault).collect()
        };
        let new: FxHashSet<_> = self.mark_old(other).iter().filter(|it| !it.is_old).flat_map(faults).collect();
        for finding in findings {
            finding.is_old |= !faults(finding).iter().any(|fault| new.contains(fault));
        }
    }

    /// Runs just the rules that found something in the head. To tell which comments were unused, all must run.
    fn findings_in_base(&self, analysis: &Analysis, base: &Project) -> Vec<Finding> {
        let standing = analysis.findings.iter().filter(|finding| !finding.is_about_change);
        let rules: FxHashSet<&str> = standing.map(|finding| &*finding.rule).collect();
        if rules.is_empty() {
            return Vec::new();
        }
        let runs_all = rules.contains(UNUSED_SUPPRESSION);
        let run = || self.run(base, &|rule| runs_all || rules.contains(rule));
        let (outcome, mut suppressions) = rayon::join(run, || Suppressions::read(base));
        let mut findings = self.sift(outcome.findings, base, &mut suppressions);
        if runs_all {
            findings.extend(self.sift(suppressions.unused(self, true), base, &mut suppressions));
        }
        findings
    }
}

/// The cases among `new` that are like none among `old`. Each old one answers for one new one, of its level or lower.
fn without_matches<'a>(mut new: Vec<Case<'a>>, old: Vec<Case<'_>>) -> Vec<Case<'a>> {
    let mut is_taken = vec![false; old.len()];
    for likeness in LIKENESSES {
        let mut waiting: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, case) in old.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
            if let Some(key) = likeness(case).and_then(|alike| key((alike, case.part))) {
                waiting.entry((&case.finding.rule, key)).or_default().push(index);
            }
        }
        new.retain(|case| {
            let key =
                likeness(case).and_then(|alike| key((alike, case.part))).filter(|_| !case.finding.is_about_change);
            let Some(alike) = key.and_then(|key| waiting.get_mut(&(&case.finding.rule, key))) else { return true };
            let found = alike.iter().rposition(|index| old[*index].finding.severity >= case.finding.severity);
            found.map(|at| is_taken[alike.swap_remove(at)] = true).is_none()
        });
    }
    new
}

/// A deployment's root and label.
type Place<'a> = (&'a RepoPath, &'a str);

/// One occurrence of a finding, named as the head would name it.
struct Case<'a> {
    finding: &'a Finding,
    /// Of the finding.
    index: usize,
    /// The name that starts the finding's line.
    name: String,
    deployment: Option<Place<'a>>,
    environment: Option<&'a str>,
    object: Option<Endpoint>,
    part: Option<&'a str>,
    /// A digest by which the object is known under any address.
    contents: Option<u64>,
    is_imported: bool,
}

impl<'a> Case<'a> {
    /// `plans` lead from the deployments of `project` to those of the head.
    fn all(findings: &'a [Finding], project: &'a Project, plans: &FxHashMap<Place<'_>, &'a Plan>) -> Vec<Self> {
        let evaluations: FxHashMap<_, &Evaluation> = project.deployed().map(|it| (it.deployment.id(), &**it)).collect();
        let imports = |it: &'a Evaluation| it.imports.iter().map(move |import| (it.deployment.id(), &import.to));
        let imported: FxHashSet<_> = evaluations.values().copied().flat_map(imports).collect();
        let mut cases = Vec::new();
        for ((finding, anchor), index) in findings.iter().zip(Anchor::of_each(findings)).zip(0..) {
            for occurrence in &finding.occurrences {
                let own = occurrence.deployment.as_deref();
                let plan = own.and_then(|own| plans.get(&own.id()));
                let deployment = plan.map(|plan| &*plan.evaluation().deployment).or(own);
                let renamed = |object| plan.and_then(|plan| plan.renames.get(object)).unwrap_or(object).clone();
                let instance = match (own.and_then(|own| evaluations.get(&own.id())), &occurrence.object) {
                    (Some(evaluation), Some(Endpoint::Resource(address))) => evaluation.instance(address),
                    _ => None,
                };
                cases.push(Self {
                    finding,
                    index,
                    name: anchor.name.clone(),
                    deployment: deployment.map(Deployment::id),
                    environment: deployment.and_then(|it| it.environment.as_ref()).map(|it| &*it.name),
                    object: occurrence.object.as_ref().map(renamed),
                    part: occurrence.part.as_deref(),
                    contents: instance.and_then(contents),
                    is_imported: own.zip(instance).is_some_and(|(own, it)| imported.contains(&(own.id(), &it.address))),
                });
            }
        }
        cases
    }

    /// The text at the finding's place, unless that stands for a whole file.
    fn text(&self) -> Option<&str> {
        Some(self.finding.location.text()).filter(|text| !text.is_empty())
    }

    /// The lines of the top-level block at whose header the finding stands.
    fn body(&self) -> Option<&str> {
        let location = Some(&self.finding.location).filter(|location| location.start().column == 1)?;
        let rest = location.file.text().get(location.range.end as usize..)?;
        Some(&rest[..rest.find("\n}")?])
    }
}

fn contents(instance: &Instance) -> Option<u64> {
    match instance.given_name().and_then(|name| name.to_text()) {
        Some(name) => key((instance.kind(), name)),
        None => key((instance.kind(), &instance.attributes)),
    }
}

fn key(parts: impl Hash) -> Option<u64> {
    Some(FxBuildHasher.hash_one(parts))
}
