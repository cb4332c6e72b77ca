//! Shell scripts and Makefiles, taken by themselves.

use infralint_scan::{RepoPath, SourceFile};

use crate::Tool;
use crate::disk::{self, WORKSPACE};
use crate::make;
use crate::runner::Runner;
use crate::shell::State;
use crate::text::{Text, UNKNOWN};

const EXTENSIONS: [&str; 3] = ["sh", "bash", "zsh"];

/// Whether the name alone leaves it possible that this is a script or a Makefile.
pub(crate) fn may_be_script(path: &RepoPath) -> bool {
    path.file_name().rsplit_once('.').is_none_or(|(_, extension)| extension == "mk" || EXTENSIONS.contains(&extension))
}

pub(crate) fn is_shell_script(file: &SourceFile) -> bool {
    match file.text().lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(interpreter) => interpreter.split(['/', ' ']).any(|word| word == "dash" || EXTENSIONS.contains(&word)),
        None => file.path().file_name().rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension)),
    }
}

pub(crate) fn read(runner: &mut Runner<'_>, path: &RepoPath) {
    let Ok(file) = runner.project.snapshot.read(path) else { return };
    let is_included = path.file_name().ends_with(".mk");
    let is_makefile = is_included || make::FILE_NAMES.contains(&path.file_name());
    if !(is_makefile || is_shell_script(&file)) || Tool::mentioned(file.text()).is_none() {
        return;
    }
    let text = Text::of_file(&file);
    let own_path = disk::join(WORKSPACE, &runner.project.path_from_root(path));
    let mut state = State::new(text.location());
    state.folder.text = if is_makefile && !is_included { disk::join(&own_path, "..") } else { UNKNOWN.to_owned() };
    runner.disk.is_doubtful = true;
    if is_makefile {
        return runner.make_every_target(&file, &state);
    }
    for name in ["0", "BASH_SOURCE"] {
        state.set(name, state.folder.with(&own_path));
    }
    let end = runner.in_process(|runner| runner.source(&text, state.clone()));
    runner.call_remaining_functions(&end.unwrap_or(state));
}
