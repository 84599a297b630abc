//! `gcbench report`

use std::path::PathBuf;

use clap::Args;
use gcbench_model::summary::FiledSummary;
use gcbench_report::run::{bencher, history_html, index_html, index_markdown};
use gcbench_runner::{RunFolder, Shelf};

use crate::exit::{Exit, Result};
use crate::output::{self, BOLD};
use crate::results;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A run folder, or a folder of them to make an index and a history of
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    let folder = &arguments.folder;
    let Some(shelf) = (if RunFolder::exists(folder) { None } else { Shelf::open(folder)? }) else {
        let folder = RunFolder::open(folder)?;
        return results::print(&folder, &results::rebuild(&folder)?).map(|()| Exit::Done);
    };
    let runs = shelf.runs();
    let speaks = |run: &&FiledSummary| std::ptr::eq(*run, FiledSummary::of_scenario(runs, &run.summary.scenario)[0]);
    let speakers: Vec<_> = runs.iter().filter(speaks).map(|run| &run.summary).collect();
    shelf.write_derived("bencher.json", bencher(&speakers).as_bytes())?;
    shelf.write_derived("index.md", index_markdown(runs).as_bytes())?;
    let mut lines = Vec::new();
    for (label, name, page) in
        [("Index", "index.html", Some(index_html(runs))), ("History", "history.html", history_html(runs))]
    {
        let Some(page) = page else { continue };
        let path = shelf.write_derived(name, page.as_bytes())?;
        lines.push(format!("{BOLD}{label}:{BOLD:#} {}", gcbench_report::plain(&path.display().to_string())));
    }
    output::result(&lines.join("\n")).map(|()| Exit::Done)
}
