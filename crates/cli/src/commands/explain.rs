//! `infralint explain`.

use infralint_core::{Linter, Registered};
use infralint_report::reference::{self, ExampleFile};
use infralint_report::{Terminal, Tone, escape};
use serde::Serialize;

use super::Form;
use super::rules::{self, Listed};
use crate::{Failure, Session, Status};

/// Say why a rule matters, with a bad and a good example
#[derive(clap::Args)]
pub(super) struct Args {
    /// A rule, or a family to list its rules
    rule: String,
    /// How to write it
    #[arg(long, value_enum, default_value_t)]
    format: Form,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    rules: Vec<Explained<'a>>,
}

#[derive(Serialize)]
struct Explained<'a> {
    #[serde(flatten)]
    listed: Listed<'a>,
    explanation: &'a str,
    bad: Vec<ExampleFile<'a>>,
    good: Vec<ExampleFile<'a>>,
}

pub(super) fn run(args: &Args, session: &Session) -> Result<Status, Failure> {
    let linter = rules::configured(session)?;
    let rules = linter.config().registry.find(&args.rule)?;
    let rules: Vec<_> = rules.into_iter().map(|rule| Explained::new(rule, &linter)).collect();
    let console = &session.console;
    match (args.format, rules.iter().find(|rule| rule.listed.name == args.rule)) {
        (Form::Json, _) => console.print_json(&Document { version: 1, rules })?,
        (Form::Pretty, Some(rule)) => console.print(&rule.text(console.output()))?,
        (Form::Pretty, None) => {
            let family: Vec<_> = rules.into_iter().map(|rule| rule.listed).collect();
            console.print(&rules::table(&family, console.output()))?;
        }
    }
    Ok(Status::Clean)
}

impl<'a> Explained<'a> {
    fn new(rule: &'a Registered, linter: &Linter) -> Self {
        let metadata = rule.metadata();
        Self {
            listed: Listed::new(rule, linter),
            explanation: metadata.explanation.trim(),
            bad: reference::example(metadata.bad),
            good: reference::example(metadata.good),
        }
    }

    fn text(&self, terminal: Terminal) -> String {
        let Listed { name, family, level, needs_base, summary } = &self.listed;
        let palette = terminal.palette;
        let base = if *needs_base { ", needs --base" } else { "" };
        let mut text = format!("{} ({family}, {level}{base})\n\n", palette.paint(Tone::Strong, name));
        text += &(terminal.paragraph("", "", summary) + "\n");
        text.extend(self.explanation.lines().map(|line| terminal.paragraph("", "", line)));

        for (tone, title, files) in [(Tone::Bad, "Reported", &self.bad), (Tone::Good, "Mended", &self.good)] {
            text.extend((!files.is_empty()).then(|| format!("\n{}\n", palette.paint(tone, title))));
            for file in files {
                text += &format!("\n  {}\n", palette.paint(Tone::Accent, file.title()));
                let indented = |line: &str| escape::terminal(format!("    {}", line.replace('\t', "    ")).trim_end());
                text.extend(file.text.lines().map(|line| indented(line) + "\n"));
            }
        }
        let comment = format!("# infralint: allow {name} -- the reason");
        text + &format!("\nTo accept one finding, put this on or above its line:\n\n    {comment}\n")
    }
}
