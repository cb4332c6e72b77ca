//! The baseline's file.

use std::path::Path;

use infralint_core::{Finding, Linter, Report};
use infralint_report::{Baseline, BaselineEntry, BaselineError, count};

use crate::session::read_text;
use crate::{Failure, Session};

pub(super) fn read(path: &Path) -> Result<Baseline, Failure> {
    let write_anew = format!("record one with `infralint check --write-baseline {}`", path.display());
    let text = read_text(path).map_err(|failure| failure.help(&write_anew))?;
    Baseline::parse(&text).map_err(|error| {
        let failure = Failure::new(format!("cannot use {}: {error}", path.display()));
        failure.help(if let BaselineError::Version(_) = error { "upgrade infralint" } else { &write_anew })
    })
}

pub(super) fn write(path: &Path, findings: &[&Finding], session: &Session) -> Result<Baseline, Failure> {
    // The file is not parsed, since one with a merge conflict in it is well worth replacing.
    let holds_other_text = |text: String| !text.trim().is_empty() && !text.contains("\"findings\"");
    if path.is_file() && holds_other_text(read_text(path)?) {
        return Err(Failure::new(format!("{} is not a baseline, so it is not overwritten", path.display()))
            .help("give `--write-baseline` a file of its own, such as infralint-baseline.json"));
    }
    let baseline = Baseline::of(findings.iter().copied());
    std::fs::write(path, baseline.to_text())
        .map_err(|error| Failure::new(format!("cannot write {}: {error}", path.display())))?;
    let recorded = count(findings.len(), "finding");
    session.console.remark(&format!("recorded {recorded}; from now on, check with `--baseline {}`", path.display()));
    Ok(baseline)
}

/// Whether the check would have found an entry's fault, were it still there. A rule that is gone finds nothing ever.
pub(super) fn was_looked_for(entry: &BaselineEntry, linter: &Linter, report: &Report) -> bool {
    let has_run = linter.severity(&entry.rule).is_some() || linter.config().registry.find(&entry.rule).is_err();
    has_run && report.summary.broken_files == 0 && report.crashes.is_empty()
}
