//! What other programs do that matters here: run Terraform, run a script that does, or create folders.

use std::sync::Arc;

use infralint_scan::SourceFile;

use super::builtin::{assign, joined, set_arguments};
use super::state::State;
use crate::Tool;
use crate::disk::{self, Disk, WORKSPACE};
use crate::runner::Runner;
use crate::script;
use crate::terraform::starts_command;
use crate::text::{Text, UNKNOWN, Word, is_known};

/// Programs that only look at the paths they are given.
const READERS: [&str; 14] = [
    "cat",
    "checkov",
    "chmod",
    "head",
    "infracost",
    "jq",
    "ls",
    "printf",
    "rm",
    "tail",
    "terraform-docs",
    "tflint",
    "tfsec",
    "trivy",
];

/// Programs that run the rest of their words as a command, in the same folder.
const WRAPPERS: [&str; 9] = ["command", "env", "exec", "nice", "nohup", "stdbuf", "sudo", "time", "timeout"];

/// Programs that run the command after their `--` in other folders.
const DISPATCHERS: [&str; 7] = ["atmos", "docker", "kubectl", "lerna", "podman", "ssh", "terramate"];

/// Programs that unpack or generate files under names of their own choosing.
const GENERATORS: [&str; 8] = ["7z", "cdktf", "cookiecutter", "copier", "tar", "terramate", "unzip", "vendir"];

/// Words that show any command to be such a program.
const GENERATING_WORDS: [&str; 4] = ["generate", "render", "scaffold", "synth"];

impl Runner<'_> {
    pub(super) fn program(&mut self, words: &[Word], state: &mut State) {
        let [program, arguments @ ..] = words else { return };
        let name = program.text.rsplit('/').next().unwrap_or_default();
        if let Some(output) = output_of(name, arguments, state, &self.disk) {
            return state.print(&(output + "\n"));
        }
        state.print(UNKNOWN);
        let mut child = state.clone();
        child.output = None;
        match name {
            _ if READERS.contains(&name) => {}
            _ if WRAPPERS.contains(&name) => self.wrapped(program, arguments, &mut child),
            "bash" | "sh" | "zsh" | "dash" => self.shell_program(arguments, &mut child),
            "make" | "gmake" => self.make(program, arguments, &mut child),
            _ if program.text.contains('/') && self.script_file(words, false, &mut child) => {}
            _ => match Tool::named(name) {
                Some(tool) => self.terraform(tool, words, &mut child),
                None => self.other_program(name, words, &mut child),
            },
        }
        state.absorb(child);
    }

    pub(crate) fn read_file(&self, path: &str) -> Option<Arc<SourceFile>> {
        self.project.snapshot.read(&self.disk.in_project(path)?).ok()
    }

    fn wrapped(&mut self, wrapper: &Word, arguments: &[Word], state: &mut State) {
        let is_own = |word: &&Word| {
            word.text.starts_with(|first: char| first == '-' || first.is_ascii_digit()) || word.text.contains('=')
        };
        let (own, command) = arguments.split_at(arguments.iter().take_while(is_own).count());
        // `command -v` only looks the program up.
        if own.iter().all(|word| !word.text.eq_ignore_ascii_case("-v")) {
            own.iter().for_each(|word| assign(word, state));
            self.call(&wrapper.location, |runner| runner.program(command, state));
        }
    }

    fn shell_program(&mut self, arguments: &[Word], state: &mut State) {
        let is_option = |word: &&Word| word.text.starts_with('-') || word.text == "pipefail";
        let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
        let is_inline = options.iter().any(|option| !option.text.starts_with("--") && option.text.contains('c'));
        match words.first() {
            Some(script) if is_inline => {
                self.child_script(&Text::of_word(script), words.get(1..).unwrap_or(words), state)
            }
            Some(_) if !self.script_file(words, true, state) => self.other_program("", words, state),
            _ => {}
        }
    }

    /// Follows the shell script that the first word names. Returns whether the repository has such a script.
    fn script_file(&mut self, words: &[Word], is_shell: bool, state: &mut State) -> bool {
        let file = self.read_file(&state.absolute(&words[0].text));
        let Some(file) = file.filter(|file| is_shell || script::is_shell_script(file)) else { return false };
        self.enter_script(&file, &words[0].location, |runner| runner.child_script(&Text::of_file(&file), words, state));
        true
    }

    /// `words` are the script's own name and its arguments.
    fn child_script(&mut self, script: &Text, words: &[Word], state: &mut State) {
        let name = words.first().cloned().unwrap_or_else(|| script.word().with(UNKNOWN));
        set_arguments(&name, words.get(1..).unwrap_or_default(), state);
        state.set("0", name.clone());
        state.set("BASH_SOURCE", name.clone());
        if let Some(end) = self.call(&name.location, |runner| runner.run_script(script, state.clone())).flatten() {
            state.absorb(end);
        }
    }

    fn other_program(&mut self, name: &str, words: &[Word], state: &mut State) {
        let is_command = |pair: &[Word]| {
            Tool::named(pair[0].text.split(':').next().unwrap_or_default()).filter(|_| starts_command(&pair[1].text))
        };
        if let Some((index, tool)) = words.windows(2).enumerate().find_map(|(at, pair)| Some((at, is_command(pair)?))) {
            if DISPATCHERS.contains(&name) || index == 0 || words[index - 1].text != "--" {
                state.folder = words[0].with(UNKNOWN);
            }
            return self.terraform(tool, &words[index..], state);
        }
        if let Some(tool) = self.hidden_tool(name, words, state) {
            self.record_unknown(tool, &words[0].location);
        }
        self.note_created(name, &words[1..], state);
    }

    /// The tool that a program which cannot be followed may apply with.
    fn hidden_tool(&mut self, name: &str, words: &[Word], state: &State) -> Option<Tool> {
        let applies = words.iter().any(|word| matches!(word.text.as_str(), "apply" | "deploy"));
        if applies
            && (!is_known(name)
                || matches!(name, "atmos" | "cdktf" | "just" | "task" | "terramate" | "terraspace" | "tf"))
        {
            return Some(Tool::Terraform);
        }
        let is_interpreter = name.starts_with("python") || matches!(name, "node" | "pwsh" | "ruby");
        let path = words.get(usize::from(is_interpreter)).filter(|path| is_interpreter || path.text.contains('/'))?;
        let file = self.read_file(&state.absolute(&path.text))?;
        (self.spend(file.text().len() / 16) && file.text().contains("apply")).then(|| Tool::mentioned(file.text()))?
    }

    fn note_created(&mut self, name: &str, arguments: &[Word], state: &State) {
        let operands: Vec<&str> = arguments.iter().filter_map(|word| operand(&word.text)).collect();
        let generates = |text: &str| GENERATING_WORDS.iter().any(|word| text.contains(word));
        match (name, operands.as_slice()) {
            ("mkdir", paths) => {
                for path in paths.iter().map(|path| state.absolute(path)) {
                    self.disk.may_create_with_parents(&path);
                    if !is_known(&path) && path.starts_with(WORKSPACE) {
                        self.disk.may_fill(&path);
                    }
                }
            }
            ("cp" | "mv" | "rsync" | "ln", [sources @ .., target]) => {
                let target = state.absolute(target);
                self.disk.may_create(&target);
                for name in sources.iter().filter_map(|source| source.rsplit('/').next()) {
                    let copy = disk::join(&target, &format!("./{name}"));
                    self.disk.may_fill(&copy);
                    // A name with an extension is a file's, and one file brings no module.
                    if !name.trim_matches('.').contains('.') {
                        self.place(&target);
                        self.place(&copy);
                    }
                }
            }
            ("git", ["clone", words @ ..]) | ("gh", [_, "clone", words @ ..]) => {
                self.disk.may_fill(&state.folder.text);
                // One of the words is the clone's folder, or else the address that the folder is named after.
                for word in words {
                    let name = word.trim_end_matches(".git").rsplit('/').next().unwrap_or_default();
                    self.place(&state.absolute(if word.contains(':') || word.ends_with(".git") { name } else { word }));
                }
            }
            ("git", ["checkout" | "switch" | "worktree" | "pull", ..]) | ("gh", [_, "download", ..]) => {
                self.disk.may_fill(&state.folder.text);
            }
            _ if GENERATORS.contains(&name) && !is_tool_download(&operands) => self.disk.may_fill(&state.folder.text),
            _ if generates(name) || operands.iter().any(|it| generates(it)) => self.disk.may_fill(&state.folder.text),
            _ => operands.iter().for_each(|path| self.disk.may_create(&state.absolute(path))),
        }
    }
}

/// The part of an argument that could be a path.
fn operand(argument: &str) -> Option<&str> {
    if argument.starts_with('-') { Some(argument.split_once('=')?.1) } else { Some(argument) }
}

/// Jobs often unpack the tools they need, and such an archive holds no configuration.
fn is_tool_download(operands: &[&str]) -> bool {
    operands.iter().any(|operand| operand.to_ascii_lowercase().contains("linux"))
}

/// What the programs that scripts use to work out paths would print.
fn output_of(name: &str, arguments: &[Word], state: &State, disk: &Disk<'_>) -> Option<String> {
    let operands: Vec<&str> = arguments.iter().map(|it| it.text.as_str()).filter(|it| !it.starts_with('-')).collect();
    Some(match (name, operands.as_slice()) {
        ("echo", _) => {
            let options = arguments.iter().take_while(|word| matches!(word.text.as_str(), "-e" | "-n")).count();
            joined(&arguments[options..], " ")
        }
        ("pwd", []) => state.folder.text.clone(),
        ("realpath" | "readlink", [path]) if !joined(arguments, " ").contains("--relative") => state.absolute(path),
        ("dirname" | "basename", [path]) if is_known(path) => {
            let path = path.trim_end_matches('/');
            let (folder, file) = path.rsplit_once('/').unwrap_or((".", path));
            if name == "dirname" { folder } else { file }.to_owned()
        }
        ("git", ["rev-parse"]) if arguments.iter().any(|word| word.text == "--show-toplevel") => disk.repository_root(),
        _ => return None,
    })
}
