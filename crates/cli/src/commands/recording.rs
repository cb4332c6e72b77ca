//! Reading a plan or a state that the command line names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use infralint_expr::{Pool, Value, secret_texts};
use infralint_recorded::{Error, MAX_BYTES, Plan, State};

use crate::Failure;
use crate::console::secrets;

/// A plan or a state.
pub(super) trait Recording {
    /// Every value in it, with its name if it has one.
    fn values(&self) -> impl Iterator<Item = (&str, &Value)>;
}

impl Recording for Plan {
    fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        let objects = self.changes.iter().chain(&self.drift).flat_map(|change| [&change.before, &change.after]);
        objects.map(|object| ("", object)).chain(self.variables.iter().map(|(name, value)| (&**name, value)))
    }
}

impl Recording for State {
    fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        let objects = self.objects.iter().map(|object| ("", &object.attributes));
        objects.chain(self.outputs.iter().map(|(name, value)| (&**name, value)))
    }
}

/// What `decode` makes of a file, or of standard input if the path is `-`.
pub(super) fn read<T: Recording>(path: &Path, decode: impl FnOnce(&[u8]) -> Result<T, Error>) -> Result<T, Failure> {
    let is_piped = path == Path::new("-");
    let name = if is_piped { "standard input".to_owned() } else { path.display().to_string() };
    let failure = |cause: &dyn std::fmt::Display| Failure::new(format!("cannot read {name}: {cause}"));

    let source: Box<dyn Read> =
        if is_piped { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(|error| failure(&error))?) };
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the reader to refuse it.
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| failure(&error))?;
    let recording = decode(&bytes).map_err(|error| failure(&error))?;
    secrets::add(&secret_texts(recording.values(), &Pool::default()));
    Ok(recording)
}
