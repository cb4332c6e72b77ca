//! The work that the expressions of one deployment may do between them.

use std::cell::Cell;

use infralint_scan::Location;

use crate::{Error, Value, limits};

/// Counts steps across expressions, since many that each stay within their own limit can still exhaust a machine.
#[derive(Debug, Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    /// Counts the work that rules will do to read `value`, which stands at `location`.
    pub fn spend_on(&self, value: &Value, location: impl FnOnce() -> Location) -> Result<(), Error> {
        self.spend(value.size() / 8, location)
    }

    pub(crate) fn spend(&self, steps: usize, location: impl FnOnce() -> Location) -> Result<(), Error> {
        self.0.update(|spent| spent.saturating_add(steps));
        if self.0.get() <= limits::DEPLOYMENT_WORK {
            return Ok(());
        }
        let millions = limits::DEPLOYMENT_WORK / 1_000_000;
        Err(Error::limit(location(), format!("the deployment takes more than the limit of {millions} million steps")))
    }
}
