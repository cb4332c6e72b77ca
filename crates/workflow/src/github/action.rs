//! What well-known published actions do.

use super::expression::{Contexts, THIS_REPOSITORY};
use super::step::Defaults;
use crate::Tool;
use crate::disk::{self, WORKSPACE};
use crate::runner::Runner;
use crate::shell::{Fact, State, name_length};
use crate::text::{Text, UNKNOWN, Word, is_known};
use crate::trace::unknown_from;
use crate::yaml::Node;

/// Words in an action's name which show that it installs, checks or reports, and applies nothing.
const PASSIVE_WORDS: [&str; 14] = [
    "analysis", "cache", "check", "comment", "commit", "docs", "fmt", "install", "lint", "max", "plan", "setup",
    "validate", "version",
];

/// The actions that log in to a cloud: an input of each, and the variable that it stands for in later steps.
const LOGINS: [(&str, &str, &str); 5] = [
    ("aws-actions/configure-aws-credentials", "aws-access-key-id", "AWS_ACCESS_KEY_ID"),
    ("aws-actions/configure-aws-credentials", "aws-region", "AWS_REGION"),
    ("aws-actions/configure-aws-credentials", "role-to-assume", "AWS_ROLE_ARN"),
    ("azure/login", "subscription-id", "ARM_SUBSCRIPTION_ID"),
    ("google-github-actions/auth", "project_id", "GOOGLE_CLOUD_PROJECT"),
];

/// The inputs that a step gives its action.
struct Inputs<'a> {
    uses: Word,
    with: &'a Node,
    contexts: &'a Contexts,
    state: State,
}

impl Inputs<'_> {
    fn get(&self, name: &str) -> Option<Word> {
        let value = self.contexts.interpolate(self.with.get(name).text()?, &self.state).word();
        Some(value.with(value.text.trim())).filter(|value| !value.text.is_empty())
    }

    /// The items of an input that has one on each line, or commas between them.
    fn list(&self, name: &str) -> Vec<Word> {
        let Some(value) = self.get(name) else { return Vec::new() };
        value
            .text
            .split([',', '\n'])
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(|item| value.with(item))
            .collect()
    }

    /// The words of an input that holds part of a command line.
    fn words(&self, name: &str) -> Vec<Word> {
        let Some(value) = self.get(name) else { return Vec::new() };
        shlex::split(&value.text)
            .unwrap_or_else(|| vec![UNKNOWN.to_owned()])
            .into_iter()
            .map(|it| value.with(it))
            .collect()
    }

    /// The folder that an input names. Without it, the workspace.
    fn folder(&self, name: &str) -> Word {
        let folder = self.get(name).unwrap_or_else(|| self.uses.with("."));
        folder.with(disk::join(WORKSPACE, &folder.text))
    }

    /// One `-option=PATH` for each item of an input whose paths start at `base`.
    fn path_options(&self, name: &str, option: &str, base: &str) -> Vec<Word> {
        self.list(name).iter().map(|path| path.with(format!("-{option}={}", disk::join(base, &path.text)))).collect()
    }

    /// One `-var` for each name that an input in the syntax of a var-file sets. The values are not read.
    fn variables(&self, name: &str) -> Vec<Word> {
        let Some(file) = self.get(name) else { return Vec::new() };
        let names = file.text.lines().filter_map(|line| Some(line.split_once('=')?.0.trim_end()));
        let names = names.filter(|name| !name.is_empty() && name_length(name) == name.len());
        names.map(|name| file.with(format!("-var={name}={}", unknown_from(&file.text)))).collect()
    }

    fn options(&self, name: &str, option: &str) -> Vec<Word> {
        self.list(name).iter().map(|value| value.with(format!("-{option}={}", value.text))).collect()
    }
}

/// The Terraform commands that an action amounts to.
struct Commands {
    tool: Tool,
    folder: Word,
    workspace: Option<Word>,
    init: Vec<Word>,
    /// The subcommand and its arguments.
    main: Vec<Word>,
}

impl Runner<'_> {
    pub(super) fn published_action(
        &mut self,
        uses: &Text,
        with: &Node,
        defaults: &Defaults<'_>,
        contexts: &Contexts,
        state: &mut State,
    ) {
        let name = uses.as_str().split('@').next().unwrap_or_default().to_lowercase();
        let inputs = Inputs { uses: uses.word(), with, contexts, state: state.clone() };
        if name == "actions/checkout" {
            return self.check_out(&inputs, defaults.is_foreign);
        }
        for (_, input, variable) in LOGINS.iter().filter(|(action, ..)| *action == name) {
            if let Some(value) = inputs.get(input) {
                state.learn(Fact::Variable((*variable).to_owned()), vec![value]);
            }
        }
        if name.contains("download-artifact") {
            return self.download(&inputs);
        }
        if let Some(commands) = commands(&name, &inputs) {
            return self.run_commands(commands, &inputs.uses, state);
        }
        let is_passive =
            name.split(['/', '-', '_']).any(|word| PASSIVE_WORDS.contains(&word)) && !name.contains("apply");
        if let Some(tool) = Tool::mentioned(&name).filter(|_| !is_passive) {
            self.record_unknown_call(tool, uses, with);
        }
        for key in ["destination", "output", "output-dir", "target"] {
            self.disk.may_create(&inputs.folder(key).text);
        }
    }

    fn check_out(&mut self, inputs: &Inputs<'_>, is_foreign: bool) {
        let is_ours = !is_foreign && inputs.get("repository").is_none_or(|name| name.text == THIS_REPOSITORY);
        // A branch or tag that is named outright may have other folders than this one.
        let is_pinned = |name: Word| is_known(&name.text) && !matches!(name.text.as_str(), "main" | "master");
        self.disk.is_doubtful |= is_ours && inputs.get("ref").is_some_and(is_pinned);
        let folder = inputs.folder("path").text;
        if !is_ours {
            self.place(&folder);
        }
        self.disk.check_out(folder, is_ours);
    }

    /// A saved plan is downloaded into a root that must already be there. Any other artifact may bring one.
    fn download(&mut self, inputs: &Inputs<'_>) {
        if inputs.get("name").is_none_or(|name| !name.text.to_lowercase().contains("plan")) {
            let folder = inputs.folder("path").text;
            self.disk.may_create_with_parents(&folder);
            self.disk.may_fill(&folder);
        }
    }

    fn run_commands(&mut self, commands: Commands, uses: &Word, state: &mut State) {
        let Commands { tool, folder, workspace, init, main } = commands;
        if let Some(workspace) = workspace {
            state.learn(Fact::Workspace(folder.text.clone()), vec![workspace]);
        }
        state.folder = folder;
        let init = (!init.is_empty()).then(|| [vec![uses.with("init")], init].concat());
        for arguments in init.into_iter().chain([main]).filter(|arguments| !arguments.is_empty()) {
            let recorded = self.found.runs.len();
            self.terraform(tool, &[vec![uses.clone()], arguments].concat(), state);
            self.found.runs[recorded..].iter_mut().for_each(|run| run.location = uses.location.clone());
        }
    }
}

fn commands(name: &str, inputs: &Inputs<'_>) -> Option<Commands> {
    let plain =
        |tool, folder, main| Commands { tool, folder: inputs.folder(folder), workspace: None, init: Vec::new(), main };
    let subcommand = |name: &str| vec![inputs.uses.with(name)];
    Some(match name.split_once('/')? {
        ("dflook", action) => {
            let (tool, action) = action.split_once('-')?;
            let action = match action {
                "apply" | "destroy" | "plan" | "refresh" | "validate" | "output" | "test" | "fmt" => action,
                "check" => "plan",
                "destroy-workspace" => "destroy",
                _ => return None,
            };
            let backend_files = inputs.path_options("backend_config_file", "backend-config", WORKSPACE);
            let var_files = inputs.path_options("var_file", "var-file", WORKSPACE);
            let others = ["target", "replace", "exclude"].map(|name| inputs.options(name, name)).concat();
            let main = [subcommand(action), var_files, others, inputs.variables("variables")].concat();
            Commands {
                workspace: inputs.get("workspace"),
                init: [backend_files, inputs.options("backend_config", "backend-config")].concat(),
                ..plain(Tool::named(tool)?, "path", main)
            }
        }
        ("op5dev" | "devsectop", "tf-via-pr") => Commands {
            workspace: inputs.get("arg-workspace"),
            init: inputs.options("arg-backend-config", "backend-config"),
            ..plain(
                inputs.get("tool").and_then(|tool| Tool::named(&tool.text)).unwrap_or(Tool::Terraform),
                if inputs.with.has("arg-chdir") { "arg-chdir" } else { "working-directory" },
                [
                    inputs.words("command"),
                    inputs.options("arg-var-file", "var-file"),
                    inputs.options("arg-var", "var"),
                    inputs.options("arg-target", "target"),
                ]
                .concat(),
            )
        },
        ("gruntwork-io", "terragrunt-action") => plain(Tool::Terragrunt, "tg_dir", inputs.words("tg_command")),
        ("hashicorp", "terraform-github-actions") => {
            let main = [inputs.words("tf_actions_subcommand"), inputs.words("args")].concat();
            plain(Tool::Terraform, "tf_actions_working_dir", main)
        }
        _ => return None,
    })
}
