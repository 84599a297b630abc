//! Adjusts the help that clap derives from doc comments.

use clap::{Arg, Command};

/// clap drops the last full stop of a doc comment, so a text of several sentences looks cut off
/// and runs into the default value that follows it.
pub(crate) fn with_full_stops(mut command: Command) -> Command {
    if let Some(about) = command.get_about() {
        let about = format!("{about}.");
        command = command.about(about);
    }
    command
        .mut_args(argument_with_full_stop)
        .mut_subcommands(with_full_stops)
}

fn argument_with_full_stop(argument: Arg) -> Arg {
    let Some(help) = argument.get_help() else {
        return argument;
    };
    let help = format!("{help}.");
    argument.help(help)
}
