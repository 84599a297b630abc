//! What `gcbench tune` advises, and the search that led there.

use gcbench_model::goal::Aim;
use gcbench_model::units::jvm_size;
use gcbench_verdict::summary::Summary;
use gcbench_verdict::tune::{Advice, CURRENT, Searched, Tuning};
use serde::Serialize;

use super::charts::cliff;
use crate::chart::Chart;
use crate::table::{Entry, Table};
use crate::text::{counted, shortened};
use crate::tone::Tone;

/// Room for a failure and its exception.
const FATE_CHARS: usize = 200;

#[derive(Serialize)]
pub(super) struct TuningView {
    pub(super) advice: String,
    pub(super) tone: Tone,
    pub(super) reason: String,
    pub(super) about_search: String,
    pub(super) search: Table,
    cliff: Option<Chart>,
}

impl TuningView {
    pub(super) fn of(summary: &Summary) -> Option<TuningView> {
        let tuning = summary.tuning.as_ref()?;
        let (advice, tone) = match (tuning.advice, &tuning.recommended) {
            (Advice::Change, Some(name)) => (format!("Use {name}."), Tone::Good),
            (Advice::Keep, _) => ("Keep what you have.".to_owned(), Tone::Neutral),
            _ => ("No recommendation.".to_owned(), Tone::Unsure),
        };
        Some(TuningView {
            advice,
            tone,
            reason: tuning.reason.clone(),
            about_search: format!(
                "The search ran {} of {}.{}",
                counted(tuning.trials.len(), "trial"),
                counted(tuning.searched.len(), "cell"),
                if summary.claims.is_empty() {
                    ""
                } else {
                    " These figures chose the winner, and so flatter it."
                }
            ),
            search: table(tuning),
            cliff: (tuning.aim == Aim::SmallestHeap).then(|| cliff::draw(tuning)),
        })
    }
}

fn table(tuning: &Tuning) -> Table {
    let metric = tuning.aim.metric();
    let least = |cell: &Searched| cell.figures.iter().copied().reduce(f64::min);
    let mut cells: Vec<&Searched> = tuning.searched.iter().collect();
    if tuning.aim != Aim::SmallestHeap {
        cells.sort_by(|a, b| {
            least(a)
                .unwrap_or(f64::MAX)
                .total_cmp(&least(b).unwrap_or(f64::MAX))
        });
    }
    let row = |cell: &&Searched| {
        let fate = match &cell.fate {
            _ if tuning.recommended.as_ref() == Some(&cell.name) => "is recommended".to_owned(),
            Some(fate) => shortened(fate, FATE_CHARS),
            None => String::new(),
        };
        // The other cells are named after their heaps.
        let is_named_without_heap =
            tuning.aim == Aim::SmallestHeap && cell.name == tuning.searched[CURRENT].name;
        let heap = if is_named_without_heap {
            format!(" ({})", jvm_size(cell.heap_bytes))
        } else {
            String::new()
        };
        vec![
            Entry::text(format!("{}{heap}", cell.name)),
            Entry::figure((cell.figures.len() + cell.failed).to_string()),
            Entry::amount(metric.unit(), least(cell)),
            Entry::amount(metric.unit(), cell.figures.iter().copied().reduce(f64::max)),
            Entry {
                alert: cell.failed > 0,
                ..Entry::text(fate)
            },
        ]
    };
    let lowest = format!("Least {}", metric.label());
    Table::of_known(
        &["Cell", "Trials", &lowest, "Most", "Result"],
        cells.iter().map(row).collect(),
    )
}
