//! Spark's own pool takes so much of the heap that the collector has no room to work.

use crate::analysis::Figure::{Bytes, Text};
use crate::analysis::Template;
use crate::facts::{DEFAULT_FRACTION, Facts, StageFacts};
use crate::numbers::{total, typical};
use crate::rule::{Candidate, Check, Cost, Remedy, Rule, gc_share};

pub(super) const RULE: Rule = Rule {
    name: "high-memory-fraction",
    remedy: Remedy::Sizing,
    claims: &["fraction-high"],
    check: Check::EachStageUnderPressure(check),
};

const TITLE: Template = Template::new(
    RULE.name,
    "The memory fraction leaves the heap too little room",
);
const POOL_USE: Template = Template::new(
    "pool-use",
    "spark.memory.fraction is {fraction}, which lets caches and execution take {pool} of the \
     {heap} heap. They took about {used}, where the default would stop them at {default_pool}.",
);
const LOWER_FRACTION: Template = Template::new(
    "lower-memory-fraction",
    "Lower spark.memory.fraction to {fraction}. Less will be cached and more may spill, so check \
     the wall time too.",
);

/// From here on, a full pool can outgrow an old generation of two thirds of the heap.
const HIGH_FRACTION: f64 = 0.7;

fn check(facts: &Facts<'_>, stage: &StageFacts<'_>) -> Option<Candidate> {
    let fraction = facts.fraction();
    if fraction < HIGH_FRACTION {
        return None;
    }
    let pool_bytes = facts.pool_bytes(fraction);
    let default_bytes = facts.pool_bytes(DEFAULT_FRACTION);
    let used_bytes = used_bytes(facts, stage)?.min(pool_bytes);
    // The fraction is only a ceiling: lowering it changes nothing for a job that stays below the
    // lower one.
    if used_bytes <= default_bytes {
        return None;
    }

    let mut found = Candidate::new(Cost::of_pressure(facts, stage)?, TITLE.with([]));
    found.evidence.push(POOL_USE.with([
        ("fraction", Text(fraction.to_string())),
        ("pool", Bytes(pool_bytes)),
        ("heap", Bytes(facts.heap_bytes)),
        ("used", Bytes(used_bytes)),
        ("default_pool", Bytes(default_bytes)),
    ]));
    found.evidence.push(gc_share(stage));
    let advice = LOWER_FRACTION.with([("fraction", Text(DEFAULT_FRACTION.to_string()))]);
    found.advice.push(advice);
    found.test_with("spark.memory.fraction", DEFAULT_FRACTION);
    Some(found)
}

/// The storage and execution memory that one executor held on its heap.
fn used_bytes(facts: &Facts<'_>, stage: &StageFacts<'_>) -> Option<u64> {
    let caches = facts.caches_during(stage);
    let mut storage_bytes = total(&caches, |cache| cache.bytes.unwrap_or(0));
    if caches.iter().any(|cache| cache.bytes.is_none()) {
        storage_bytes = storage_bytes.max(facts.sampled_storage_bytes().unwrap_or(0));
    }
    if facts.is_on("spark.memory.offHeap.enabled") {
        return Some(storage_bytes);
    }
    let task_bytes = typical(&stage.tasks, |task| task.metrics.peak_execution_bytes)?;
    let (_, running_tasks) = stage.concurrency()?;
    Some(storage_bytes.saturating_add((task_bytes as f64 * running_tasks) as u64))
}
