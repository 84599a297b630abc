//! Many tasks run at once on a heap that leaves each of them little.

use gcbench_model::units::GIB;

use crate::analysis::Figure::{Bytes, Number, Text, Whole};
use crate::analysis::Template;
use crate::facts::{Facts, StageFacts};
use crate::rule::{Candidate, Check, Cost, Remedy, Rule, gc_share};

pub(super) const RULE: Rule = Rule {
    name: "too-many-slots",
    remedy: Remedy::Sizing,
    claims: &["fat-executor"],
    check: Check::EachStageUnderPressure(check),
};

const TITLE: Template = Template::new(RULE.name, "Too many tasks share one heap");
const HEAP_PER_TASK: Template = Template::new(
    "heap-per-task",
    "Executor {id} ran {running} tasks at once on average in a {heap} heap, which is {each} for \
     each.",
);
const INFERRED: Template = Template::new(
    "crowding-inferred",
    "That the tasks crowd each other is inferred: Spark does not log what their own objects take.",
);
const FEWER_CORES: Template = Template::new(
    "fewer-cores",
    "Lower each executor's cores from {from} to {to} and keep its heap. Add executors to win back \
     the parallelism.",
);

const MIN_RUNNING_TASKS: f64 = 3.0;
const ENOUGH_BYTES_PER_TASK: u64 = GIB;

fn check(facts: &Facts<'_>, stage: &StageFacts<'_>) -> Option<Candidate> {
    let (executor, running) = stage.concurrency()?;
    let executor = facts.executor(executor)?;
    let bytes_per_task = (facts.heap_bytes as f64 / running) as u64;
    if running < MIN_RUNNING_TASKS || bytes_per_task >= ENOUGH_BYTES_PER_TASK {
        return None;
    }

    let mut found = Candidate::new(Cost::of_pressure(facts, stage)?, TITLE.with([]));
    found.is_inferred = true;
    found.executor = Some(executor.id.clone());
    found.evidence.push(HEAP_PER_TASK.with([
        ("id", Text(executor.id.clone())),
        ("running", Number(running)),
        ("heap", Bytes(facts.heap_bytes)),
        ("each", Bytes(bytes_per_task)),
    ]));
    found.evidence.push(gc_share(stage));
    found.evidence.push(INFERRED.with([]));

    let cores = u64::from(executor.cores.unwrap_or(running.ceil() as u32));
    let fewer = (cores / 2).max(1);
    let advice = FEWER_CORES.with([("from", Whole(cores)), ("to", Whole(fewer))]);
    found.advice.push(advice);
    found.test_with("cluster.cores", fewer);
    Some(found)
}
