//! A comparison in words and tables. Every list and text has a limit, so that its Markdown fits a
//! pull request comment.

use gcbench_model::units::Unit;
use gcbench_verdict::comparison::{Choice, Comparison, Side, StageFigures, StageShift};
use gcbench_verdict::summary::{Change, Effect};
use serde::Serialize;

use crate::run::claim::{Price, setting_value, shift, shift_unit, signed};
use crate::table::{Entry, Table, UNKNOWN};
use crate::text::{capitalized, counted, listed, plain, shortened};
use crate::tone::Tone;

const MOST_CHANGES: usize = 25;
const MOST_STAGES: usize = 8;
const MOST_WARNINGS: usize = 10;
const VALUE_CHARS: usize = 160;
const SENTENCE_CHARS: usize = 700;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(Serialize)]
pub(in crate::run) struct ComparisonView {
    pub(super) choice: &'static str,
    pub(super) tone: Tone,
    /// The deciding metric's effect.
    pub(super) lead: Option<String>,
    pub(super) reason: String,
    pub(super) proof: Option<String>,
    pub(super) effects: Option<Table>,
    pub(super) changes: Option<Table>,
    pub(super) stages: Option<Table>,
    pub(super) heaps: Vec<HeapLine>,
    pub(super) warnings: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct HeapLine {
    pub(super) side: &'static str,
    pub(super) bars: String,
    pub(super) peak: String,
}

impl ComparisonView {
    pub(in crate::run) fn new(comparison: &Comparison) -> ComparisonView {
        let (choice, tone) = match comparison.choice {
            Choice::Candidate => ("Choose the candidate", Tone::Good),
            Choice::Baseline => ("Keep the baseline", Tone::Bad),
            Choice::Either => ("Either will do", Tone::Good),
            Choice::Undecided => ("No verdict", Tone::Unsure),
        };
        let deciding = comparison
            .effects
            .first()
            .filter(|effect| effect.metric == comparison.metric);
        let lead = deciding
            .filter(|effect| effect.low.is_some() && comparison.choice != Choice::Undecided);
        let lead = lead.map(|effect| Price::new(effect, true));
        let left_out = comparison
            .warnings
            .len()
            .checked_sub(MOST_WARNINGS)
            .filter(|count| *count > 0);
        let warnings = comparison
            .warnings
            .iter()
            .take(MOST_WARNINGS)
            .map(|warning| sentence(warning));
        ComparisonView {
            choice,
            tone,
            lead: lead.map(|price| {
                format!(
                    "The candidate's {}: {}.",
                    comparison.metric.label(),
                    price.phrase()
                )
            }),
            reason: sentence(&comparison.reason),
            proof: comparison.proof.clone(),
            effects: table(
                &["Metric", "Baseline", "Candidate", "Change", "Interval"],
                comparison.effects.iter().map(effect_row),
                usize::MAX,
            ),
            changes: table(
                &["Setting", "Baseline", "Candidate"],
                comparison.changes.iter().map(change_row),
                MOST_CHANGES,
            ),
            stages: table(
                &[
                    "Stage",
                    "Baseline",
                    "Candidate",
                    "Change",
                    "GC time",
                    "Spill",
                ],
                comparison.stages.iter().map(stage_row),
                MOST_STAGES,
            ),
            heaps: heaps(comparison),
            warnings: warnings
                .chain(left_out.map(|count| format!("And {}.", counted(count, "more warning"))))
                .collect(),
        }
    }
}

pub(super) fn sentence(text: &str) -> String {
    shortened(&plain(text), SENTENCE_CHARS)
}

fn value(text: &str) -> String {
    shortened(&plain(text), VALUE_CHARS)
}

/// As in `before/ (5 applications, 1 failed)`.
pub(super) fn side(side: &Side) -> String {
    let failed = if side.failed > 0 {
        format!(", {} failed", side.failed)
    } else {
        String::new()
    };
    format!(
        "{} ({}{failed})",
        value(&side.name),
        counted(side.finished + side.failed, "application")
    )
}

fn table(
    headings: &[&str],
    rows: impl ExactSizeIterator<Item = Vec<Entry>>,
    most: usize,
) -> Option<Table> {
    let left_out = rows.len().saturating_sub(most);
    let mut table = Table::of_known(headings, rows.take(most).collect());
    if left_out > 0 {
        let blanks = vec![Entry::figure(""); table.head.len() - 1];
        table
            .rows
            .push([vec![Entry::text(format!("and {left_out} more"))], blanks].concat());
    }
    (!table.rows.is_empty()).then_some(table)
}

fn effect_row(effect: &Effect) -> Vec<Entry> {
    let show = |value| {
        signed(
            shift(value, effect.scale),
            shift_unit(effect.metric, effect.scale),
        )
    };
    let interval = effect
        .low
        .zip(effect.high)
        .map(|(low, high)| format!("{} to {}", show(low), show(high)));
    let is_worse = effect.low.is_some_and(|low| shift(low, effect.scale) > 0.0);
    vec![
        Entry::text(capitalized(effect.metric.label())),
        Entry::amount(effect.metric.unit(), Some(effect.baseline)),
        Entry::amount(effect.metric.unit(), Some(effect.candidate)),
        Entry {
            alert: is_worse,
            ..Entry::figure(show(effect.estimate))
        },
        Entry::figure(interval.unwrap_or_else(|| UNKNOWN.to_owned())),
    ]
}

fn change_row(
    Change {
        setting,
        baseline,
        candidate,
    }: &Change,
) -> Vec<Entry> {
    let texts = [
        setting,
        setting_value(baseline.as_ref()),
        setting_value(candidate.as_ref()),
    ];
    texts.map(|text| Entry::text(value(text))).into()
}

fn stage_row(stage: &StageShift) -> Vec<Entry> {
    let wall = |figures: Option<StageFigures>| {
        Entry::figure(figures.map_or("none".to_owned(), |figures| {
            Unit::Millis.show(figures.wall_ms)
        }))
    };
    let has_spill = [stage.baseline, stage.candidate]
        .iter()
        .flatten()
        .any(|figures| figures.spilled_bytes > 0.0);
    let operations = (!stage.operations.is_empty()).then(|| value(&listed(&stage.operations, 4)));
    let name = match operations {
        Some(operations) if stage.name.is_empty() => Entry::text(operations),
        note => Entry {
            note,
            ..Entry::text(value(&stage.name))
        },
    };
    vec![
        name,
        wall(stage.baseline),
        wall(stage.candidate),
        Entry::figure(signed(stage.shift(|it| it.wall_ms), Unit::Millis)),
        Entry::figure(signed(stage.shift(|it| it.gc_ms), Unit::Millis)),
        Entry::figure(if has_spill {
            signed(stage.shift(|it| it.spilled_bytes), Unit::Bytes)
        } else {
            UNKNOWN.into()
        }),
    ]
}

/// Both on one scale of size and of time.
fn heaps(comparison: &Comparison) -> Vec<HeapLine> {
    let sides = [
        ("Baseline", &comparison.baseline.heap_bytes),
        ("Candidate", &comparison.candidate.heap_bytes),
    ];
    let top = sides
        .iter()
        .flat_map(|(_, steps)| steps.iter().copied())
        .max()
        .unwrap_or(0)
        .max(1);
    let bar =
        |bytes: &u64| BARS[(*bytes as f64 / top as f64 * (BARS.len() - 1) as f64).round() as usize];
    let line = |(side, steps): (&'static str, &Vec<u64>)| {
        let peak = Unit::Bytes.show(*steps.iter().max()? as f64);
        Some(HeapLine {
            side,
            bars: steps.iter().map(bar).collect(),
            peak,
        })
    };
    sides.into_iter().filter_map(line).collect()
}
