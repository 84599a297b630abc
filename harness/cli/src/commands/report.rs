//! `gcbench report`

use std::path::PathBuf;

use clap::Args;
use gcbench_report::run::{bencher, history_html, index_html, index_markdown, is_generated};
use gcbench_store::{Collection, RunFolder};

use crate::summaries;
use gcbench_verdict::summary::FiledSummary;

use crate::exit::{Exit, Result};
use crate::output::{self, BOLD};
use crate::results;

const EXAMPLES: &str = r"Examples:
  # Write an index and a history of all runs under results/.
  gcbench report results";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Rebuild the reports of this run folder, without running Spark. If it is a folder of runs,
    /// write their index and history instead.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    let folder = &arguments.folder;
    let runs = &if RunFolder::exists(folder) {
        Vec::new()
    } else {
        summaries::inside(folder)?
    };
    if runs.is_empty() {
        let folder = RunFolder::open(folder)?;
        return results::print(&folder, &results::rebuild(&folder)?).map(|()| Exit::Done);
    }
    let collection = Collection::at(folder);
    let speaks = |run: &&FiledSummary| {
        std::ptr::eq(
            *run,
            FiledSummary::of_scenario(runs, &run.summary.scenario)[0],
        )
    };
    let speakers: Vec<_> = runs.iter().filter(speaks).map(|run| &run.summary).collect();
    let files = [
        (None, "bencher.json", Some(bencher(&speakers))),
        (None, "index.md", Some(index_markdown(runs))),
        (Some("Index"), "index.html", Some(index_html(runs))),
        (Some("History"), "history.html", history_html(runs)),
    ];
    let files: Vec<_> = files
        .into_iter()
        .filter_map(|(label, name, text)| Some((label, name, text?)))
        .collect();
    files
        .iter()
        .try_for_each(|(_, name, _)| collection.require_replaceable(name, is_generated))?;
    let mut lines = Vec::new();
    for (label, name, text) in files {
        let path = collection.write_derived(name, text.as_bytes())?;
        let shown = gcbench_report::plain(&path.display().to_string());
        lines.extend(label.map(|label| format!("{BOLD}{label}:{BOLD:#} {shown}")));
    }
    output::result(&lines.join("\n")).map(|()| Exit::Done)
}
