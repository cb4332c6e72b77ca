//! Applying findings' fixes in memory, proving each, and analysing again until none is left.

mod proof;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use infralint_edit::{ChangeSet, Edit, EditError};
use infralint_eval::Project;
use infralint_scan::{Entry, FileChange, Range, RepoPath, Snapshot};

use self::proof::Proof;
use super::Linter;
use crate::{Analysis, Finding, Fix, fold};

/// One fix may uncover another, but no honest chain is this long.
const MAX_ROUNDS: usize = 10;

/// The outcome of fixing. Nothing has been written.
#[non_exhaustive]
pub struct FixOutcome {
    /// The files to write, in order of path.
    pub files: Vec<FileChange>,
    /// The findings whose fixes were applied.
    pub mended: Vec<Finding>,
    /// The findings whose fixes could not be proved and were left out, each with the reason.
    pub withheld: Vec<(Finding, String)>,
    /// The analysis of the project as it is once the files are written.
    pub analysis: Analysis,
}

/// Why no fix should be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FixError {
    /// The file is unreadable, is not UTF-8 or is not part of the project.
    #[error("cannot fix {0}: it is not a UTF-8 text file of this project")]
    Uneditable(RepoPath),
    /// Fixes keep calling for more fixes.
    #[error("the fixes of `{0}` do not settle in {MAX_ROUNDS} rounds")]
    Unsettled(Arc<str>),
}

impl Linter {
    /// Applies the fixes of the findings that `wanted` picks from an analysis, analyses again, and repeats until there
    /// are none. A fix is applied only if the predicted plan gains no change and no error by it.
    pub fn fix(
        &self,
        head: Arc<Project>,
        base: Option<&Arc<Project>>,
        wanted: &dyn Fn(&Analysis) -> Vec<Finding>,
    ) -> Result<FixOutcome, FixError> {
        let (mut changes, mut project) = (ChangeSet::new(head.snapshot().clone()), head);
        let (mut mended, mut withheld) = (Vec::new(), Vec::<(Finding, String)>::new());
        let mut rounds = 0..MAX_ROUNDS;
        loop {
            let analysis = self.analyse(&project, base);
            let refused: BTreeSet<&str> = withheld.iter().map(|(finding, _)| finding.fingerprint.as_str()).collect();
            let mut claims = Claims::default();
            let mut offered = fold(wanted(&analysis));
            offered.retain(|finding| {
                let fix = finding.fix.as_ref().filter(|_| !refused.contains(finding.fingerprint.as_str()));
                fix.is_some_and(|fix| claims.take(fix, project.snapshot()))
            });
            let Some(first) = offered.first() else {
                return Ok(FixOutcome { files: changes.files(), mended, withheld, analysis });
            };
            rounds.next().ok_or_else(|| FixError::Unsettled(first.rule.clone()))?;

            let proof = Proof::new(&analysis);
            let mut round = Round { linter: self, proof, start: changes.clone(), taken: Vec::new(), result: None };
            round.offer(&offered, &mut withheld)?;
            // A fix that failed by itself may hold once others are made.
            if !round.taken.is_empty() {
                withheld.clear();
            }
            mended.extend(round.taken);
            (changes, project) = round.result.unwrap_or((changes, project));
        }
    }
}

/// The fixes of one analysis, all of whose ranges are in the same snapshot.
struct Round<'a> {
    linter: &'a Linter,
    proof: Proof<'a>,
    start: ChangeSet,
    taken: Vec<Finding>,
    /// The files and the project with the fixes of `taken`.
    result: Option<(ChangeSet, Arc<Project>)>,
}

impl Round<'_> {
    /// Takes those of the fixes that can be proved. Nearly always that is all of them, at the cost of one proof.
    /// Otherwise each half is offered in turn.
    fn offer(&mut self, findings: &[Finding], withheld: &mut Vec<(Finding, String)>) -> Result<(), FixError> {
        let fixes = self.taken.iter().chain(findings).flat_map(|finding| &finding.fix);
        let edits: Vec<Edit> = fixes.flat_map(|fix| fix.edits.iter().cloned()).collect();
        let mut changes = self.start.clone();
        let objection = match changes.edit(&edits) {
            Err(EditError::Uneditable(path)) => return Err(FixError::Uneditable(path)),
            Err(error) => error.to_string(),
            Ok(()) => {
                let project = self.linter.revised(self.proof.before(), changes.snapshot().clone());
                let Some(objection) = self.proof.objection(&project, &edits) else {
                    self.taken.extend_from_slice(findings);
                    self.result = Some((changes, project));
                    return Ok(());
                };
                objection
            }
        };
        if let [only] = findings {
            withheld.push((only.clone(), objection));
            return Ok(());
        }
        let (first, second) = findings.split_at(findings.len() / 2);
        self.offer(first, withheld).and_then(|()| self.offer(second, withheld))
    }
}

/// The bytes that the fixes of one round replace, by real path.
#[derive(Default)]
struct Claims {
    ranges: BTreeMap<RepoPath, BTreeSet<Range>>,
    edits: BTreeSet<Edit>,
}

impl Claims {
    /// Takes all of a fix, or none of it if it overlaps one already taken. Two fixes may share an edit.
    fn take(&mut self, fix: &Fix, snapshot: &Snapshot) -> bool {
        let edits = fix.edits.iter().map(|edit| Edit { path: snapshot.resolve(&edit.path), ..edit.clone() });
        let edits: Vec<Edit> = edits.filter(|edit| !self.edits.contains(edit)).collect();
        if fix.edits.is_empty() || edits.iter().any(|edit| self.overlaps(edit, snapshot)) {
            return false;
        }
        for edit in edits {
            self.ranges.entry(edit.path.clone()).or_default().insert(edit.range);
            self.edits.insert(edit);
        }
        true
    }

    /// Only one fix can create a file: the next has to see what it holds.
    fn overlaps(&self, edit: &Edit, snapshot: &Snapshot) -> bool {
        let Some(taken) = self.ranges.get(&edit.path) else { return false };
        let Range { start, end } = edit.range;
        let last_before_end = taken.range(..Range { start: end, end: 0 }).next_back();
        snapshot.entry(&edit.path) != Entry::File || last_before_end.is_some_and(|other| other.end > start)
    }
}
