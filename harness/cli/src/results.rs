//! From a run folder to its tables, summary and reports.

use gcbench_model::measure::{self, Span};
use gcbench_model::metric::Metric;
use gcbench_model::trial::{Outcome, Trial};
use gcbench_report::run as report;
use gcbench_store::RunFolder;

use crate::summaries;
use gcbench_tables::Tables;
use gcbench_verdict::comparison::{self, Group, Observation};
use gcbench_verdict::gate;
use gcbench_verdict::summarize::summarize;
use gcbench_verdict::summary::{CellDetail, Summary};
use gcbench_verdict::tune;

use crate::exit::Result;
use crate::output::{self, BOLD};

const PAGE: &str = "report.html";

/// Writes all the derived files. Those of a run without its raw logs could only lose by that, and
/// stay as they are.
pub(crate) fn rebuild(folder: &RunFolder) -> Result<Summary> {
    if folder.has_dropped_its_logs()
        && let Some(summary) = summaries::of_run(folder.path())?
    {
        return Ok(summary);
    }
    let goal = folder.run().goal.as_ref();
    let confirmation = goal.map(|goal| tune::reported(folder.run(), goal, folder.trials()));
    let (run, trials) = confirmation
        .as_ref()
        .map_or((folder.run(), folder.trials()), |(run, trials)| {
            (run, trials)
        });
    let mut timelines = vec![None; run.plan.cells.len()];
    let mut sides = comparison::is_ab(&run.plan)
        .then(|| [0, 1].map(|cell| Group::named(&run.plan.cells[cell].name)));
    let tables = Tables::build(&run.plan, trials, |trial| {
        let logs = folder.read_logs(trial.number);
        if typical_trial(trials, trial.cell) == Some(trial.number) {
            let span = Span::of(&run.plan.cells[trial.cell].settings, &logs);
            timelines[trial.cell] = span.map(|span| measure::timeline(trial.round, &span, &logs));
        }
        if let Some(sides) = &mut sides {
            sides[trial.cell]
                .observations
                .push(Observation::of_trial(run, trial, &logs));
        }
        logs
    })?;
    let (mut spreads, mut details) = (Vec::new(), Vec::new());
    for ((cell, aggregates), timeline) in run
        .plan
        .cells
        .iter()
        .zip(tables.aggregates()?)
        .zip(timelines)
    {
        spreads.push(aggregates.metrics);
        details.push(CellDetail {
            cell_name: cell.name.clone(),
            timeline,
            stages: aggregates.stages,
            pauses: aggregates.pauses,
        });
    }
    let mut summary = summarize(run, trials, spreads);
    let left_out = |file| {
        format!(
            "{file} is damaged, so that trial is left out. --resume runs it again if it is needed."
        )
    };
    summary
        .warnings
        .extend(folder.damaged().iter().map(left_out));
    if let Some(recheck) = summaries::of_run(&folder.recheck_path())? {
        gate::add_recheck(&mut summary, &recheck);
    }
    summary.comparison = sides.and_then(|sides| comparison::of_run(run, trials, &summary, &sides));
    if let Some(goal) = goal {
        tune::add_to_summary(&mut summary, folder.run(), goal, folder.trials());
        let recommended = summary
            .tuning
            .as_ref()
            .and_then(|tuning| tuning.recommended.as_deref());
        if let Some(conf) = recommended.and_then(|name| tune::recommended_conf(folder.run(), name))
        {
            folder.write_derived(RunFolder::RECOMMENDED_FILE, conf.as_bytes())?;
        }
    }
    let json =
        serde_json::to_string_pretty(&summary).expect("a summary has only text for keys") + "\n";
    folder.write_derived("summary.json", json.as_bytes())?;
    folder.write_derived("report.md", report::markdown(&summary).as_bytes())?;
    folder.write_derived("bencher.json", report::bencher(&[&summary]).as_bytes())?;
    folder.write_derived(PAGE, report::html(&summary, &details).as_bytes())?;
    for (name, bytes) in tables.files()? {
        folder.write_derived(&format!("tables/{name}"), &bytes)?;
    }
    Ok(summary)
}

pub(crate) fn print(folder: &RunFolder, summary: &Summary) -> Result<()> {
    let text = report::terminal(summary, output::width());
    let page = gcbench_report::plain(&folder.path().join(PAGE).display().to_string());
    output::result(&format!(
        "{}\n\n{BOLD}Report:{BOLD:#} {page}",
        text.trim_end()
    ))
}

/// The number of the cell's trial with the median wall time or, if none ended well, of its first.
fn typical_trial(trials: &[Trial], cell: usize) -> Option<u32> {
    let own = || trials.iter().filter(|trial| trial.cell == cell);
    let mut good: Vec<&Trial> = own().filter(|trial| trial.outcome == Outcome::Ok).collect();
    good.sort_by_key(|trial| {
        trial
            .measurement
            .metrics
            .get(Metric::WallMs)
            .map(|wall_ms| wall_ms as u64)
    });
    good.get(good.len() / 2)
        .copied()
        .or(own().next())
        .map(|trial| trial.number)
}
