//! Shows a run's events on standard error: a live line on a terminal, and plain lines elsewhere.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use gcbench_model::metric::Metric;
use gcbench_model::run::Run;
use gcbench_model::trial::Slot;
use gcbench_model::trial::{Outcome, Trial};
use gcbench_model::units::Unit;
use gcbench_report::plain;
use gcbench_runner::{Event, Observer};
use gcbench_verdict::schedule;
use indicatif::{ProgressBar, ProgressStyle};

use crate::access;
use crate::output::{self, BAD, DIM};

/// Seldom, since drawing competes with what is measured.
const REDRAW_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Progress {
    line: Mutex<Option<ProgressBar>>,
}

impl Progress {
    pub(crate) fn observer(self: &Arc<Self>) -> Observer {
        let progress = Arc::clone(self);
        Arc::new(move |event| progress.show(event))
    }

    pub(crate) fn clear(&self) {
        self.replace_line(None);
    }

    fn replace_line(&self, line: Option<ProgressBar>) {
        let old = std::mem::replace(
            &mut *self.line.lock().expect("drawing does not panic"),
            line,
        );
        old.iter().for_each(ProgressBar::finish_and_clear);
    }

    fn show(&self, event: Event<'_>) {
        if let Event::Download {
            done_bytes,
            total_bytes,
        } = event
        {
            if let Some(line) = &*self.line.lock().expect("drawing does not panic") {
                if line.length().is_none() {
                    line.set_style(style(
                        "{msg} {bar:24} {bytes} of {total_bytes}, {bytes_per_sec}",
                    ));
                }
                line.set_length(total_bytes);
                line.set_position(done_bytes);
            }
            return;
        }
        self.clear();
        match event {
            Event::Step(step) => {
                let step = &gcbench_report::progress::step(&step);
                let line = live_line(plain(step));
                if line.is_hidden() {
                    output::status(&plain(step));
                }
                self.replace_line(Some(line));
            }
            Event::Notice(notice) => output::warning(&gcbench_report::progress::notice(&notice)),
            Event::Opened {
                folder,
                run,
                finished,
            } => {
                gcbench_report::run::differences(&run.differences)
                    .iter()
                    .for_each(|text| output::status(text));
                access::notice(&run.plan, run.runner)
                    .iter()
                    .chain(&run.notes)
                    .for_each(|note| output::status(&plain(note)));
                let verb = if finished.is_empty() {
                    "Running"
                } else {
                    "Resuming"
                };
                let left = schedule::remaining(run, finished);
                let count = range(left.least.len().to_string(), left.most.len().to_string());
                let work = match run.goal {
                    Some(_) => format!("a search of {} cells", run.plan.cells.len()),
                    None => format!(
                        "{count} {}",
                        if left.most.len() == 1 {
                            "trial"
                        } else {
                            "trials"
                        }
                    ),
                };
                output::status(&plain(&format!(
                    "{verb} {} on the {} runner: {work}, into {}",
                    run.plan.scenario,
                    run.runner.name(),
                    folder.display(),
                )));
            }
            Event::TrialStarted {
                run,
                finished,
                slot,
            } => {
                let left = time_left(run, finished)
                    .map(|left| format!(", {left} left"))
                    .unwrap_or_default();
                let cell = plain(&run.plan.cells[slot.cell].name);
                self.replace_line(Some(live_line(format!(
                    "Round {}: {cell}{left}",
                    slot.round
                ))));
            }
            Event::TrialEnded {
                run,
                finished,
                trial,
            } => {
                let left =
                    time_left(run, finished).map(|left| format!("  {DIM}{left} left{DIM:#}"));
                output::status(&format!(
                    "{}{}",
                    trial_line(run, trial),
                    left.unwrap_or_default()
                ));
            }
            _ => {}
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .expect("the templates are constants")
        .progress_chars("=> ")
}

fn live_line(message: String) -> ProgressBar {
    let line = ProgressBar::no_length()
        .with_style(style("{spinner} {elapsed:>3} {wide_msg}"))
        .with_message(message);
    line.enable_steady_tick(REDRAW_EVERY);
    line
}

pub(crate) fn range(least: String, most: String) -> String {
    if least == most {
        least
    } else {
        format!("{least} to {most}")
    }
}

fn trial_line(run: &Run, trial: &Trial) -> String {
    let width = run
        .plan
        .cells
        .iter()
        .map(|cell| cell.name.chars().count())
        .max()
        .unwrap_or(0);
    let figure = |metric: Metric| {
        trial
            .measurement
            .metrics
            .get(metric)
            .map_or("-".into(), |ms| Unit::Millis.show(ms))
    };
    let result = match trial.outcome {
        Outcome::Ok => format!(
            "wall {:>8}  pauses {:>8}",
            figure(Metric::WallMs),
            figure(Metric::PauseTotalMs)
        ),
        outcome => format!("{BAD}{}{BAD:#}", outcome.phrase()),
    };
    format!(
        "  round {:<2} {:width$}  {result}",
        trial.round,
        plain(&run.plan.cells[trial.cell].name)
    )
}

/// Each trial to come is taken to last as long as its cell's did, or else as the others' did.
fn time_left(run: &Run, finished: &[Trial]) -> Option<String> {
    let mean_ms = |cell: Option<usize>| {
        let like = || {
            finished
                .iter()
                .filter(|trial| cell.is_none_or(|cell| cell == trial.cell))
        };
        like()
            .map(|trial| trial.elapsed_ms)
            .sum::<u64>()
            .checked_div(like().count() as u64)
    };
    let overall_ms = mean_ms(None).filter(|_| run.goal.is_none())?;
    let rough = |slots: &[Slot]| {
        let in_a_row_ms: u64 = slots
            .iter()
            .map(|slot| mean_ms(Some(slot.cell)).unwrap_or(overall_ms))
            .sum();
        match in_a_row_ms / u64::from(run.jobs).min(run.plan.cells.len() as u64) {
            ms @ ..90_000 => format!("{} s", ms.div_ceil(5000) * 5),
            ms => format!("{} min", (ms + 30_000) / 60_000),
        }
    };
    let left = schedule::remaining(run, finished);
    (!left.most.is_empty()).then(|| range(rough(&left.least), rough(&left.most)))
}
