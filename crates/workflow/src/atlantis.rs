//! Atlantis: the projects of `atlantis.yaml`, each planned and applied by its workflow.

use infralint_scan::{Entry, RepoPath};

use crate::disk::{self, WORKSPACE};
use crate::runner::Runner;
use crate::shell::{Fact, State};
use crate::text::{Text, UNKNOWN, Word};
use crate::trace::unknown_from;
use crate::yaml::Node;
use crate::{Job, Tool};

/// Each stage, with the steps that it has by default.
const STAGES: [(&str, &[&str]); 2] = [("plan", &["init", "plan"]), ("apply", &["apply"])];

pub(crate) fn read(runner: &mut Runner<'_>, path: &RepoPath) {
    let Some(config) = runner.document(path) else { return };
    let projects = config.get("projects").items();
    if (projects.is_empty() || config.get("autodiscover").get("mode").as_str() == Some("enabled"))
        && let Some((first_key, _)) = config.entries().next()
    {
        runner.record_unknown(Tool::Terraform, first_key.location());
    }
    for project in projects {
        if let Some(folder) = project.get("dir").text() {
            runner.atlantis_project(project, folder, config.get("workflows"));
        }
    }
}

impl Runner<'_> {
    fn atlantis_project(&mut self, project: &Node, folder: &Text, workflows: &Node) {
        let name = project.get("name").text().unwrap_or(folder);
        self.start(Job {
            name: name.as_str().to_owned(),
            title: None,
            location: name.location().clone(),
            environment: None,
        });
        let mut state = start_state(project, &folder.word());
        let workflow = project.get("workflow").as_str().map_or(&Node::Null, |name| workflows.get(name));
        // The server may define the workflow, with any arguments.
        let hidden = project
            .get("workflow")
            .text()
            .filter(|_| workflow.is_null())
            .map(|name| name.word().with(unknown_from(name.as_str())));
        let tool = if project.get("terraform_distribution").as_str() == Some("opentofu") {
            Tool::OpenTofu
        } else {
            Tool::Terraform
        };
        for (stage, default_steps) in STAGES {
            if !workflow.get(stage).has("steps") {
                for step in default_steps {
                    self.built_in_step(tool, &folder.word().with(*step), hidden.as_slice(), &mut state);
                }
            }
            for step in workflow.get(stage).get("steps").items() {
                self.atlantis_step(tool, step, &mut state);
            }
        }
    }

    fn atlantis_step(&mut self, tool: Tool, step: &Node, state: &mut State) {
        let keyed = step.entries().next().map(|(name, settings)| (&**name, settings));
        let Some((name, settings)) = keyed.or_else(|| Some((step.text()?, &Node::Null))) else { return };
        match name.as_str() {
            _ if !self.spend(step.weight()) => {}
            "init" | "plan" | "apply" => {
                // Atlantis joins the arguments into a line for the shell.
                let texts = settings.get("extra_args").items().iter().filter_map(Node::text);
                let arguments: Vec<Word> = texts.flat_map(|text| self.shell_words(text, state)).collect();
                self.built_in_step(tool, &name.word(), &arguments, state);
            }
            "run" => {
                let end = settings.text_or("command").and_then(|script| self.run_script(script, state.clone()));
                end.into_iter().for_each(|end| state.absorb(end));
            }
            "env" => {
                let computed = || name.word().with(unknown_from(settings.get("command").as_str()));
                let value = settings.get("value").text().map_or_else(computed, Text::word);
                state.set(settings.get("name").as_str().unwrap_or_default(), value);
            }
            _ => {}
        }
    }

    fn built_in_step(&mut self, tool: Tool, step: &Word, extra: &[Word], state: &mut State) {
        let mut words = [&[step.clone(), step.clone()], extra].concat();
        let workspace = state.variable("WORKSPACE").map_or(UNKNOWN, |name| &name.text);
        let workspace_file = format!("env/{workspace}.tfvars");
        if step.text == "plan" && self.disk.entry(&state.absolute(&workspace_file)) == Entry::File {
            words.push(step.with(format!("-var-file={workspace_file}")));
        }
        if step.text == "apply" {
            words.extend(state.variable("PLANFILE").map(|file| step.with(&file.text)));
        }
        self.terraform(tool, &words, state);
    }
}

fn start_state(project: &Node, folder: &Word) -> State {
    let mut state = State::new(&folder.location);
    let relative = if folder.text.contains(['*', '?', '[']) { UNKNOWN } else { folder.text.trim_start_matches('/') };
    state.folder.text = disk::join(WORKSPACE, relative);
    let workspace = project.get("workspace").text().map(Text::word);
    state.set("WORKSPACE", workspace.clone().unwrap_or_else(|| folder.with("default")));
    state.set("DIR", state.folder.clone());
    state.set("REPO_REL_DIR", folder.with(relative));
    state.set("PROJECT_NAME", folder.with(project.get("name").as_str().unwrap_or_default()));
    state.set("PLANFILE", folder.with("/atlantis/saved.tfplan"));
    // Custom commands are written as `terraform$ATLANTIS_TERRAFORM_VERSION plan`.
    state.set("ATLANTIS_TERRAFORM_VERSION", folder.with(""));
    if let Some(workspace) = workspace {
        state.learn(Fact::Workspace(state.folder.text.clone()), vec![workspace]);
    }
    state
}
