//! `gcbench compare`

use std::path::{Path, PathBuf};

use clap::Args;
use gcbench_diagnosis::Logs;
use gcbench_report::run::comparison as report;
use gcbench_store::RunFolder;

use crate::summaries;
use gcbench_verdict::comparison::{self, Group, Observation};

use crate::exit::{Exit, Failure, Result};
use crate::format::{self, Format};
use crate::output;
use crate::question::Question;

const EXAMPLES: &str = r"Examples:
  # Did the job change between two sets of event logs?
  gcbench compare logs/last-week logs/today";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Read the baseline from this event log, folder of event logs or run folder.
    before: PathBuf,
    /// Read the candidate from this event log, folder of event logs or run folder.
    after: PathBuf,
    /// Take this cell from a run folder that has several. Give the option twice to take a different
    /// cell for each side.
    #[arg(long = "cell", value_name = "NAME")]
    cells: Vec<String>,
    #[command(flatten)]
    question: Question,
    /// Print the report in this format.
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Text)]
    format: Format,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    let Arguments {
        before,
        after,
        cells,
        question,
        format,
    } = arguments;
    let tolerance = question.margin()?;
    if cells.len() > 2 {
        return Err(Failure::bad_input(
            "--cell can be given twice at most: for BEFORE, and for AFTER",
        ));
    }
    let groups = [group(before, cells.first())?, group(after, cells.last())?];
    if groups[0].overlaps(&groups[1]) {
        return Err(Failure::bad_input(
            "both sides hold the same application, which cannot be compared with itself",
        ));
    }
    let comparison = comparison::of_logs(&groups, question.metric, tolerance);
    output::result(&match format {
        Format::Text => report::terminal(&comparison, output::width()),
        Format::Json => format::json(&comparison),
        Format::Markdown => report::markdown(&comparison),
        Format::Html => report::html(&comparison),
    })?;
    Ok(Exit::Done)
}

fn group(path: &Path, cell: Option<&String>) -> Result<Group> {
    let shown = path.display().to_string();
    let group = if RunFolder::exists(path) {
        of_run(&RunFolder::open(path)?, cell)?
    } else if summaries::inside(path).is_ok_and(|runs| !runs.is_empty()) {
        return Err(Failure::bad_input(format!(
            "{shown} holds runs, whose cells must not be mixed; name one of them"
        )));
    } else {
        let mut logs = Logs::default();
        gcbench_sources::scan(&[path], |found| logs.add(found))
            .map_err(|error| Failure::bad_input(error.to_string()))?;
        let (trials, warnings) = logs.into_trials();
        Group::of_logs(
            shown.clone(),
            trials,
            gcbench_report::logs::warnings(&warnings),
        )
    };
    match group.observations.is_empty() {
        true => Err(Failure::bad_input(format!(
            "{shown} holds no event log of an application that ran a job"
        ))),
        false => Ok(group),
    }
}

fn of_run(folder: &RunFolder, wanted: Option<&String>) -> Result<Group> {
    let (run, shown) = (folder.run(), folder.path().display());
    let names: Vec<&str> = run
        .plan
        .cells
        .iter()
        .map(|cell| cell.name.as_str())
        .collect();
    let only = (names.len() == 1).then_some(0);
    let Some(cell) = wanted
        .and_then(|wanted| names.iter().position(|name| name == wanted))
        .or(only)
    else {
        return Err(Failure::bad_input(format!(
            "choose a cell of {shown} with --cell: `{}`",
            names.join("`, `")
        )));
    };
    let trials = folder.trials().iter().filter(|trial| trial.cell == cell);
    let dropped =
        format!("The raw logs of {shown} were dropped, so its stages and its heap are not known.");
    Ok(Group {
        name: if only.is_some() {
            shown.to_string()
        } else {
            format!("{shown}, cell {}", names[cell])
        },
        observations: trials
            .map(|trial| Observation::of_trial(run, trial, &folder.read_logs(trial.number)))
            .collect(),
        warnings: Vec::from_iter(folder.has_dropped_its_logs().then_some(dropped)),
    })
}
