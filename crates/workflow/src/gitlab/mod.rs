//! GitLab CI: a pipeline's jobs, and the pipelines that those trigger.

mod config;
mod dotenv;
mod variables;

use infralint_scan::RepoPath;
use serde_json::{Map, Value};

use crate::Job;
use crate::disk::{self, WORKSPACE};
use crate::github::product;
use crate::runner::Runner;
use crate::shell::State;
use crate::text::{Text, UNKNOWN, Word};
use crate::yaml::Node;
use config::{Config, Templates};
use dotenv::Report;
use variables::Variables;

/// GitLab's own limit on `parallel:matrix`.
const MAX_ENTRIES: usize = 200;

/// The top-level keys that are not jobs.
const KEYWORDS: [&str; 10] = [
    "after_script",
    "before_script",
    "cache",
    "default",
    "image",
    "include",
    "services",
    "stages",
    "variables",
    "workflow",
];

pub(crate) fn read(runner: &mut Runner<'_>, path: &RepoPath) {
    let mut config = Config::default();
    runner.include_file(path, &Node::Null, &mut config);
    runner.pipeline(&config, &Variables::default());
}

struct Pipeline<'a> {
    config: &'a Config,
    templates: Templates<'a>,
    variables: Variables,
    /// Those of the job that triggered it, which outrank its own.
    upstream: &'a Variables,
    /// The paths that its jobs hand on to each other.
    artifacts: Vec<Word>,
    reports: Vec<Report>,
}

/// A job with all that it extends.
struct Definition<'a> {
    name: &'a Text,
    job: Node,
    /// Whether part of it lies in a file that cannot be read.
    is_partial: bool,
}

impl Runner<'_> {
    fn pipeline(&mut self, config: &Config, upstream: &Variables) {
        let templates: Templates<'_> = config.root.entries().map(|(name, value)| (name.as_str(), value)).collect();
        let mut variables = Variables::default();
        variables.add(config.root.get("variables"));
        variables.add_from_rules(&self.flattened(config.root.get("workflow").get("rules"), &templates, &mut false));
        let mut definitions = Vec::new();
        for (name, job) in config.root.entries() {
            if !name.as_str().starts_with('.') && !KEYWORDS.contains(&name.as_str()) {
                let mut is_partial = false;
                let job = self.extended(job, &templates, &mut is_partial);
                definitions.push(Definition { name, job, is_partial });
            }
        }
        let artifacts = definitions.iter().flat_map(|definition| definition.job.get("artifacts").get("paths").items());
        let artifacts = artifacts.filter_map(Node::text).map(Text::word).collect();
        let reports = definitions.iter().filter_map(|Definition { name, job, .. }| {
            let scripts = ["before_script", "script", "after_script"].into_iter();
            Report::of(name.as_str(), job, || {
                scripts.flat_map(|key| self.flattened(job.get(key), &templates, &mut false)).collect()
            })
        });
        let reports = reports.collect();
        let pipeline = Pipeline { config, templates, variables, upstream, artifacts, reports };
        for definition in &definitions {
            let entries = matrix(definition.job.get("parallel").get("matrix")).unwrap_or_else(|| {
                self.exceed(definition.name.location(), format!("this matrix is past the limit of {MAX_ENTRIES} jobs"));
                Vec::new()
            });
            let weight = definition.job.weight() / 8;
            for entry in entries {
                if self.spend(weight) {
                    self.pipeline_job(&pipeline, definition, &entry);
                }
            }
        }
    }

    fn pipeline_job(&mut self, pipeline: &Pipeline<'_>, definition: &Definition<'_>, entry: &Map<String, Value>) {
        let Definition { name, job, .. } = definition;
        let rules = self.flattened(job.get("rules"), &pipeline.templates, &mut false);
        let is_never = |node: &Node| node.get("when").as_str() == Some("never");
        if is_never(job) || !rules.is_empty() && rules.iter().all(is_never) {
            return;
        }
        let mut variables = job_variables(pipeline, definition, &rules, entry);
        let reports: Vec<_> = pipeline.reports.iter().filter(|report| report.reaches(name.as_str(), job)).collect();
        for report in reports.iter().filter(|report| self.spend(1 + report.weight())) {
            report.apply_to(&mut variables);
        }
        let environment = job.get("environment").text_or("name").map(|text| variables.expand(&text.word()));
        environment.iter().for_each(|environment| variables.set("CI_ENVIRONMENT_NAME", environment.clone()));
        let environment = environment.as_ref().map(Word::setting);
        self.start(Job { name: name.as_str().to_owned(), title: None, location: name.location().clone(), environment });
        if job.get("trigger").has("include") {
            let mut child = Config::default();
            self.include(job.get("trigger").get("include"), &mut child);
            self.call(name.location(), |runner| runner.pipeline(&child, &variables));
            return;
        }
        // Rules may leave out some entries of the matrix, or the whole job when its files are missing.
        let is_selective = |rule: &Node| {
            let condition = rule.get("if").as_str().unwrap_or_default();
            rule.has("exists") || entry.keys().any(|name| condition.contains(&format!("${name}")))
        };
        self.disk.is_doubtful = rules.iter().any(is_selective) || reports.iter().any(|report| report.is_opaque);
        for path in &pipeline.artifacts {
            self.spend(path.text.len());
            self.disk.may_create(&disk::join(WORKSPACE, &variables.expand(path).text));
        }
        let mut state = State::new(name.location());
        if self.spend(variables.export(&mut state)) {
            self.scripts(pipeline, definition, state);
        }
    }

    fn scripts(&mut self, pipeline: &Pipeline<'_>, definition: &Definition<'_>, mut state: State) {
        let mut is_partial = definition.is_partial;
        let [before, main, after] = ["before_script", "script", "after_script"].map(|key| {
            let (job, root) = (&definition.job, &pipeline.config.root);
            let default = if inherits(job, "default", key) {
                root.get("default").get(key).or(root.get(key))
            } else {
                &Node::Null
            };
            let script = if job.has(key) { job.get(key) } else { default };
            self.flattened(script, &pipeline.templates, &mut is_partial)
        });
        // What cannot be read may hold a `cd`.
        if is_partial {
            state.folder.text = UNKNOWN.to_owned();
        }
        self.disk.is_doubtful |= pipeline.config.is_partial && before.is_empty();
        for lines in [[before, main].concat(), after] {
            let mut lines = lines.iter().filter_map(Node::text);
            let end = self.in_process(|runner| lines.try_fold(state.clone(), |state, line| runner.source(line, state)));
            end.into_iter().for_each(|end| state.absorb(end));
        }
    }
}

fn job_variables(
    pipeline: &Pipeline<'_>,
    definition: &Definition<'_>,
    rules: &[Node],
    entry: &Map<String, Value>,
) -> Variables {
    let Definition { name, job, .. } = definition;
    let mut variables = pipeline.variables.clone();
    variables.retain(|variable| inherits(job, "variables", variable));
    variables.add(job.get("variables"));
    variables.add_from_rules(rules);
    for (variable, value) in entry {
        variables.set(variable, name.word().with(value.as_str().unwrap_or(UNKNOWN)));
    }
    variables.extend(pipeline.upstream);
    variables.set("CI_JOB_NAME", if job.has("parallel") { name.word().with(UNKNOWN) } else { name.word() });
    variables
}

/// Whether a job takes this one of the pipeline's `default` keys or `variables`.
fn inherits(job: &Node, kind: &str, name: &str) -> bool {
    match job.get("inherit").get(kind) {
        Node::Sequence(names) => names.iter().any(|listed| listed.as_str() == Some(name)),
        choice => choice.as_str() != Some("false"),
    }
}

/// `None` if there are too many entries. A job without a matrix has one.
fn matrix(groups: &Node) -> Option<Vec<Map<String, Value>>> {
    let mut entries = if groups.is_null() { vec![Map::new()] } else { Vec::new() };
    for group in groups.items() {
        let values = |node: &Node| node.items().iter().map(|value| value.as_str().unwrap_or(UNKNOWN)).collect();
        let axes: Map<_, _> = group.entries().map(|(name, node)| (name.as_str().to_owned(), values(node))).collect();
        entries.extend(product(&axes.iter().collect::<Vec<_>>(), MAX_ENTRIES.checked_sub(entries.len())?)?);
    }
    Some(entries)
}
