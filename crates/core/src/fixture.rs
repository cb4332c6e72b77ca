//! Small projects written as one text, for rule examples and tests.

use infralint_scan::Snapshot;

/// Several files in one text, each opened by a line such as `--- live/prod/main.tf`.
///
/// For a rule that judges changes, `--- before: PATH` is a file of the base revision only and `--- after: PATH` one of
/// the working tree only. A `lint.toml` among the files is used.
#[derive(Debug, Clone)]
pub struct Fixture<'a>(Vec<FixtureFile<'a>>);

/// One file of a [`Fixture`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct FixtureFile<'a> {
    /// Its path.
    pub path: &'a str,
    /// The only revision that has it, if not both do.
    pub side: Option<Side>,
    /// Its text.
    pub text: &'a str,
}

/// One of two revisions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The base.
    Before,
    /// The working tree.
    After,
}

impl<'a> Fixture<'a> {
    /// Splits a text into its files.
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim_start();
        let file = |part: &'a str| {
            let (header, text) = part.split_once('\n').unwrap_or((part, ""));
            let (side, path) = match header.split_once(": ") {
                Some(("before", path)) => (Some(Side::Before), path),
                Some(("after", path)) => (Some(Side::After), path),
                _ => (None, header),
            };
            FixtureFile { path: path.trim(), side, text }
        };
        let starts: Vec<usize> = (text.match_indices("--- ").map(|(at, _)| at))
            .filter(|at| *at == 0 || text[..*at].ends_with('\n'))
            .chain([text.len()])
            .collect();
        Self(starts.windows(2).map(|bounds| file(&text[bounds[0] + "--- ".len()..bounds[1]])).collect())
    }

    /// Its files, in order.
    pub fn files(&self) -> &[FixtureFile<'a>] {
        &self.0
    }

    /// Whether it has two revisions.
    pub fn is_change(&self) -> bool {
        self.0.iter().any(|file| file.side.is_some())
    }

    /// The files of one revision.
    pub fn snapshot(&self, side: Side) -> Snapshot {
        let files = self.0.iter().filter(|file| file.side.is_none_or(|only| only == side));
        Snapshot::from_files(files.map(|file| (file.path, file.text)))
    }
}
