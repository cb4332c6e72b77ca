//! `infralint check`, and `infralint review`, which is a check that reports only what a change brings.

mod args;
mod baseline;
mod doubts;
mod fix;
mod input;
mod review;
mod scope;

use std::mem::ManuallyDrop;
use std::sync::Arc;

use infralint_core::{Analysis, Baseline, BaselineEntry, Finding, Sifted, fold};
use infralint_eval::Project;
use infralint_report::{Check, Format};
use infralint_scan::{FileChange, RepoPath, Revision};

pub(super) use self::args::{Args, ReviewArgs};
use self::input::Input;
use self::review::Reviewer;
use self::scope::Scope;
use crate::workspace::Workspace;
use crate::{Failure, Session, Status, progress};

pub(super) fn run(args: &Args, session: &Session) -> Result<Status, Failure> {
    run_as(args, None, session)
}

pub(super) fn review(args: &ReviewArgs, session: &Session) -> Result<Status, Failure> {
    if args.check.write_baseline.is_some() {
        return Err(Failure::new("`review` writes no baseline").help("run `infralint check --write-baseline FILE`"));
    }
    run_as(&args.check, Some(args), session)
}

fn run_as(args: &Args, review: Option<&ReviewArgs>, session: &Session) -> Result<Status, Failure> {
    let top = scope::top(args, review.is_some())?;
    let input = Input::choose(args, review.is_some(), &top)?;
    let workspace = ManuallyDrop::new(input.open(top, args, session)?);
    let baseline = baseline::chosen(args, &workspace)?;
    let (head, base) = match &input.base {
        Some(revision) => workspace.evaluate_with_base(revision).map(|(head, base)| (head, Some(base)))?,
        None => (workspace.head_or_empty(), None),
    };
    // A hook must not stop the commits of a repository that has no Terraform yet.
    if !args.hook && !args.staged {
        workspace.require_terraform(base.into_iter().chain([head]))?;
    }
    let scope = Scope::new(args, &workspace, head, base)?;
    doubts::about(args, base.is_some(), &workspace.linter, head).for_each(|doubt| session.console.remark(&doubt));
    progress::show("Running the rules");

    let reviewer = review.map(|review| Reviewer::new(review, &input.merged, &workspace, head)).transpose()?;
    let run = Run { args, session, workspace: &workspace, revision: input.base.as_ref(), scope, baseline, reviewer };
    if args.fix || args.diff {
        return run.fix(head, base);
    }
    run.report(&ManuallyDrop::new(workspace.linter.analyse(head, base)), 0, &[])
}

/// A check whose options are resolved.
struct Run<'a> {
    args: &'a Args,
    session: &'a Session,
    workspace: &'a Workspace,
    /// The base.
    revision: Option<&'a Revision>,
    scope: Scope,
    baseline: Option<Baseline>,
    reviewer: Option<Reviewer>,
}

/// The findings in scope that a baseline does not hide, not yet folded.
struct Chosen {
    /// Those to report and to fix.
    wanted: Vec<Finding>,
    /// Those that a review only counts.
    old: Vec<Finding>,
    sifted: Option<Sifted>,
}

impl Run<'_> {
    fn fix(&self, head: &Arc<Project>, base: Option<&Arc<Project>>) -> Result<Status, Failure> {
        let Workspace { top, linter, .. } = self.workspace;
        let wanted = |analysis: &Analysis| self.choose(analysis, self.baseline.as_ref()).wanted;
        let fixed = ManuallyDrop::new(linter.fix(Arc::clone(head), base, &wanted)?);
        Failure::on_crash(&fixed.analysis.crashes)?;
        fix::explain_withheld(&fixed, self.session);
        if base.is_none() && fixed.mended.is_empty() {
            self.session
                .console
                .remark("writing `moved` blocks needs a revision to compare with, such as `--base HEAD`");
        }
        if self.args.diff {
            let left = fold(wanted(&fixed.analysis));
            fix::print(&fixed, left.len(), top, self.session)?;
            return Ok(self.status(fixed.mended.iter().chain(&left)));
        }
        fix::write(&fixed.files, top)?;
        let status = self.report(&fixed.analysis, fixed.mended.len(), &fixed.files)?;
        // What was just written is not staged, so the commit must not go ahead without it.
        Ok(if self.args.hook && !fixed.files.is_empty() { Status::Findings } else { status })
    }

    fn report(&self, analysis: &Analysis, fixed: usize, written: &[FileChange]) -> Result<Status, Failure> {
        let recorded = self.record_baseline(analysis)?;
        let Chosen { wanted, old, sifted } = self.choose(analysis, recorded.as_ref().or(self.baseline.as_ref()));
        let mut findings = ManuallyDrop::new(fold(wanted));
        if self.args.fix {
            // The fixes that are left could not be proved, so they are not offered again.
            findings.iter_mut().for_each(|finding| finding.fix = None);
        }
        let unseen =
            self.scope.unseen(analysis.unseen().iter().filter(|it| self.reviewer.is_none() || it.bears_on_change));
        let is_strict = self.reviewer.as_ref().is_some_and(|reviewer| reviewer.is_strict);
        let status = if is_strict && !unseen.is_empty() { Status::Findings } else { self.status(findings.iter()) };

        let console = &self.session.console;
        let check = Check {
            analysis,
            findings: &findings,
            unseen,
            review: self
                .reviewer
                .as_ref()
                .map(|reviewer| reviewer.outcome(analysis, &self.scope, fold(old).len(), status)),
            lists_notes: self.args.lists_notes() || self.args.format == Format::Markdown && self.reviewer.is_none(),
            revision: self.revision,
            baseline: sifted.as_ref(),
            fixed,
            written,
            prefix: &self.workspace.top.prefix(),
            current_folder: &std::env::current_dir().unwrap_or_default(),
            terminal: console.output(),
        };
        console.print(&self.args.format.render(&check))?;
        if !self.args.format.has_closing() {
            console.print_aside(&check.closing(console.errors()));
        }
        Failure::on_crash(&analysis.crashes)?;
        Ok(status)
    }

    fn choose(&self, analysis: &Analysis, baseline: Option<&Baseline>) -> Chosen {
        let marked = self.reviewer.as_ref().map(|reviewer| reviewer.mark_old(analysis, &self.workspace.linter));
        let mut findings = marked.unwrap_or_else(|| analysis.findings.clone());
        let sifted = baseline.map(|baseline| baseline.sift(&mut findings, |entry| self.looked_for(entry, analysis)));
        let (old, wanted) = findings.into_iter().filter(|it| self.scope.is_touched_by(it)).partition(Finding::is_old);
        Chosen { wanted, old, sifted }
    }

    /// Writes the baseline, if that is asked for.
    fn record_baseline(&self, analysis: &Analysis) -> Result<Option<Baseline>, Failure> {
        let Some(path) = &self.args.write_baseline else { return Ok(None) };
        Failure::on_crash(&analysis.crashes)?;
        let found = Baseline::of(&analysis.findings, |finding| self.scope.is_touched_by(finding));
        let is_partial = !self.scope.is_whole() || self.args.chooses_rules();
        baseline::write(path, found, |entry| is_partial && !self.looked_for(entry, analysis), self.session).map(Some)
    }

    fn looked_for(&self, entry: &BaselineEntry, analysis: &Analysis) -> bool {
        self.scope.holds(&RepoPath::new(&entry.path))
            && baseline::was_looked_for(entry, &self.workspace.linter, analysis)
    }

    fn status<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Status {
        Status::failing_if(findings.into_iter().any(|finding| self.args.fail_on.covers(finding)))
    }
}
