//! `infralint inspect`.

mod json;

use std::path::PathBuf;

use infralint_core::eval::Evaluation;
use infralint_report::{count, escape};

use super::Form;
use crate::{Failure, Session, Status};

/// Show the modules, deployments and states that were discovered
#[derive(clap::Args)]
pub(super) struct Args {
    /// A file or folder of the project
    path: Option<PathBuf>,
    /// How to write it
    #[arg(long, value_enum, default_value_t)]
    format: Form,
}

pub(super) fn run(args: &Args, session: &Session) -> Result<Status, Failure> {
    let workspace = session.open(args.path.as_deref())?;
    let project = workspace.head()?;
    match args.format {
        Form::Json => session.console.print_json(&json::Document::new(project, workspace.linter.config()))?,
        Form::Pretty => session.console.print(&project.deployed().map(|one| line(one)).collect::<String>())?,
    }
    Failure::on_crash(project.crashes())?;
    Ok(Status::Clean)
}

fn line(evaluation: &Evaluation) -> String {
    let (deployment, instances) = (&evaluation.deployment, count(evaluation.instances.len(), "instance"));
    escape::terminal(format!("{} ({}): {instances}", deployment.root, deployment.label)) + "\n"
}
