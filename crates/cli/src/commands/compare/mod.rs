//! `infralint compare`.

mod differences;
mod json;
mod pairs;
mod renaming;
mod side;
mod table;

use std::path::PathBuf;

use rayon::prelude::*;

use self::differences::Differences;
use self::pairs::Pairing;
use self::side::Side;
use super::PostableForm;
use crate::{Failure, Session, Status};

/// Show side by side how two environments differ once evaluated
#[derive(clap::Args)]
pub(super) struct Args {
    /// One environment, such as dev
    #[arg(value_name = "ENV")]
    left: String,
    /// The other, such as prod
    #[arg(value_name = "ENV")]
    right: String,
    /// Compare only the roots in this folder
    path: Option<PathBuf>,
    /// How to write it
    #[arg(long, value_enum, default_value_t)]
    format: PostableForm,
}

/// How two environments differ. In every array of two, the left one comes first.
struct Comparison<'a> {
    names: [&'a str; 2],
    /// One for each pair of deployments that play the same part.
    pairs: Vec<Differences<'a>>,
    /// The deployments that have no counterpart.
    unpaired: [Side<'a>; 2],
}

pub(super) fn run(args: &Args, session: &Session) -> Result<Status, Failure> {
    let workspace = session.open(args.path.as_deref())?;
    let project = workspace.head()?;
    let folder = args.path.as_deref().map(|path| workspace.relative(path)).transpose()?;
    let names = [args.left.as_str(), args.right.as_str()];
    let Pairing { pairs, unpaired } = pairs::pair(side::choose(project, names, folder.as_ref())?);
    let comparison = Comparison { names, pairs: pairs.into_par_iter().map(Differences::between).collect(), unpaired };
    let console = &session.console;
    match args.format {
        PostableForm::Pretty => console.print(&table::pretty(&comparison, console.palette))?,
        PostableForm::Json => console.print_json(&json::Document::new(&comparison, workspace.linter.config()))?,
        PostableForm::Markdown => console.print(&table::markdown(&comparison))?,
    }
    Failure::on_crash(project.crashes())?;
    Ok(Status::Clean)
}
