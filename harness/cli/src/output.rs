//! Results go to standard output, all else to standard error. anstream drops colours where they are
//! not wanted.

use std::io::{ErrorKind, Write};

use anstyle::{AnsiColor, Style};

use crate::exit::{Exit, Failure, Result};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();

/// A reader that has seen enough, such as `head`, is no failure.
pub(crate) fn result(text: &str) -> Result<()> {
    match writeln!(anstream::stdout().lock(), "{}", text.trim_end_matches('\n')) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::Message(
            Exit::Environment,
            format!("could not write the result: {error}"),
        )),
        _ => Ok(()),
    }
}

/// A run must not die because its terminal has gone.
pub(crate) fn status(text: &str) {
    let _ = writeln!(anstream::stderr().lock(), "{text}");
}

pub(crate) fn warning(message: &str) {
    status(&format!(
        "{WARNING}warning:{WARNING:#} {}",
        plain_lines(message)
    ));
}

/// Prints the failure, and returns its exit code.
pub(crate) fn failure(failure: &Failure) -> Exit {
    match failure {
        Failure::Message(exit, message) => {
            error(message);
            *exit
        }
        Failure::Scenario(error) => {
            status(&error.styled());
            Exit::BadInput
        }
    }
}

fn error(message: &str) {
    status(&format!("{BAD}error:{BAD:#} {}", plain_lines(message)));
}

fn plain_lines(text: &str) -> String {
    text.lines()
        .map(gcbench_report::plain)
        .collect::<Vec<_>>()
        .join("\n")
}

pub(crate) fn width() -> usize {
    terminal_size::terminal_size_of(std::io::stdout())
        .map_or(100, |(width, _)| usize::from(width.0).clamp(40, 110))
}
