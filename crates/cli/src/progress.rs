//! A line on the terminal that says what a slow run is doing. Like standard error, there is one for the process.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const SILENCE: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);

static LINE: Mutex<Line> = Mutex::new(Line { step: None, columns: 0 });

struct Line {
    step: Option<&'static str>,
    /// How much of the screen it covers.
    columns: usize,
}

/// Names the step that is under way. It is shown once the run has taken a second, until [`clear`].
pub(crate) fn show(step: &'static str) {
    static START: Once = Once::new();
    if io::stderr().is_terminal() {
        line().step = Some(step);
        START.call_once(|| drop(thread::spawn(animate)));
    }
}

/// Erases the line, before anything else is printed.
pub(crate) fn clear() {
    let mut line = line();
    line.step = None;
    line.draw("");
}

fn animate() {
    let start = Instant::now();
    thread::sleep(SILENCE);
    for spinner in "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏".chars().cycle() {
        let mut line = line();
        if let Some(step) = line.step {
            line.draw(&format!("{spinner} {step} ({} s)", start.elapsed().as_secs()));
        }
        drop(line);
        thread::sleep(FRAME);
    }
}

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Line {
    /// Overwrites with spaces, which works on any terminal.
    fn draw(&mut self, text: &str) {
        let covered = std::mem::replace(&mut self.columns, text.chars().count());
        if covered + self.columns > 0 {
            let _ = io::stderr().write_all(format!("\r{text:covered$}\r").as_bytes());
        }
    }
}
