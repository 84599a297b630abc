//! The charts of an analysis: one for each executor or GC log, as far as the page has room.

use std::borrow::Cow;

use gcbench_diagnosis::analysis::{ApplicationAnalysis, JvmAnalysis, StageSpan};
use gcbench_model::timeline::ExecutorTimeline;
use gcbench_model::units::Unit;
use serde::Serialize;

use super::room::left_out;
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

struct Lane<'a> {
    executor: Option<&'a str>,
    gc: Cow<'a, ExecutorTimeline>,
    /// `None` for a log that is not on the application's clock.
    stages: Option<&'a [StageSpan]>,
    stopped_ms: f64,
}

impl<'a> Lane<'a> {
    /// `None` if there is nothing to draw.
    fn new(
        executor: Option<&'a str>,
        gc: &'a ExecutorTimeline,
        stages: Option<&'a [StageSpan]>,
    ) -> Option<Lane<'a>> {
        let stops = gc
            .pauses
            .iter()
            .map(|pause| pause.duration_ms)
            .chain(gc.stalls.iter().map(|stall| stall.1));
        let is_empty = gc.heap.is_empty() && gc.pauses.is_empty() && gc.stalls.is_empty();
        let stopped_ms = stops.sum();
        let gc = if stages.is_some() {
            Cow::Borrowed(gc)
        } else {
            Cow::Owned(from_first_event(gc))
        };
        (!is_empty).then_some(Lane {
            executor,
            gc,
            stages,
            stopped_ms,
        })
    }

    fn caption(&self) -> Option<Entry> {
        let name = match self.executor? {
            "driver" => "Driver".to_owned(),
            id => format!("Executor {}", shortened(id, ID_CHARS)),
        };
        let paused = Unit::Millis.show(self.gc.pauses.iter().map(|pause| pause.duration_ms).sum());
        let notes = [
            (!self.gc.pauses.is_empty())
                .then(|| format!("{paused} in {}", counted(self.gc.pauses.len(), "pause"))),
            (!self.gc.stalls.is_empty()).then(|| counted(self.gc.stalls.len(), "stall")),
            self.stages
                .is_none()
                .then(|| "on its own clock, from its first GC".to_owned()),
        ];
        Some(Entry {
            note: Some(notes.into_iter().flatten().collect::<Vec<_>>().join(", ")),
            ..Entry::text(name)
        })
    }

    fn draw(&self, scales: &Scales) -> Chart {
        let band = |span: &StageSpan| Band {
            start_ms: span.start_ms,
            end_ms: span.end_ms,
            label: Some(span.stage_id.to_string()),
        };
        let bands: Vec<_> = self.stages.unwrap_or_default().iter().map(band).collect();
        timeline::draw(
            std::slice::from_ref(&self.gc),
            &bands,
            "Heap and pauses over time",
            scales,
            series(0),
        )
    }
}

/// A rotated log can begin days into its JVM's life, which would leave the chart nearly empty.
fn from_first_event(gc: &ExecutorTimeline) -> ExecutorTimeline {
    let mut gc = gc.clone();
    let heap = gc.heap.iter_mut().map(|point| &mut point.at_ms);
    let stops = gc
        .pauses
        .iter_mut()
        .map(|pause| &mut pause.at_ms)
        .chain(gc.stalls.iter_mut().map(|stall| &mut stall.0));
    let times: Vec<_> = heap.chain(stops).collect();
    let first_ms = times
        .iter()
        .map(|at_ms| **at_ms)
        .fold(f64::INFINITY, f64::min);
    times.into_iter().for_each(|at_ms| *at_ms -= first_ms);
    gc
}

pub(super) fn of_application(
    application: &ApplicationAnalysis,
    jvms: &[JvmAnalysis],
    budget_bytes: usize,
) -> Timelines {
    let timelines = &application.timelines;
    let placed = timelines
        .iter()
        .filter_map(|line| Lane::new(Some(&line.gc.executor), &line.gc, Some(&line.stages)));
    let unplaced = application.executors.iter().filter_map(|executor| {
        let jvm = jvms
            .get(executor.gc_log?)
            .filter(|_| timelines.iter().all(|line| line.gc.executor != executor.id))?;
        Lane::new(Some(&executor.id), &jvm.timeline, None)
    });
    draw(
        placed.chain(unplaced).collect(),
        application.duration_ms as f64,
        budget_bytes,
    )
}

pub(super) fn of_jvm(jvm: &JvmAnalysis, budget_bytes: usize) -> Timelines {
    draw(
        Lane::new(None, &jvm.timeline, None).into_iter().collect(),
        0.0,
        budget_bytes,
    )
}

/// The worst lane is drawn whatever the budget.
fn draw(mut lanes: Vec<Lane>, until_ms: f64, budget_bytes: usize) -> Timelines {
    lanes.sort_by(|a, b| b.stopped_ms.total_cmp(&a.stopped_ms));
    let all: Vec<_> = lanes.iter().map(|lane| lane.gc.as_ref()).collect();
    let [narrow, wide] = [WIDTH, WIDE].map(|width| Scales::shared_by(&all, until_ms, width));
    let (mut figures, mut spent_bytes) = (Vec::new(), 0);
    for (at, lane) in lanes.iter().take(MOST_CHARTS).enumerate() {
        let (narrow, wide) = (
            lane.draw(&narrow),
            (at < WIDE_CHARTS).then(|| lane.draw(&wide)),
        );
        let wide = wide
            .filter(|wide| spent_bytes + narrow.size_bytes() + wide.size_bytes() <= budget_bytes);
        spent_bytes += narrow.size_bytes() + wide.as_ref().map_or(0, Chart::size_bytes);
        if at > 0 && spent_bytes > budget_bytes {
            break;
        }
        figures.push(Figure {
            caption: lane.caption(),
            narrow,
            wide,
        });
    }
    Timelines {
        has_stages: lanes.iter().any(|lane| lane.stages.is_some()),
        more: left_out(lanes.len(), figures.len(), "executor")
            .map(|more| format!("And {more}, with less GC.")),
        figures,
    }
}
