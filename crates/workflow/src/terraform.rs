//! From the words of a Terraform, OpenTofu or Terragrunt command to a [`Run`].

use infralint_scan::{Location, Range, RepoPath};

use crate::disk::{self, WORKSPACE};
use crate::runner::Runner;
use crate::shell::{Fact, State};
use crate::text::{UNKNOWN, Word, is_known};
use crate::{Assignment, BackendConfig, Run, Setting, Tool, trace, unmodelled};

const SUBCOMMANDS: [&str; 22] = [
    "apply",
    "console",
    "destroy",
    "fmt",
    "force-unlock",
    "get",
    "graph",
    "import",
    "init",
    "login",
    "output",
    "plan",
    "providers",
    "refresh",
    "show",
    "state",
    "taint",
    "test",
    "untaint",
    "validate",
    "version",
    "workspace",
];

/// The options whose value may be the next word. Terragrunt's are named without its older `terragrunt-` prefix.
const VALUE_OPTIONS: [&str; 26] = [
    "backend-config",
    "backup",
    "config",
    "download-dir",
    "exclude",
    "exclude-dir",
    "feature",
    "filter",
    "from-module",
    "iam-assume-role",
    "iam-role",
    "include-dir",
    "lock-timeout",
    "log-level",
    "out",
    "parallelism",
    "queue-exclude-dir",
    "queue-include-dir",
    "replace",
    "source",
    "target",
    "tf-path",
    "tfpath",
    "var",
    "var-file",
    "working-dir",
];

/// Reading a command costs more than its length.
const RUN_WORK: usize = 256;

impl Tool {
    /// The tool that a program is.
    pub(crate) fn named(program: &str) -> Option<Self> {
        match program.rsplit('/').next()?.trim_end_matches(".exe") {
            "terraform" | "terraform-bin" | "gitlab-terraform" => Some(Self::Terraform),
            "tofu" | "gitlab-tofu" => Some(Self::OpenTofu),
            "terragrunt" => Some(Self::Terragrunt),
            _ => None,
        }
    }

    /// A tool whose name occurs in `text`.
    pub(crate) fn mentioned(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let tools = [("terragrunt", Self::Terragrunt), ("tofu", Self::OpenTofu), ("terraform", Self::Terraform)];
        tools.into_iter().find(|(name, _)| text.contains(name)).map(|(_, tool)| tool)
    }
}

/// Whether the word after a tool's name shows that the tool is being run, not merely named.
pub(crate) fn starts_command(word: &str) -> bool {
    SUBCOMMANDS.contains(&word) || matches!(word, "run" | "run-all") || word.starts_with("-chdir=")
}

/// A command's words, sorted into options and the rest.
#[derive(Default)]
struct CommandLine<'a> {
    subcommand: String,
    /// Every word after the subcommand.
    arguments: &'a [Word],
    operands: Vec<&'a Word>,
    options: Vec<(&'a str, Word)>,
    is_recursive: bool,
    /// An unknown word before the subcommand, which may be `-chdir`.
    unknown_option: Option<&'a Word>,
}

impl<'a> CommandLine<'a> {
    fn new(tool: Tool, words: &'a [Word]) -> Self {
        let mut line = Self::default();
        let mut rest = words;
        let mut awaits_name = true;
        while let [word, tail @ ..] = rest {
            rest = tail;
            match word.text.as_str() {
                text if text.starts_with('-') => line.add_option(word, &mut rest),
                _ if !awaits_name => line.operands.push(word),
                text @ ("run" | "run-all" | "stack") if tool == Tool::Terragrunt => line.is_recursive |= text != "run",
                text if !is_known(text) && rest.first().is_some_and(|next| starts_command(&next.text)) => {
                    line.unknown_option = Some(word);
                }
                text => {
                    let name = text.strip_suffix("-all").inspect(|_| line.is_recursive = true).unwrap_or(text);
                    line.subcommand = [&line.subcommand, " ", name].concat().trim_start().to_owned();
                    line.arguments = rest;
                    awaits_name = matches!(line.subcommand.as_str(), "state" | "workspace");
                }
            }
        }
        if line.subcommand.is_empty() && line.unknown_option.is_none() {
            line.subcommand =
                if line.values("version").chain(line.values("v")).next().is_some() { "version" } else { "help" }
                    .to_owned();
        }
        line
    }

    fn add_option(&mut self, word: &'a Word, rest: &mut &'a [Word]) {
        let option = word.text.trim_start_matches('-').trim_start_matches("terragrunt-");
        self.is_recursive |= matches!(option, "all" | "a" | "recursive" | "graph");
        let named = match (option.split_once('='), *rest) {
            (Some((name, value)), _) => (name, word.with(value)),
            (None, [value, tail @ ..]) if VALUE_OPTIONS.contains(&option) => {
                *rest = tail;
                (option, value.clone())
            }
            (None, _) => (option, word.with("")),
        };
        self.options.push(named);
    }

    fn values(&self, name: &str) -> impl DoubleEndedIterator<Item = &Word> {
        self.options.iter().filter(move |(option, _)| *option == name).map(|(_, value)| value)
    }

    /// Each `-var` whose name is known, given how many var-files come before these words.
    fn variables(&self, mut var_files_before: usize) -> Vec<Assignment> {
        let mut variables = Vec::new();
        for (option, word) in &self.options {
            match (*option, word.text.split_once('=')) {
                ("var-file", _) => var_files_before += 1,
                ("var", Some((name, value))) if is_known(name) => {
                    variables.push(assignment(name.trim(), &word.with(value), var_files_before));
                }
                _ => {}
            }
        }
        variables
    }

    /// The values of an option, and an unknown one for each word that could be that option.
    fn possible_values(&self, name: &str) -> Vec<Word> {
        let unknown = self.operands.iter().copied().filter(|word| word.text.starts_with(UNKNOWN));
        self.values(name).chain(unknown).cloned().collect()
    }
}

impl Runner<'_> {
    /// Records the command that `words` spell, the first being the program, and notes what it leaves in its folder.
    pub(crate) fn terraform(&mut self, tool: Tool, words: &[Word], state: &mut State) {
        let [program, arguments @ ..] = words else { return };
        let line = CommandLine::new(tool, arguments);
        let extra = arguments_from_variables(&line.subcommand, state);
        let extra = CommandLine::new(tool, &extra);
        let folder = folder_of(tool, program, &line, state);
        let values = |name| [extra.possible_values(name), line.possible_values(name)].concat();
        let here = || folder.text.clone();

        let has_saved_plan = line.subcommand == "apply" && line.operands.iter().any(|it| !it.text.starts_with(UNKNOWN));
        let var_files = match line.subcommand.as_str() {
            _ if has_saved_plan => {
                state.fact(&Fact::Plan(here())).map_or_else(|| vec![program.with(UNKNOWN)], <[Word]>::to_vec)
            }
            "plan" | "apply" | "destroy" | "refresh" | "console" | "test" => values("var-file"),
            _ => line.values("var-file").cloned().collect(),
        };
        match (line.subcommand.as_str(), line.operands.first()) {
            ("init", _) => state.learn(Fact::Backend(here()), values("backend-config")),
            ("plan", _) => state.learn(Fact::Plan(here()), var_files.clone()),
            ("workspace select" | "workspace new", Some(name)) => {
                state.learn(Fact::Workspace(here()), vec![(*name).clone()])
            }
            _ => {}
        }
        let backend_configs = state.fact(&Fact::Backend(here())).unwrap_or_default();
        let selected = || state.fact(&Fact::Workspace(here()))?.first();
        let workspace = state.nonempty_variable("TF_WORKSPACE").or_else(selected);
        let parts = unmodelled::Words {
            subcommand: &line.subcommand,
            options: extra.options.iter().chain(&line.options).collect(),
            operands: extra.operands.iter().chain(line.operands.iter().filter(|_| !has_saved_plan)).copied().collect(),
            files_and_state: var_files
                .iter()
                .filter(|_| !has_saved_plan)
                .chain(backend_configs)
                .chain(workspace)
                .collect(),
        };
        let is_readable = |name: &str| tool == Tool::Terragrunt || name.starts_with("TF_VAR_");
        let environment = state.variables().filter(|(name, _)| is_readable(name));
        let run = Run {
            tool,
            subcommand: if is_known(&line.subcommand) { line.subcommand.clone() } else { String::new() },
            arguments: line.arguments.iter().map(Word::setting).collect(),
            location: span(words),
            folder: self.disk.certain(&folder.text),
            under: self.disk.under(&folder.text),
            folder_location: if folder.text == WORKSPACE { span(words) } else { folder.location.clone() },
            is_recursive: line.is_recursive,
            var_files: var_files.iter().map(|file| self.file_setting(&folder, file)).collect(),
            backend_configs: backend_configs.iter().map(|config| self.backend_setting(&folder, config)).collect(),
            variables: [extra.variables(0), line.variables(extra.possible_values("var-file").len())].concat(),
            environment: environment.map(|(name, value)| assignment(name, value, 0)).collect(),
            has_saved_plan,
            unmodelled: unmodelled::of_command(tool, &parts, state, &span(words)),
            workspace: workspace.map(Word::setting),
            job: self.job.clone(),
        };
        self.spend(RUN_WORK * (1 + run.var_files.len() + run.backend_configs.len()) + state.weight());
        self.found.runs.push(run);
        if tool == Tool::Terragrunt && line.subcommand == "scaffold" || line.values("from-module").next().is_some() {
            self.disk.may_fill(&folder.text);
        }
    }

    fn file_setting(&self, folder: &Word, file: &Word) -> Setting<RepoPath> {
        Setting { value: self.disk.in_project(&disk::join(&folder.text, &file.text)), location: file.location.clone() }
    }

    fn backend_setting(&self, folder: &Word, config: &Word) -> Setting<BackendConfig> {
        let value = match config.text.split_once('=') {
            Some((key, value)) => is_known(key).then(|| BackendConfig::Pair {
                key: key.trim().to_owned(),
                value: is_known(value).then(|| value.to_owned()),
            }),
            None => self.file_setting(folder, config).value.map(BackendConfig::File),
        };
        Setting { value, location: config.location.clone() }
    }
}

fn folder_of(tool: Tool, program: &Word, line: &CommandLine<'_>, state: &State) -> Word {
    let variable = |names: &[&str]| names.iter().find_map(|name| state.nonempty_variable(name));
    if program.text.starts_with("gitlab-")
        && let Some(root) = variable(&["GITLAB_TOFU_ROOT_DIR", "TF_ROOT"])
    {
        return root.with(disk::join(WORKSPACE, &root.text));
    }
    let given = match tool {
        Tool::Terragrunt => {
            line.values("working-dir").next_back().or_else(|| variable(&["TG_WORKING_DIR", "TERRAGRUNT_WORKING_DIR"]))
        }
        Tool::Terraform | Tool::OpenTofu => line.values("chdir").next_back(),
    };
    match (given, line.unknown_option) {
        (Some(given), _) => given.with(disk::join(&state.folder.text, &given.text)),
        (None, Some(option)) => option.with(UNKNOWN),
        (None, None) => state.folder.clone(),
    }
}

fn assignment(name: &str, word: &Word, var_files_before: usize) -> Assignment {
    let mut value = word.setting();
    // The runner's own paths are only stand-ins.
    value.value.take_if(|text| text.contains("/runner/"));
    Assignment { name: name.to_owned(), value, digest: trace::digest(&word.text), var_files_before }
}

/// The subcommand, followed by what `TF_CLI_ARGS` and its like add to it.
fn arguments_from_variables(subcommand: &str, state: &State) -> Vec<Word> {
    let names = ["TF_CLI_ARGS".to_owned(), format!("TF_CLI_ARGS_{subcommand}")];
    let variables: Vec<&Word> = names.iter().filter_map(|name| state.nonempty_variable(name)).collect();
    let words = variables.iter().flat_map(|variable| {
        let words = shlex::split(&variable.text).unwrap_or_else(|| vec![UNKNOWN.to_owned()]);
        words.into_iter().map(|word| variable.with(word))
    });
    variables.first().map(|first| first.with("plan")).into_iter().chain(words).collect()
}

/// From the first word to the last that was written after it in the same file.
fn span(words: &[Word]) -> Location {
    let first = &words[0].location;
    let ends = words.iter().filter(|word| word.location.path() == first.path()).map(|word| word.location.range.end);
    first.file.at(Range { start: first.range.start, end: ends.max().unwrap_or(first.range.end) })
}
