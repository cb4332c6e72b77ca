//! `infralint completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::{Failure, Session, Status};

/// Print a shell's completion script
#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell
    shell: Shell,
}

pub(super) fn run(args: &Args, session: &Session) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "infralint", &mut script);
    session.console.print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Clean)
}
