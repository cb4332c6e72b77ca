//! What a rule is.

use infralint_eval::{Evaluation, Project};
use infralint_layout::Folder;
use infralint_plan::Prediction;

use crate::{Config, Finding, Severity};

/// One kind of fault. A rule implements the narrowest scope that can see it: the results of narrow scopes are kept
/// between runs in an editor. Rules read no files and print nothing.
pub trait Rule: Send + Sync {
    /// Its name, level and documentation.
    fn metadata(&self) -> Metadata<'_>;

    /// Judges one folder as written, whether it is a root or a called module. Examples and fixtures are not shown.
    fn check_module(&self, _folder: &Folder, _context: &mut Context<'_>) {}

    /// Judges one evaluated deployment. Examples and fixtures are not shown. The findings are given its environment.
    fn check_deployment(&self, _evaluation: &Evaluation, _context: &mut Context<'_>) {}

    /// Judges deployments against each other. Keep the work on each one in an [`Evaluation::summary`].
    fn check_repository(&self, _project: &Project, _context: &mut Context<'_>) {}

    /// Makes the summaries of one deployment that [`Self::check_repository`] will ask for. This only saves time: it may
    /// be called right after the evaluation, when reading it is quickest, or not at all.
    fn prepare(&self, _evaluation: &Evaluation) {}

    /// Judges the step from a base revision. It runs only when there is one.
    fn check_change(&self, _change: &Change<'_>, _context: &mut Context<'_>) {}
}

/// Two revisions of a project.
#[non_exhaustive]
pub struct Change<'a> {
    /// The revision that is taken to be applied.
    pub base: &'a Project,
    /// The revision under review.
    pub head: &'a Project,
    /// What Terraform would plan in each deployment that differs between the two.
    pub prediction: &'a Prediction,
}

/// What a rule works with besides its subject.
pub struct Context<'a> {
    pub(crate) config: &'a Config,
    pub(crate) findings: Vec<Finding>,
}

impl<'a> Context<'a> {
    /// The project's `lint.toml`.
    pub fn config(&self) -> &'a Config {
        self.config
    }

    /// Reports a fault. Findings of one rule at one place become one, which names all of their environments.
    pub fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }
}

/// A rule's name, level and documentation.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Metadata<'a> {
    /// Names the problem, so that "allow NAME" reads naturally.
    pub name: &'a str,
    /// The level of its findings, unless one says otherwise.
    pub severity: Severity,
    /// When it fires, in one sentence.
    pub summary: &'a str,
    /// Why it matters, what to do and what it leaves alone, in Markdown.
    pub explanation: &'a str,
    /// A [`Fixture`](crate::Fixture) on which it fires.
    pub bad: &'a str,
    /// The same project, mended.
    pub good: &'a str,
    /// Whether it is off until asked for.
    pub is_opt_in: bool,
    /// Whether it finds nothing without a base revision.
    pub needs_base: bool,
    /// Whether its findings say that a deployment lacks something.
    pub rests_on_absence: bool,
    /// Whether its findings hold of a file, whether or not anything deploys it.
    pub is_about_text: bool,
    /// Whether it warns of a later change that a review would stop by itself.
    pub foresees_change: bool,
    /// The rule whose finding is shown instead, where both report one line.
    pub yields_to: Option<&'a str>,
}

impl<'a> Metadata<'a> {
    /// A rule that is on by default.
    pub const fn new(name: &'a str, severity: Severity, summary: &'a str) -> Self {
        Self {
            name,
            severity,
            summary,
            explanation: "",
            bad: "",
            good: "",
            is_opt_in: false,
            needs_base: false,
            rests_on_absence: false,
            is_about_text: false,
            foresees_change: false,
            yields_to: None,
        }
    }

    /// Adds the explanation and the two examples.
    pub const fn explained(self, explanation: &'a str, bad: &'a str, good: &'a str) -> Self {
        Self { explanation, bad, good, ..self }
    }

    /// Makes it off by default.
    pub const fn opt_in(self) -> Self {
        Self { is_opt_in: true, ..self }
    }

    /// Says that its findings rest on something being absent from their deployments. The engine withholds them
    /// where a deployment could not be read whole, as what seems absent may only be unread.
    pub const fn on_absence(self) -> Self {
        Self { rests_on_absence: true, ..self }
    }

    /// Says that it warns of a later change which a review would stop by itself. A review then only notes what it
    /// finds in one revision, unless `lint.toml` gives it a level.
    pub const fn foreseeing_change(self) -> Self {
        Self { foresees_change: true, ..self }
    }

    /// Says that its findings hold of a file, whether or not anything deploys it. The engine makes notes of other
    /// rules' findings in a guessed deployment, or in a module that no root uses.
    pub const fn on_text(self) -> Self {
        Self { is_about_text: true, ..self }
    }

    /// Says that another rule may find the same fault. Where that reports the same line, at no lower a level, this
    /// rule's finding is dropped.
    pub const fn yielding_to(self, rule: &'a str) -> Self {
        Self { yields_to: Some(rule), ..self }
    }

    /// Says that it only judges changes.
    pub const fn on_changes(self) -> Self {
        Self { needs_base: true, ..self }
    }
}
