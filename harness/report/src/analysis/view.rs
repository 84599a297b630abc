//! The words and tables of an analysis, which are the same in every format.

use std::collections::HashSet;
use std::path::Path;

use gcbench_diagnosis::analysis::{
    Analysis, ApplicationAnalysis, Finding, JvmAnalysis, StageAnalysis,
};
use gcbench_model::units::Unit;
use serde::Serialize;

use super::findings::{FindingsView, gravest, severity_tone};
use super::room::{Room, first_messages};
use super::tables::{self, Listing};
use crate::text::{counted, shortened};
use crate::tone::Tone;

const TITLE_CHARS: usize = 160;

/// What a report is about, worst first.
pub(super) struct Ranking<'a> {
    pub(super) applications: Vec<&'a ApplicationAnalysis>,
    /// Those that belong to no executor. The others are shown with theirs.
    pub(super) jvms: Vec<&'a JvmAnalysis>,
}

impl Ranking<'_> {
    pub(super) fn of(analysis: &Analysis) -> Ranking<'_> {
        let mut applications: Vec<_> = analysis.applications.iter().collect();
        worst_first(&mut applications, |application| {
            (&application.findings, application.gc_share)
        });
        let matched: HashSet<_> = applications
            .iter()
            .flat_map(|it| &it.executors)
            .filter_map(|it| it.gc_log)
            .collect();
        let alone = analysis
            .gc_logs
            .iter()
            .enumerate()
            .filter(|(at, _)| !matched.contains(at));
        let mut jvms: Vec<_> = alone.map(|(_, jvm)| jvm).collect();
        worst_first(&mut jvms, |jvm| (&jvm.findings, jvm.pause_total_ms));
        Ranking { applications, jvms }
    }
}

/// By the gravest finding, and then by a figure that is never negative, so that its bits sort as it
/// does.
fn worst_first<T>(items: &mut [&T], key: fn(&T) -> (&[Finding], Option<f64>)) {
    items.sort_by_cached_key(|item| {
        let (findings, figure) = key(item);
        std::cmp::Reverse((
            gravest(findings),
            figure.map(|figure| figure.abs().to_bits()),
        ))
    });
}

#[derive(Serialize)]
pub(super) struct AnalysisView {
    pub(super) title: String,
    /// Whether there is more than one subject, so that the report opens with `rankings`.
    pub(super) several: bool,
    pub(super) rankings: Vec<Listing>,
    /// Says that only the worst have a part of their own.
    pub(super) cut: Option<String>,
    /// The applications, and then the GC logs.
    pub(super) subjects: Vec<Subject>,
    pub(super) warnings: Vec<String>,
}

/// An application, or a GC log that belongs to no executor.
#[derive(Serialize)]
pub(super) struct Subject {
    anchor: String,
    pub(super) title: String,
    pub(super) byline: String,
    /// The path, unless that is the title.
    pub(super) source: Option<String>,
    pub(super) tone: Tone,
    pub(super) headline: String,
    /// Each is a label and its value.
    pub(super) figures: Vec<(&'static str, String)>,
    pub(super) findings: FindingsView,
    pub(super) listings: Vec<Listing>,
    settings: Option<Listing>,
    pub(super) notes: Vec<String>,
}

impl AnalysisView {
    pub(super) fn new(analysis: &Analysis, ranking: &Ranking, room: &Room) -> AnalysisView {
        let Ranking { applications, jvms } = ranking;
        let of_applications = applications.iter().take(room.detailed).enumerate();
        let of_jvms = jvms.iter().take(room.detailed).enumerate();
        let subjects: Vec<_> = of_applications
            .map(|(at, application)| {
                Subject::of_application(at, application, &analysis.gc_logs, room)
            })
            .chain(of_jvms.map(|(at, jvm)| Subject::of_jvm(at, jvm, room)))
            .collect();
        let counts = [(applications.len(), "application"), (jvms.len(), "GC log")];
        let counts: Vec<_> = counts
            .into_iter()
            .filter(|it| it.0 > 0)
            .map(|(count, noun)| counted(count, noun))
            .collect();
        let rankings = [
            tables::applications(applications, room).filter(|_| applications.len() > 1),
            tables::gc_logs(jvms, room).filter(|_| jvms.len() > 1),
        ];
        AnalysisView {
            title: match subjects.as_slice() {
                [] => "No logs".to_owned(),
                [only] => only.title.clone(),
                _ => counts.join(" and "),
            },
            several: subjects.len() != 1,
            rankings: rankings.into_iter().flatten().collect(),
            cut: (subjects.len() < applications.len() + jvms.len()).then(|| {
                format!(
                    "The worst {} follow in full. For any other, analyze its log alone.",
                    subjects.len()
                )
            }),
            subjects,
            warnings: first_messages(
                &crate::logs::warnings(&analysis.warnings),
                room.notes,
                "warning",
            ),
        }
    }
}

impl Subject {
    fn of_application(
        at: usize,
        application: &ApplicationAnalysis,
        jvms: &[JvmAnalysis],
        room: &Room,
    ) -> Subject {
        let name = tables::application_name(application);
        let byline = [
            application.app_id.clone().filter(|id| id != name),
            application
                .spark_version
                .as_ref()
                .map(|version| format!("Spark {version}")),
            application.collector.map(|collector| collector.to_string()),
            (!application.completed).then(|| "unfinished".to_owned()),
        ];
        let total = |figure: fn(&StageAnalysis) -> u64| {
            Some(
                application
                    .stages
                    .iter()
                    .map(|stage| figure(stage) as f64)
                    .sum::<f64>(),
            )
        };
        let figures = [
            (
                "Duration",
                Unit::Millis,
                Some(application.duration_ms as f64),
            ),
            ("GC share", Unit::Share, application.gc_share),
            ("GC time", Unit::Millis, total(|stage| stage.jvm_gc_time_ms)),
            (
                "Task time",
                Unit::Millis,
                total(|stage| stage.executor_run_time_ms),
            ),
            (
                "Disk spill",
                Unit::Bytes,
                total(|stage| stage.disk_spilled_bytes).filter(|&bytes| bytes > 0.0),
            ),
        ];
        let listings = [
            tables::stages(application, room),
            tables::executors(application, jvms, room),
            tables::freezes(application, room),
        ];
        Subject {
            anchor: tables::anchor("application", at),
            title: shortened(name, TITLE_CHARS),
            byline: joined(byline),
            source: source(&application.source, name),
            tone: tone(&application.findings),
            headline: application.headline.clone(),
            figures: known(figures),
            findings: FindingsView::new(&application.findings, room),
            listings: listings.into_iter().flatten().collect(),
            settings: tables::settings(application, room),
            notes: first_messages(&application.notes, room.notes, "note"),
        }
    }

    fn of_jvm(at: usize, jvm: &JvmAnalysis, room: &Room) -> Subject {
        let name = Path::new(&jvm.source)
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or(&jvm.source);
        let byline = [
            Some(
                jvm.app_id
                    .as_ref()
                    .map_or("GC log".to_owned(), |id| format!("GC log of {id}")),
            ),
            jvm.collector.map(|collector| collector.to_string()),
            jvm.java_version
                .as_ref()
                .map(|version| format!("Java {version}")),
        ];
        let figures = [
            ("Duration", Unit::Millis, jvm.duration_ms),
            (
                "Pauses",
                Unit::Count,
                jvm.pause_count.map(|count| count as f64),
            ),
            ("Paused", Unit::Millis, jvm.pause_total_ms),
            ("Longest pause", Unit::Millis, jvm.pause_max_ms),
            ("99th percentile", Unit::Millis, jvm.pause_p99_ms),
            (
                "Full GCs",
                Unit::Count,
                jvm.full_gc_count.map(|count| count as f64),
            ),
            ("Stalled", Unit::Millis, jvm.stall_ms.filter(|&ms| ms > 0.0)),
            (
                "Peak after GC",
                Unit::Bytes,
                jvm.live_heap_bytes.map(|bytes| bytes as f64),
            ),
            (
                "Heap limit",
                Unit::Bytes,
                jvm.max_heap_bytes.map(|bytes| bytes as f64),
            ),
        ];
        Subject {
            anchor: tables::anchor("gc-log", at),
            title: shortened(name, TITLE_CHARS),
            byline: joined(byline),
            source: source(&jvm.source, name),
            tone: tone(&jvm.findings),
            headline: jvm.headline.clone(),
            figures: known(figures),
            findings: FindingsView::new(&jvm.findings, room),
            listings: Vec::new(),
            settings: None,
            notes: Vec::new(),
        }
    }
}

/// Never good: a log without findings may only have been too short to judge.
fn tone(findings: &[Finding]) -> Tone {
    gravest(findings).map_or(Tone::Neutral, severity_tone)
}

fn source(path: &str, title: &str) -> Option<String> {
    (path != title).then(|| shortened(path, 2 * TITLE_CHARS))
}

fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts
        .into_iter()
        .flatten()
        .map(|part| shortened(&part, TITLE_CHARS))
        .collect::<Vec<_>>()
        .join(" · ")
}

fn known(
    figures: impl IntoIterator<Item = (&'static str, Unit, Option<f64>)>,
) -> Vec<(&'static str, String)> {
    figures
        .into_iter()
        .filter_map(|(label, unit, value)| Some((label, unit.show(value?))))
        .collect()
}
