//! The charts of an analysis: one for each executor or GC log, as far as the page has room.

use std::borrow::Cow;
use std::collections::HashSet;

use gcbench_diagnosis::analysis::{ApplicationAnalysis, JvmAnalysis, StageSpan};
use gcbench_model::timeline::ExecutorTimeline;
use gcbench_model::units::Unit;
use serde::Serialize;

use super::limits::left_out;
use crate::chart::timeline::{self, Band, Scales};
use crate::chart::{Chart, WIDTH, series};
use crate::table::Entry;
use crate::text::{counted, shortened};

/// A page's width on a desktop. A phone shows the narrow chart in its place.
const WIDE: i32 = 1100;
/// The worst executors get a wide chart. The others are tiled.
const WIDE_CHARTS: usize = 2;
const MOST_CHARTS: usize = 62;
const ID_CHARS: usize = 40;

#[derive(Serialize)]
pub(super) struct Timelines {
    figures: Vec<Figure>,
    has_stages: bool,
    more: Option<String>,
}

#[derive(Serialize)]
struct Figure {
    caption: Option<Entry>,
    narrow: Chart,
    wide: Option<Chart>,
}

/// What one chart shows.
struct Plot<'a> {
    executor: Option<&'a str>,
    gc: Cow<'a, ExecutorTimeline>,
    /// `None` for a log that is not on the application's clock.
    stages: Option<&'a [StageSpan]>,
    paused_ms: f64,
    /// Pauses and stalls together.
    stopped_ms: f64,
}

impl<'a> Plot<'a> {
    /// `None` if there is nothing to draw.
    fn new(
        executor: Option<&'a str>,
        gc: &'a ExecutorTimeline,
        stages: Option<&'a [StageSpan]>,
    ) -> Option<Plot<'a>> {
        if gc.heap.is_empty() && gc.pauses.is_empty() && gc.stalls.is_empty() {
            return None;
        }
        let paused_ms: f64 = gc.pauses.iter().map(|pause| pause.duration_ms).sum();
        let stalled_ms: f64 = gc.stalls.iter().map(|(_, duration_ms)| duration_ms).sum();
        Some(Plot {
            executor,
            gc: match stages {
                Some(_) => Cow::Borrowed(gc),
                None => Cow::Owned(from_first_event(gc)),
            },
            stages,
            paused_ms,
            stopped_ms: paused_ms + stalled_ms,
        })
    }

    fn caption(&self) -> Option<Entry> {
        let name = match self.executor? {
            "driver" => "Driver".to_owned(),
            id => format!("Executor {}", shortened(id, ID_CHARS)),
        };
        let mut notes = Vec::new();
        if !self.gc.pauses.is_empty() {
            let pauses = counted(self.gc.pauses.len(), "pause");
            notes.push(format!("{} in {pauses}", Unit::Millis.show(self.paused_ms)));
        }
        if !self.gc.stalls.is_empty() {
            notes.push(counted(self.gc.stalls.len(), "stall"));
        }
        if self.stages.is_none() {
            notes.push("on its own clock, from its first GC".to_owned());
        }
        Some(Entry {
            note: Some(notes.join(", ")),
            ..Entry::text(name)
        })
    }

    fn draw(&self, scales: &Scales) -> Chart {
        let mut bands = Vec::new();
        for span in self.stages.unwrap_or_default() {
            bands.push(Band {
                start_ms: span.start_ms,
                end_ms: span.end_ms,
                label: Some(span.stage_id.to_string()),
            });
        }
        let gc = std::slice::from_ref(self.gc.as_ref());
        timeline::draw(gc, &bands, "Heap and pauses over time", scales, series(0))
    }
}

/// A rotated log can begin days into its JVM's life, which would leave the chart nearly empty.
fn from_first_event(gc: &ExecutorTimeline) -> ExecutorTimeline {
    let mut gc = gc.clone();
    let mut times_ms = Vec::new();
    for point in &mut gc.heap {
        times_ms.push(&mut point.at_ms);
    }
    for pause in &mut gc.pauses {
        times_ms.push(&mut pause.at_ms);
    }
    for (at_ms, _) in &mut gc.stalls {
        times_ms.push(at_ms);
    }
    let mut first_ms = f64::INFINITY;
    for at_ms in &times_ms {
        first_ms = first_ms.min(**at_ms);
    }
    for at_ms in times_ms {
        *at_ms -= first_ms;
    }
    gc
}

pub(super) fn of_application(
    application: &ApplicationAnalysis,
    jvms: &[JvmAnalysis],
    budget_bytes: usize,
) -> Timelines {
    let mut plots = Vec::new();
    let mut on_its_clock = HashSet::new();
    for timeline in &application.timelines {
        let id = &timeline.gc.executor;
        plots.extend(Plot::new(Some(id), &timeline.gc, Some(&timeline.stages)));
        on_its_clock.insert(id);
    }
    for executor in &application.executors {
        if let Some(jvm) = executor.gc_log.and_then(|at| jvms.get(at))
            && !on_its_clock.contains(&executor.id)
        {
            plots.extend(Plot::new(Some(&executor.id), &jvm.timeline, None));
        }
    }
    draw(plots, application.duration_ms as f64, budget_bytes)
}

pub(super) fn of_jvm(jvm: &JvmAnalysis, budget_bytes: usize) -> Timelines {
    let plots = Vec::from_iter(Plot::new(None, &jvm.timeline, None));
    draw(plots, 0.0, budget_bytes)
}

/// The worst plot is drawn whatever the budget.
fn draw(mut plots: Vec<Plot>, until_ms: f64, budget_bytes: usize) -> Timelines {
    plots.sort_by(|a, b| b.stopped_ms.total_cmp(&a.stopped_ms));
    let all: Vec<_> = plots.iter().map(|plot| plot.gc.as_ref()).collect();
    let narrow_scales = Scales::shared_by(&all, until_ms, WIDTH);
    let wide_scales = Scales::shared_by(&all, until_ms, WIDE);

    let mut figures = Vec::new();
    let mut spent_bytes = 0;
    for (at, plot) in plots.iter().take(MOST_CHARTS).enumerate() {
        let mut figure = Figure {
            caption: plot.caption(),
            narrow: plot.draw(&narrow_scales),
            wide: None,
        };
        spent_bytes += figure.narrow.size_bytes();
        if at > 0 && spent_bytes > budget_bytes {
            break;
        }
        if at < WIDE_CHARTS {
            let wide = plot.draw(&wide_scales);
            if spent_bytes + wide.size_bytes() <= budget_bytes {
                spent_bytes += wide.size_bytes();
                figure.wide = Some(wide);
            }
        }
        figures.push(figure);
    }
    let more = left_out(plots.len(), figures.len(), "executor");
    Timelines {
        figures,
        has_stages: plots.iter().any(|plot| plot.stages.is_some()),
        more: more.map(|more| format!("And {more}, with less GC.")),
    }
}
