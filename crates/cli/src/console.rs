//! Standard output and standard error.

use std::io::{self, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use infralint_report::{Palette, Tone, escape};

use crate::Failure;

/// Where everything is printed. Results go to standard output, and remarks about the run to standard error.
pub(crate) struct Console {
    /// The colours of standard output.
    pub(crate) palette: Palette,
    error_palette: Palette,
}

impl Console {
    pub(crate) fn new(choice: clap::ColorChoice) -> Self {
        Self { palette: palette(choice, &io::stdout()), error_palette: palette(choice, &io::stderr()) }
    }

    /// Prints results as they are, so users' text in them must be escaped. A closed pipe is no failure.
    pub(crate) fn print(&self, text: &str) -> Result<(), Failure> {
        let mut stdout = AutoStream::always_ansi(io::stdout().lock());
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::new(format!("cannot write the output: {error}")))
            }
            _ => Ok(()),
        }
    }

    /// Prints a JSON document.
    pub(crate) fn print_json(&self, document: &impl serde::Serialize) -> Result<(), Failure> {
        self.print(&escape::json(document))
    }

    pub(crate) fn fail(&self, failure: &Failure) {
        let place = failure.location.as_ref().map(|location| format!("{location}: ")).unwrap_or_default();
        let mut text = format!(
            "{}: {}\n",
            self.error_palette.paint(Tone::Bad, "error"),
            escape::terminal(place + &failure.message)
        );
        text.extend(failure.help.iter().map(|help| format!("  help: {}\n", escape::terminal(help))));
        // With standard error gone, there is nowhere left to complain.
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

fn palette(choice: clap::ColorChoice, stream: &impl RawStream) -> Palette {
    let is_coloured = match choice {
        clap::ColorChoice::Auto => AutoStream::choice(stream) != ColorChoice::Never,
        _ => choice == clap::ColorChoice::Always,
    };
    Palette { is_coloured }
}
