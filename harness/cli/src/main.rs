//! The `gcbench` command.

mod access;
mod bench;
mod built_in;
mod commands;
mod dry_run;
mod exit;
mod experiment;
mod format;
mod gate;
mod output;
mod progress;
mod question;
mod results;
mod scenarios;

use clap::{Parser, Subcommand};

use crate::exit::Exit;

/// Finds out which memory and GC settings help a Spark job, and at what price.
#[derive(Parser)]
#[command(
    version,
    after_help = "Start with: gcbench run caching",
    max_term_width = 100
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run scenarios on real Spark, and give a verdict on each claim
    Run(commands::run::Arguments),
    /// Compare two groups of settings, or two builds, on your own spark-submit line
    Ab(Box<commands::ab::Arguments>),
    /// Search for the smallest heap or the best settings, and confirm the winner in fresh trials
    Tune(commands::tune::Arguments),
    /// Make the A/B report from event logs or runs that exist
    Compare(commands::compare::Arguments),
    /// Rebuild a run's reports without Spark, or the index and history of a folder of runs
    Report(commands::report::Arguments),
    /// Diagnose existing event logs and GC logs: is GC the problem, and why?
    Analyze(commands::analyze::Arguments),
    /// Show how Spark divides an executor's memory
    Memory(commands::memory::Arguments),
    /// Show the built-in scenarios, workloads and metrics
    List,
    /// Check what this machine can run
    Doctor,
    /// Remove what killed runs left behind, or drop the raw logs of old runs
    Clean(commands::clean::Arguments),
    /// Print a script that completes gcbench's commands in your shell
    Completions(commands::completions::Arguments),
}

fn main() -> std::process::ExitCode {
    let result = match Cli::parse().command {
        Command::Run(arguments) => commands::run::execute(&arguments),
        Command::Ab(arguments) => commands::ab::execute(&arguments),
        Command::Tune(arguments) => commands::tune::execute(&arguments),
        Command::Compare(arguments) => commands::compare::execute(&arguments),
        Command::Clean(arguments) => commands::clean::execute(&arguments),
        Command::Report(arguments) => commands::report::execute(&arguments),
        Command::Analyze(arguments) => commands::analyze::execute(&arguments),
        Command::Memory(arguments) => commands::memory::execute(&arguments),
        Command::Completions(arguments) => commands::completions::execute(&arguments),
        Command::List => commands::list::execute(),
        Command::Doctor => commands::doctor::execute(),
    };
    let exit: Exit = result.unwrap_or_else(exit::Failure::announce);
    (exit as u8).into()
}
