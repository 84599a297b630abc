//! `gcbench clean`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use gcbench_model::units::Unit;
use gcbench_report::plain;
use gcbench_runner::Session;
use gcbench_store::RunFolder;

use crate::summaries;
use jiff::Timestamp;

use crate::exit::{Exit, Failure, Result};
use crate::experiment::parse_duration;
use crate::{output, results};

const EXAMPLES: &str = r"Examples:
  # See what killed runs have left behind.
  gcbench clean --dry-run

  # Delete the raw logs of runs that are more than 30 days old.
  gcbench clean --logs results --older-than 30d";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Delete the raw logs of the runs in this folder, instead of removing leftovers. Their
    /// figures, summaries and reports are kept.
    #[arg(long, value_name = "DIR", requires = "older_than")]
    logs: Option<PathBuf>,
    /// Delete only the logs of runs that started longer ago than this. The time needs a unit, such
    /// as h or d.
    #[arg(long, value_name = "TIME", value_parser = parse_duration, requires = "logs")]
    older_than: Option<Duration>,
    /// Print what would be removed, and remove nothing.
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    match arguments.logs.as_deref().zip(arguments.older_than) {
        Some((root, older_than)) => drop_old_logs(root, older_than, arguments.dry_run),
        None => remove_leftovers(arguments.dry_run),
    }
}

fn remove_leftovers(dry_run: bool) -> Result<Exit> {
    let swept = Session::new(Arc::new(|_| ()))?.clean(dry_run);
    if swept.is_empty() {
        return output::result("No run has left anything behind.").map(|()| Exit::Done);
    }
    let (verb, mut exit) = (if dry_run { "Would remove" } else { "Removed" }, Exit::Done);
    for thing in swept {
        match thing {
            Ok(thing) => output::result(&plain(&format!("{verb} {thing}")))?,
            Err(error) => exit = exit.worst(output::failure(&error.into())),
        }
    }
    Ok(exit)
}

fn drop_old_logs(root: &Path, older_than: Duration, dry_run: bool) -> Result<Exit> {
    let mut paths = Vec::new();
    if RunFolder::exists(root) {
        paths.push(root.to_owned());
    } else {
        for run in summaries::inside(root)? {
            paths.push(root.join(PathBuf::from_iter(run.folder)));
        }
    }
    if paths.is_empty() {
        return Err(Failure::bad_input(format!(
            "{} holds no run",
            root.display()
        )));
    }
    let (mut lines, mut exit) = (Vec::new(), Exit::Done);
    for path in paths.iter().filter(|path| RunFolder::exists(path)) {
        match RunFolder::open(path)
            .map_err(Failure::from)
            .and_then(|folder| clean(&folder, older_than, dry_run))
        {
            Ok(done) => {
                lines.extend(done.map(|done| plain(&format!("{}: {done}", path.display()))))
            }
            Err(failure) => exit = exit.worst(output::failure(&failure)),
        }
    }
    let none = "No run of that age has raw logs.".to_owned();
    output::result(&if lines.is_empty() {
        none
    } else {
        lines.join("\n")
    })
    .map(|()| exit)
}

/// What was done, if anything.
fn clean(folder: &RunFolder, older_than: Duration, dry_run: bool) -> Result<Option<String>> {
    let age = Duration::try_from(Timestamp::now().duration_since(folder.run().started))
        .unwrap_or_default();
    if age < older_than || folder.has_dropped_its_logs() || folder.trials().is_empty() {
        return Ok(None);
    }
    if dry_run {
        return Ok(Some("would lose its raw logs".to_owned()));
    }
    let recheck = Some(folder.recheck_path()).filter(|path| RunFolder::exists(path));
    let recheck = recheck.as_deref().map(RunFolder::open).transpose()?;
    let mut freed_bytes = 0;
    for folder in recheck.iter().chain([folder]) {
        // This is the last chance to bring the reports up to the last trial.
        if summaries::of_run(folder.path())?
            .is_none_or(|summary| summary.trials.len() < folder.trials().len())
        {
            results::rebuild(folder)?;
        }
        freed_bytes += folder.drop_logs()?;
    }
    Ok(Some(format!(
        "freed {}",
        Unit::Bytes.show(freed_bytes as f64)
    )))
}
