//! A project on disk, and runs of the program in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use infralint_core::{Fixture, Side};
use serde_json::Value as Json;
use tempfile::TempDir;

/// A temporary folder, removed when this is dropped.
pub(crate) struct Project(TempDir);

/// What a run of the program gave.
#[derive(Debug, PartialEq)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    /// The files of a [`Fixture`]. If it has two sides, the earlier is committed and the later is the working tree.
    pub(crate) fn new(fixture: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        let fixture = Fixture::parse(fixture);
        let on = |side| fixture.files().iter().filter(move |file| file.side == side);
        on(None).chain(on(Some(Side::Before))).for_each(|file| project.write(file.path, file.text));
        if fixture.is_change() {
            project.commit();
            on(Some(Side::Before)).for_each(|file| fs::remove_file(project.path(file.path)).unwrap());
            on(Some(Side::After)).for_each(|file| project.write(file.path, file.text));
        }
        project
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Commits everything, on the branch `main` of a new repository if there is none yet.
    pub(crate) fn commit(&self) {
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Step"]);
    }

    /// Runs git, which must succeed, and gives its output.
    #[track_caller]
    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let mut git = isolated("git", self.0.path());
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments);
        Run::of(&mut git, "").exits(0).stdout.trim_end().to_owned()
    }

    /// Runs the program at the project's top.
    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments), "")
    }

    /// The program at the project's top, for a test that sets more before [`Run::of`].
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = isolated(env!("CARGO_BIN_EXE_infralint"), self.0.path());
        command.args(arguments);
        command
    }
}

impl Run {
    /// Runs a command to its end, with `input` on its standard input.
    pub(crate) fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The program need not read its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output holds `text`.
    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub(crate) fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// Asserts that neither stream holds `text`.
    #[track_caller]
    pub(crate) fn omits(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "`{text}` in:\n{self:#?}");
        self
    }

    /// Standard output, parsed.
    #[track_caller]
    pub(crate) fn json(&self) -> Json {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}{}", self.stdout, self.stderr))
    }

    /// The findings of `check --format json`, each as `RULE PATH:LINE`.
    #[track_caller]
    pub(crate) fn findings(&self) -> Vec<String> {
        let text = |value: &Json| value.as_str().unwrap().to_owned();
        let brief =
            |finding: &Json| format!("{} {}:{}", text(&finding["rule"]), text(&finding["path"]), finding["line"]);
        self.json()["findings"].as_array().unwrap().iter().map(brief).collect()
    }
}

/// A command that the developer's git settings, hooks and terminal cannot affect.
fn isolated(program: &str, folder: &Path) -> Command {
    let kept = std::env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("PATH") || name == "SystemRoot");
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear().envs(kept).env("GIT_CONFIG_NOSYSTEM", "1");
    command
}
