//! What a comparison keeps of each application, so that no two sets of logs need to be in memory
//! together.

use std::path::PathBuf;

use gcbench_model::measure::{self, Span, TrialLogs};
use gcbench_model::metric::{Metric, Metrics};
use gcbench_model::run::Run;
use gcbench_model::timeline::Timeline;
use gcbench_model::trial::{Outcome, Trial};
use indexmap::IndexMap;

use super::stages::{self, Profile};

/// Properties that name an application or its hosts, and so differ between any two.
const OWN_TO_AN_APPLICATION: [&str; 10] = [
    "spark.app.",
    "spark.driver.host",
    "spark.driver.port",
    "spark.driver.appUIAddress",
    "spark.ui.proxyBase",
    "spark.org.apache.hadoop.",
    "spark.yarn.app.",
    "spark.repl.class.",
    "spark.kubernetes.driver.pod.name",
    "spark.kubernetes.executor.podNamePrefix",
];

/// One side of a comparison.
#[derive(Debug, Clone, Default)]
pub struct Group {
    pub name: String,
    pub observations: Vec<Observation>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Observation {
    pub(super) started_ms: i64,
    pub(super) ended_well: bool,
    /// Why its figures cannot be relied on.
    pub(super) fault: Option<String>,
    pub(super) answer: Option<String>,
    pub(super) output: Option<String>,
    pub(super) metrics: Metrics,
    /// Those of its scenario, if it was a trial.
    pub(super) settings: Option<IndexMap<String, String>>,
    /// Spark's own, and the versions.
    pub(super) properties: IndexMap<String, String>,
    pub(super) machine: Option<String>,
    pub(super) stages: Profile,
    timeline: Option<Timeline>,
}

impl Observation {
    pub fn of_trial(run: &Run, trial: &Trial, logs: &TrialLogs) -> Observation {
        let (settings, measurement) = (&run.plan.cells[trial.cell].settings, &trial.measurement);
        let ended_well = trial.outcome == Outcome::Ok;
        let (machine, runner) = (&run.machine, run.runner.name());
        let model = machine.cpu_model.as_deref().unwrap_or(&machine.arch);
        Observation {
            started_ms: trial.started.as_millisecond(),
            ended_well,
            fault: measurement
                .mismatches
                .first()
                .or(measurement.gaps.first().filter(|_| ended_well))
                .cloned(),
            answer: trial.answer.clone(),
            output: trial.output.clone(),
            metrics: measurement.metrics.clone(),
            settings: Some(settings.normal_form()),
            machine: Some(format!(
                "the {runner} runner on {} CPUs of {model}",
                machine.cpus
            )),
            ..Observation::of_span(trial.round, Span::of(settings, logs).as_ref(), logs)
        }
    }

    fn of_span(round: u32, span: Option<&Span>, logs: &TrialLogs) -> Observation {
        let (Some(application), Some(span)) = (&logs.application, span) else {
            return Observation::default();
        };
        let is_shared = |name: &String| {
            !OWN_TO_AN_APPLICATION
                .iter()
                .any(|own| name.starts_with(own))
        };
        let versions = [
            ("Spark", &application.spark_version),
            ("Java", &application.java_version),
        ];
        let versions = versions
            .into_iter()
            .filter_map(|(name, version)| Some((name.to_owned(), version.clone()?)));
        Observation {
            started_ms: span.start_ms,
            properties: versions
                .chain(application.properties.clone())
                .filter(|(name, _)| is_shared(name))
                .collect(),
            stages: stages::profile(application, span),
            timeline: (!logs.gc.is_empty()).then(|| measure::timeline(round, span, logs)),
            ..Observation::default()
        }
    }
}

impl Group {
    pub fn named(name: &str) -> Group {
        Group {
            name: name.to_owned(),
            ..Group::default()
        }
    }

    /// Whether an application is on both sides.
    pub fn overlaps(&self, other: &Group) -> bool {
        let is_same = |a: &Observation, b: &Observation| {
            (a.started_ms, &a.metrics) == (b.started_ms, &b.metrics)
        };
        self.observations
            .iter()
            .any(|own| other.observations.iter().any(|theirs| is_same(own, theirs)))
    }

    pub fn of_logs(
        name: String,
        trials: Vec<(PathBuf, TrialLogs)>,
        mut warnings: Vec<String>,
    ) -> Group {
        let (mut observations, mut seen) = (Vec::new(), Vec::new());
        for (source, logs) in trials {
            let (Some(application), Some(span)) = (&logs.application, Span::of_logs(&logs)) else {
                warnings.push(format!("{} ran no job, and is left out.", source.display()));
                continue;
            };
            // A copy would pass for a second sample that agrees perfectly.
            let identity = (
                application.app_id.clone(),
                application.attempt_id.clone(),
                span.start_ms,
            );
            if seen.contains(&identity) {
                warnings.push(format!(
                    "{} is a copy of another log, and is left out.",
                    source.display()
                ));
                continue;
            }
            seen.push(identity);
            let metrics = measure::figures(application, &span, &logs);
            observations.push(Observation {
                ended_well: application.ended_at_ms.is_some()
                    && metrics.get(Metric::FailedJobs) == Some(0.0),
                fault: application
                    .warnings
                    .first()
                    .map(|fault| format!("in {}, {fault}", source.display())),
                metrics,
                ..Observation::of_span(observations.len() as u32 + 1, Some(&span), &logs)
            });
        }
        Group {
            name,
            observations,
            warnings,
        }
    }

    pub(super) fn finished(&self) -> impl Iterator<Item = &Observation> {
        self.observations
            .iter()
            .filter(|observation| observation.ended_well)
    }

    /// The output of its applications, if there are several and all gave the same.
    pub(super) fn repeated_output(&self) -> Option<&String> {
        let first = self.finished().next()?.output.as_ref();
        first.filter(|_| {
            self.finished().count() > 1 && self.finished().all(|it| it.output.as_ref() == first)
        })
    }

    /// That of the application with the median wall time.
    pub(super) fn typical_timeline(&self) -> Option<&Timeline> {
        let mut timelines: Vec<&Timeline> = self
            .finished()
            .filter_map(|it| it.timeline.as_ref())
            .collect();
        timelines.sort_by(|a, b| a.span_ms.total_cmp(&b.span_ms));
        timelines.get(timelines.len() / 2).copied()
    }
}
