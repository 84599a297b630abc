//! Many tasks run at once on a heap that leaves each of them little.

use gcbench_model::units::{GIB, Unit};

use super::support::{Facts, Remedy, Rule, StageView, Suspect, size};

pub(super) const RULE: Rule = Rule {
    name: "too-many-slots",
    remedy: Remedy::Sizing,
    claims: &["fat-executor"],
    find: |facts| {
        facts
            .pressured_stages()
            .filter_map(|stage| check(facts, stage))
            .collect()
    },
};

const MIN_RUNNING_TASKS: f64 = 3.0;
const ENOUGH_BYTES_PER_TASK: u64 = GIB;

fn check(facts: &Facts<'_>, view: &StageView<'_>) -> Option<Suspect> {
    let (executor, running) = view.concurrency()?;
    let executor = facts.executor(executor)?;
    let bytes_per_task = (facts.heap_bytes as f64 / running) as u64;
    if running < MIN_RUNNING_TASKS || bytes_per_task >= ENOUGH_BYTES_PER_TASK {
        return None;
    }
    let cores = executor.cores.unwrap_or(running.ceil() as u32);
    let fewer = (cores / 2).max(1);
    let evidence = format!(
        "Executor {} ran {} tasks at once on average in a {} heap, which is {} for each. {}. That the tasks crowd each \
         other is inferred: Spark does not log what their own objects take.",
        executor.id,
        Unit::Count.show(running),
        size(facts.heap_bytes),
        size(bytes_per_task),
        view.gc_clause(),
    );
    let advice = format!(
        "Lower each executor's cores from {cores} to {fewer} and keep its heap. Add executors to win back the parallelism."
    );
    let suspect = view.cause(facts)?.inferred(true).on_executor(&executor.id);
    Some(
        suspect
            .says("Too many tasks share one heap".to_owned(), evidence, advice)
            .tests([("cluster.cores", fewer.to_string())]),
    )
}
