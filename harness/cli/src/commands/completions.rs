//! `gcbench completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::exit::{Exit, Result};
use crate::{Cli, output};

#[derive(Args)]
#[command(after_help = "For bash, put this in ~/.bashrc:\n  source <(gcbench completions bash)")]
pub(crate) struct Arguments {
    shell: Shell,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "gcbench", &mut script);
    output::result(&String::from_utf8_lossy(&script)).map(|()| Exit::Done)
}
