//! A scenario that tests the top advice against the job's current settings.

mod carried;
mod current;
mod flags;
mod job;
mod text;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use gcbench_model::memory::{MIN_HEAP_BYTES, worth_growing_to};
use gcbench_model::settings::Settings;
use gcbench_model::units::{MIB, jvm_size, parse_size};
use gcbench_scenario::{self as scenario, Request};

use self::current::Current;
use super::pressure::{HIGH_GC, LEAST_RUN_MS, LOW_GC, Share};
use super::{headline, setup};
use crate::analysis::{Analysis, ApplicationAnalysis, Finding, Severity};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suggestion {
    /// The text of a scenario file.
    pub toml: String,
    /// What it tests and what is left to do, for the terminal.
    pub sentence: String,
}

struct Goal {
    metric: &'static str,
    expect: &'static str,
    says: &'static str,
}

const FASTER: Goal = Goal {
    metric: "wall_ms",
    expect: "lower",
    says: "The advised settings make the job faster",
};
const CALMER: Goal = Goal {
    metric: "pause_total_ms",
    expect: "lower",
    says: "The advised settings shorten GC pauses",
};
const NO_SLOWER: Goal = Goal {
    metric: "wall_ms",
    expect: "no-higher",
    says: "A smaller heap does not slow the job",
};

struct Test {
    rule: &'static str,
    experiment: BTreeMap<String, String>,
    goal: Goal,
    /// The greater comes first: whether it should save time, how grave the finding is, and whether
    /// it is a cause.
    rank: (bool, Severity, bool),
}

impl Test {
    fn change(&self) -> String {
        self.experiment
            .iter()
            .map(|(name, value)| format!("{name} = {value}"))
            .collect::<Vec<_>>()
            .join(" and ")
    }
}

/// `exists` is asked about the absolute path of the job's jar or script. `None` if there is nothing
/// to test.
pub fn suggest(analysis: &Analysis, exists: &dyn Fn(&Path) -> bool) -> Option<Suggestion> {
    let applications = analysis.applications.iter().map(|application| {
        let pressure = pressure(application);
        (
            &application.source,
            Current::of_application(application, analysis, exists),
            &application.findings,
            pressure,
        )
    });
    let alone = analysis
        .gc_logs
        .iter()
        .filter(|jvm| jvm.app_id.is_none() && jvm.executor.is_none())
        .map(|jvm| {
            (
                &jvm.source,
                Current::of_jvm(jvm),
                &jvm.findings,
                headline::is_under_pressure(jvm).then_some(Severity::Warning),
            )
        });
    let subjects = applications
        .chain(alone)
        .filter_map(|(source, current, findings, pressure)| {
            let tests = tests(&current, findings, pressure);
            let rank = tests.iter().map(|test| test.rank).max()?;
            Some((rank, source, current, tests))
        });
    let mut subjects: Vec<_> = subjects.collect();
    subjects.sort_by_key(|(rank, ..)| Reverse(*rank));
    subjects.into_iter().find_map(|(_, source, mut current, tests)| {
        keep_accepted_conf(&mut current);
        let test =
            tests.iter().find(|test| cells(&current, test).is_some_and(|cells| cells.first() != cells.last()))?;
        let (workload, todo) = text::workload(&current, exists);
        let (change, rule) = (test.change(), test.rule);
        let toml = text::scenario(&current, test, &workload);
        let missing = if toml.contains("# MISSING: ") { " Put back what it marks as MISSING." } else { "" };
        let sentence =
            format!("The scenario tests {change}, aimed at {rule}, against the settings in {source}. {todo}{missing}");
        Some(Suggestion { toml, sentence })
    })
}

/// Stages that are each too short for a finding can still add up to pressure.
fn pressure(application: &ApplicationAnalysis) -> Option<Severity> {
    let shares = application.stages.iter().map(|it| Share {
        gc_ms: it.jvm_gc_time_ms,
        run_ms: it.executor_run_time_ms,
    });
    let overall = shares.fold(Share::default(), Share::plus);
    let is_inflated = application.collector.is_some_and(setup::is_concurrent);
    let adds_up = !is_inflated && overall.is_high() && overall.run_ms >= LEAST_RUN_MS;
    let gravest = application
        .findings
        .iter()
        .find(|finding| finding.rule == HIGH_GC);
    gravest
        .map(|finding| finding.severity)
        .or(adds_up.then_some(Severity::Info))
}

/// In the order to try them.
fn tests(current: &Current, findings: &[Finding], pressure: Option<Severity>) -> Vec<Test> {
    // A concurrent collector's pauses are short whatever the load, and fewer slots shorten pauses
    // even if the job slows.
    let goal = |rule: &str, experiment: &BTreeMap<String, String>| {
        let is_about_time =
            ["skew", "spill"].contains(&rule) || experiment.contains_key("cluster.cores");
        if is_about_time || setup::is_concurrent(current.collector) {
            FASTER
        } else {
            CALMER
        }
    };
    let heap =
        |bytes: u64| BTreeMap::from([("cluster.heap".to_owned(), jvm_size(bytes - bytes % MIB))]);
    let causes = findings
        .iter()
        .filter(|finding| !finding.experiment.is_empty())
        .map(|cause| Test {
            rule: cause.rule,
            experiment: cause.experiment.clone(),
            goal: goal(cause.rule, &cause.experiment),
            rank: (true, cause.severity, true),
        });
    let mut tests: Vec<Test> = causes.collect();
    if let Some(severity) = pressure {
        let experiment = heap(worth_growing_to(
            current.heap_bytes,
            current.heap_bytes.saturating_add(current.heap_bytes / 2),
        ));
        tests.push(Test {
            rule: HIGH_GC,
            goal: goal(HIGH_GC, &experiment),
            experiment,
            rank: (true, severity, false),
        });
    } else if findings.iter().any(|it| it.rule == LOW_GC)
        && findings.iter().all(|it| it.severity == Severity::Info)
    {
        let experiment = heap((current.heap_bytes / 4 * 3).max(MIN_HEAP_BYTES));
        tests.push(Test {
            rule: LOW_GC,
            experiment,
            goal: NO_SLOWER,
            rank: (false, Severity::Info, false),
        });
    }
    // Little GC is no sign of room to spare in an application that failed: it may have died of its
    // first large object.
    let shrinks_heap = |test: &Test| {
        test.experiment
            .get("cluster.heap")
            .is_some_and(|heap| parse_size(heap).is_ok_and(|it| it < current.heap_bytes))
    };
    tests.retain(|test| !(current.had_failures && shrinks_heap(test)));
    tests
}

/// The settings of the two cells, or `None` if the planner refuses the scenario.
fn cells(current: &Current, test: &Test) -> Option<Vec<Settings>> {
    let text = text::scenario(
        current,
        test,
        &format!("app = \"job.py\"\n{}", text::own_keys(current)),
    );
    Some(
        scenario::plan(&Request::of_text(&text))
            .ok()?
            .plan
            .cells
            .into_iter()
            .map(|cell| cell.settings)
            .collect(),
    )
}

/// A log can hold values that Spark never read, or that only an older Spark takes.
fn keep_accepted_conf(current: &mut Current) {
    let unchanged = Test {
        rule: LOW_GC,
        experiment: BTreeMap::new(),
        goal: NO_SLOWER,
        rank: Default::default(),
    };
    if cells(current, &unchanged).is_some() {
        return;
    }
    // In reverse, so that `spark.memory.offHeap.size` is there before the `enabled` that needs it.
    for (key, value) in std::mem::take(&mut current.carried.conf).into_iter().rev() {
        current.carried.conf.insert(key.clone(), value);
        if cells(current, &unchanged).is_none() {
            current
                .carried
                .missing
                .extend(current.carried.conf.remove_entry(&key));
        }
    }
}
