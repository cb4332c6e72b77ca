//! `infralint check`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use infralint_core::scan::{Snapshot, Top};
use infralint_core::{Selection, Severity};
use infralint_report::{Check, Format};

use crate::{Failure, Session, Status};

/// Lint a project (the default command)
#[derive(clap::Args)]
pub(super) struct Args {
    /// Report only findings that touch these files or folders; the whole project is still analysed
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also judge the change since this revision's merge base
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// How to write the findings
    #[arg(long, default_value = "concise", value_parser = ["concise", "json"])]
    format: String,
    /// Run just these rules or families, even ones that are off
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    select: Vec<String>,
    /// Do not run these rules or families
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The lowest level that gives exit status 1
    #[arg(long, value_name = "LEVEL", default_value = "warning")]
    fail_on: FailOn,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

pub(super) fn run(args: &Args, session: &Session) -> Result<Status, Failure> {
    let top = Top::find(args.paths.first().map_or(Path::new("."), PathBuf::as_path))?;
    let selection = Selection { select: args.select.clone(), ignore: args.ignore.clone() };
    let workspace = session.open_with(top, &selection, Snapshot::working_tree)?;
    let paths = args.paths.iter().map(|path| workspace.relative(path)).collect::<Result<Vec<_>, _>>()?;
    let revision = args.base.as_ref().map(|base| workspace.top.merge_base(base)).transpose()?;

    let head = if revision.is_some() { workspace.head_or_empty() } else { workspace.head()? };
    let base = revision.map(|revision| workspace.base(head, &revision)).transpose()?;
    let mut report = workspace.linter.check(head, base);
    report.findings.retain(|finding| {
        paths.is_empty() || finding.locations().any(|at| paths.iter().any(|path| at.path().starts_with(path)))
    });

    let format = if args.format == "json" { Format::Json } else { Format::Concise };
    let check = Check { findings: &report.findings, summary: &report.summary, palette: session.console.palette };
    session.console.print(&format.render(&check))?;
    Failure::on_crash(&report.crashes)?;
    Ok(Status::failing_if(report.findings.iter().any(|finding| args.fail_on.covers(finding.severity))))
}

impl FailOn {
    fn covers(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Note => true,
            Self::Never => false,
        }
    }
}
