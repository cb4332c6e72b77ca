//! Calling each rule's scopes, in parallel and with panics contained.

use std::sync::Arc;

use infralint_eval::{Crash, Evaluation, Project, contain};
use rayon::prelude::*;

use super::{Active, Linter};
use crate::{Analysis, Change, Config, Context, Finding, Rule};

#[derive(Clone, Default)]
pub(super) struct Outcome {
    pub(super) findings: Vec<Finding>,
    pub(super) crashes: Vec<Crash>,
}

impl Outcome {
    pub(super) fn and(mut self, mut other: Self) -> Self {
        self.findings.append(&mut other.findings);
        self.crashes.append(&mut other.crashes);
        self
    }
}

/// What the deployment scope gave for an evaluation, and under which configuration.
struct Kept(Arc<Config>, Outcome);

impl Linter {
    /// Runs the rules that judge one revision. Those that are not `wanted`, by name, may be left out.
    pub(super) fn run(&self, project: &Project, wanted: &(dyn Fn(&str) -> bool + Sync)) -> Outcome {
        let rules: Vec<&Active> = self.rules.iter().filter(|active| wanted(&active.name)).collect();
        let folders: Vec<_> = project.layout().folders.values().filter(|folder| !folder.is_example).collect();
        let evaluations: Vec<_> = project.deployed().collect();
        let modules = folders
            .into_par_iter()
            .map(|folder| self.call_each(rules.iter().copied(), |rule, context| rule.check_module(folder, context)));
        let deployments = evaluations.into_par_iter().map(|evaluation| self.deployment(evaluation));
        let whole = rules.par_iter().with_max_len(1);
        let whole = whole.map(|active| self.call(active, |rule, context| rule.check_repository(project, context)));
        modules.chain(deployments).chain(whole).reduce(Outcome::default, Outcome::and)
    }

    pub(super) fn run_on_change(&self, analysis: &Analysis) -> Outcome {
        let Some(base) = &analysis.base else { return Outcome::default() };
        let change = Change { base, head: &analysis.head, prediction: &analysis.prediction };
        let rules = self.rules.par_iter().with_max_len(1);
        let outcomes = rules.map(|active| self.call(active, |rule, context| rule.check_change(&change, context)));
        let mut outcome = outcomes.reduce(Outcome::default, Outcome::and);
        outcome.findings.iter_mut().for_each(|finding| finding.is_about_change = true);
        outcome
    }

    /// Does the work that needs no other deployment, whose results the evaluation keeps. A panic is reported when the
    /// same work is asked for again.
    pub(super) fn prepare(&self, evaluation: &Evaluation) {
        if !evaluation.deployment.is_example {
            self.deployment(evaluation);
            self.call_each(&self.rules, |rule, _| rule.prepare(evaluation));
        }
    }

    fn deployment(&self, evaluation: &Evaluation) -> Outcome {
        let check = |evaluation: &Evaluation| {
            let Outcome { findings, crashes } =
                self.call_each(&self.rules, |rule, context| rule.check_deployment(evaluation, context));
            Outcome { findings: findings.into_iter().map(|finding| finding.environment(evaluation)).collect(), crashes }
        };
        let kept = evaluation.summary(|evaluation| Kept(Arc::clone(&self.config), check(evaluation)));
        if Arc::ptr_eq(&kept.0, &self.config) { kept.1.clone() } else { check(evaluation) }
    }

    fn call_each<'a>(
        &self,
        rules: impl IntoIterator<Item = &'a Active>,
        check: impl Fn(&dyn Rule, &mut Context<'_>),
    ) -> Outcome {
        rules.into_iter().map(|active| self.call(active, &check)).fold(Outcome::default(), Outcome::and)
    }

    fn call(&self, active: &Active, check: impl Fn(&dyn Rule, &mut Context<'_>)) -> Outcome {
        let mut context = Context { config: &self.config, findings: Vec::new() };
        let result =
            contain(|| format!("running the rule {}", active.name), || check(&*active.registered.rule, &mut context));
        context.findings.iter_mut().for_each(|finding| finding.rule = Arc::clone(&active.name));
        Outcome { findings: context.findings, crashes: result.err().into_iter().collect() }
    }
}
