//! What every command starts from.

use std::path::{Path, PathBuf};

use infralint_core::scan::{Options, RepoPath, Snapshot, SourceFile, Top};
use infralint_core::{Config, Linter, Registry, Selection};

use crate::Failure;
use crate::console::Console;
use crate::workspace::Workspace;

/// The program's rules and its global options.
pub(crate) struct Session {
    /// The built-in rules. A project's [`Config`] has its custom ones too.
    pub(crate) registry: Registry,
    /// The file given with `--config`.
    pub(crate) config: Option<PathBuf>,
    pub(crate) console: Console,
}

impl Session {
    /// The working tree of the project around `path`, or else around the current folder.
    pub(crate) fn open(&self, path: Option<&Path>) -> Result<Workspace, Failure> {
        let top = Top::find(path.unwrap_or(Path::new(".")))?;
        self.open_with(top, &Selection::default(), Snapshot::working_tree)
    }

    /// The project at `top`, with the chosen rules and the files that `read` gives.
    pub(crate) fn open_with<E>(
        &self,
        top: Top,
        selection: &Selection,
        read: impl FnOnce(&Top, &Options) -> Result<Snapshot, E>,
    ) -> Result<Workspace, Failure>
    where
        Failure: From<E>,
    {
        let config = self.config(&top)?;
        let snapshot = read(&top, &Options { exclude: config.exclude.clone(), ..Options::default() })?;
        let linter = Linter::new(config.locate(&snapshot)?, selection)?;
        Ok(Workspace { top, linter, snapshot })
    }

    /// The settings in the `--config` file, or else in the top's `lint.toml`, or else the defaults.
    pub(crate) fn config(&self, top: &Top) -> Result<Config, Failure> {
        let own = Some(top.dir().join(Config::FILE_NAME)).filter(|path| path.exists());
        let Some(path) = self.config.clone().or(own) else { return Ok(Config::defaults(self.registry.clone())) };
        let name = top.relative(&path).unwrap_or_else(|| RepoPath::new(&path.to_string_lossy()));
        Ok(Config::parse(&SourceFile::new(name, read_text(&path)?), self.registry.clone())?)
    }
}

/// The text of a file that the command line names, less any byte order mark.
pub(crate) fn read_text(path: &Path) -> Result<String, Failure> {
    let text = std::fs::read_to_string(path);
    let text = text.map_err(|error| Failure::new(format!("cannot read {}: {error}", path.display())))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
