//! One executor is slow at the same work as the others.

use std::collections::HashMap;

use gcbench_logs::event::Task;

use crate::analysis::Figure::{Millis, Text, Whole};
use crate::analysis::{Caveat, Template};
use crate::facts::{Facts, StageFacts};
use crate::numbers::typical;
use crate::rule::{Candidate, Check, Cost, Remedy, Rule};

pub(super) const RULE: Rule = Rule {
    name: "straggler",
    remedy: Remedy::Sizing,
    claims: &["straggler", "speculation"],
    check: Check::Everything(check_all),
};

const TITLE: Template = Template::new(RULE.name, "Executor {id} is slower than the others");
const SLOWER: Template = Template::new(
    "slower-executor",
    "In {stage}, the median of {count} tasks on executor {id} took {time}, with {gc} of GC. On \
     the other executors it took {usual_time}, with {usual_gc} of GC, for a like amount of input.",
);
const INSPECT_HEAP: Template = Template::new(
    "inspect-heap",
    "Find what this executor holds that the others do not, such as cached blocks or a static map: \
     take a heap histogram with jcmd PID GC.class_histogram. Speculation can rerun its tasks \
     elsewhere meanwhile.",
);
const INSPECT_HOST: Template = Template::new(
    "inspect-host",
    "Check the executor's host for a busy CPU, a slow disk or a slow network. Speculation can \
     rerun its tasks elsewhere.",
);

/// Fewer slow tasks than this are skew or chance.
const MIN_TASKS: usize = 3;
const TIME_FACTOR: u64 = 2;
const MAX_DATA_FACTOR: f64 = 1.5;

/// The medians of one executor's tasks.
struct Medians {
    executor: u32,
    tasks: u64,
    run_ms: u64,
    gc_ms: u64,
    bytes: u64,
}

fn check_all(facts: &Facts<'_>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let Some(application) = facts.application else {
        return candidates;
    };
    // A JVM's first tasks are slow because they load and compile the code.
    let mut warm_at_ms = HashMap::new();
    for task in &application.tasks {
        let first_end = warm_at_ms.entry(task.executor);
        first_end.or_insert(task.finished_at_ms);
    }
    for stage in &facts.stages {
        candidates.extend(check(facts, stage, &warm_at_ms));
    }
    candidates
}

fn check(
    facts: &Facts<'_>,
    stage: &StageFacts<'_>,
    warm_at_ms: &HashMap<u32, i64>,
) -> Option<Candidate> {
    let mut others = Vec::new();
    for (executor, tasks) in stage.tasks_by_executor() {
        others.extend(medians(executor, tasks, warm_at_ms[&executor]));
    }
    others.sort_by_key(|it| it.run_ms);
    let slowest = others.pop()?;
    let usual_ms = typical(&others, |it| it.run_ms)?;
    let usual_gc_ms = typical(&others, |it| it.gc_ms)?;
    let usual_bytes = typical(&others, |it| it.bytes)?;

    let is_slow = slowest.run_ms / TIME_FACTOR >= usual_ms.max(1);
    let has_like_work = slowest.bytes.max(usual_bytes) as f64
        <= MAX_DATA_FACTOR * slowest.bytes.min(usual_bytes) as f64;
    // Where many executors are slow, none of them is the straggler.
    let also_slow = others
        .iter()
        .filter(|it| it.run_ms / TIME_FACTOR >= usual_ms);
    if !is_slow || !has_like_work || also_slow.count() * 4 > others.len() {
        return None;
    }

    let extra_ms = slowest.run_ms - usual_ms;
    let is_gc = slowest.gc_ms.saturating_sub(usual_gc_ms) >= extra_ms / 2;
    let lost_ms = stage.wall_part_ms(extra_ms.saturating_mul(slowest.tasks));
    let mut cost = Cost::in_stage(facts, stage, lost_ms, is_gc)?;
    if is_gc && !cost.explains_gc() {
        cost.caveat = Some(Caveat::OnlyOneExecutor);
    }

    let id = &facts.executor(slowest.executor)?.id;
    let mut found = Candidate::new(cost, TITLE.with([("id", Text(id.clone()))]));
    found.executor = Some(id.clone());
    found.evidence.push(SLOWER.with([
        ("stage", stage.name()),
        ("count", Whole(slowest.tasks)),
        ("id", Text(id.clone())),
        ("time", Millis(slowest.run_ms as f64)),
        ("gc", Millis(slowest.gc_ms as f64)),
        ("usual_time", Millis(usual_ms as f64)),
        ("usual_gc", Millis(usual_gc_ms as f64)),
    ]));
    let advice = if is_gc { INSPECT_HEAP } else { INSPECT_HOST };
    found.advice.push(advice.with([]));
    if !facts.is_on("spark.speculation") {
        found.test_with("spark.speculation", true);
    }
    Some(found)
}

/// Of the tasks that ran once the executor was warm. `None` if those are too few.
fn medians(executor: u32, mut tasks: Vec<&Task>, warm_at_ms: i64) -> Option<Medians> {
    // Spark launches the next task a moment before it stamps the last one as finished, so a task's
    // middle decides, and not its launch.
    tasks.retain(|task| task.launched_at_ms.midpoint(task.finished_at_ms) > warm_at_ms);
    if tasks.len() < MIN_TASKS {
        return None;
    }
    Some(Medians {
        executor,
        tasks: tasks.len() as u64,
        run_ms: typical(&tasks, |task| task.metrics.run_time_ms)?,
        gc_ms: typical(&tasks, |task| task.metrics.gc_time_ms)?,
        bytes: typical(&tasks, bytes_read)?,
    })
}

fn bytes_read(task: &&Task) -> u64 {
    let read = &task.metrics;
    read.input_bytes.saturating_add(read.shuffle_read_bytes)
}
