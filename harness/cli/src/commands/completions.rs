//! `gcbench completions`

use clap::{Args, Command};
use clap_complete::Shell;

use crate::exit::Exit;
use crate::failure::Result;
use crate::output;

const EXAMPLES: &str = r"Examples:
  # For bash, put this line in ~/.bashrc.
  source <(gcbench completions bash)";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Print the script for this shell.
    shell: Shell,
}

pub(crate) fn execute(arguments: &Arguments, mut definition: Command) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut definition, "gcbench", &mut script);
    output::result(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Done)
}
