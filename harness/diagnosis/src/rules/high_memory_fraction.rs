//! Spark's own pool takes so much of the heap that the collector has no room to work.

use super::support::{
    DEFAULT_FRACTION, Facts, Remedy, Rule, StageView, Suspect, median, size, total,
};

pub(super) const RULE: Rule = Rule {
    name: "high-memory-fraction",
    remedy: Remedy::Sizing,
    claims: &["fraction-high"],
    find: |facts| {
        facts
            .pressured_stages()
            .filter_map(|stage| check(facts, stage))
            .collect()
    },
};

/// From here on, a full pool can outgrow an old generation of two thirds of the heap.
const HIGH_FRACTION: f64 = 0.7;

fn check(facts: &Facts<'_>, view: &StageView<'_>) -> Option<Suspect> {
    let fraction = facts.fraction();
    if fraction < HIGH_FRACTION {
        return None;
    }
    let (pool_bytes, default_bytes) = (
        facts.pool_bytes(fraction),
        facts.pool_bytes(DEFAULT_FRACTION),
    );
    let used_bytes = used_bytes(facts, view)?.min(pool_bytes);
    // The fraction is only a ceiling: lowering it changes nothing for a job that stays below the
    // lower one.
    if used_bytes <= default_bytes {
        return None;
    }
    let evidence = format!(
        "spark.memory.fraction is {fraction}, which lets caches and execution take {} of the {} heap. They took about \
         {}, where the default would stop them at {}. {}.",
        size(pool_bytes),
        size(facts.heap_bytes),
        size(used_bytes),
        size(default_bytes),
        view.gc_clause(),
    );
    let advice = format!(
        "Lower spark.memory.fraction to {DEFAULT_FRACTION}. Less will be cached and more may spill, so check the wall time too."
    );
    let suspect = view.cause(facts)?.says(
        "The memory fraction leaves the heap too little room".to_owned(),
        evidence,
        advice,
    );
    Some(suspect.tests([("spark.memory.fraction", DEFAULT_FRACTION.to_string())]))
}

fn used_bytes(facts: &Facts<'_>, view: &StageView<'_>) -> Option<u64> {
    let sampled = || {
        view.caches(facts)
            .any(|cache| cache.bytes.is_none())
            .then(|| facts.sampled_storage_bytes())?
    };
    let storage_bytes =
        total(view.caches(facts).filter_map(|cache| cache.bytes)).max(sampled().unwrap_or(0));
    if facts.is_on("spark.memory.offHeap.enabled") {
        return Some(storage_bytes);
    }
    let task_bytes = median(
        view.tasks
            .iter()
            .map(|task| task.metrics.peak_execution_bytes),
    )?;
    Some(storage_bytes.saturating_add((task_bytes as f64 * view.concurrency()?.1) as u64))
}
