//! The driver gave up on an executor whose heartbeats a GC pause held back.

use std::collections::HashMap;

use gcbench_logs::event::{Executor, TaskEnd};

use super::support::{Facts, HIGH_GC_SHARE, JvmView, Remedy, Rule, Suspect, percent, ratio, time};
use crate::analysis::Severity;

pub(super) const RULE: Rule = Rule {
    name: "executor-lost-to-pause",
    remedy: Remedy::Sizing,
    claims: &["pause-loses-executor"],
    find,
};

const TIMED_OUT: &str = "heartbeat timed out after ";
const FULL_HEAP_SHARE: f64 = 0.8;

fn find(facts: &Facts<'_>) -> Vec<Suspect> {
    let Some(application) = facts.application else {
        return Vec::new();
    };
    let jvms: HashMap<&str, &JvmView> = facts
        .jvms
        .iter()
        .filter_map(|jvm| Some((&*jvm.executor?.id, jvm)))
        .collect();
    let mut longest_lost_ms = HashMap::<u32, u64>::new();
    for task in application
        .tasks
        .iter()
        .filter(|task| task.end == TaskEnd::ExecutorLost)
    {
        let longest = longest_lost_ms.entry(task.executor).or_default();
        *longest = task
            .finished_at_ms
            .abs_diff(task.launched_at_ms)
            .max(*longest);
    }
    let executors = (0..).zip(&application.executors);
    executors
        .filter_map(|(index, executor)| {
            check(
                facts,
                executor,
                jvms.get(&*executor.id).copied(),
                longest_lost_ms.get(&index).copied().unwrap_or(0),
            )
        })
        .collect()
}

fn check(
    facts: &Facts<'_>,
    executor: &Executor,
    jvm: Option<&JvmView<'_>>,
    lost_work_ms: u64,
) -> Option<Suspect> {
    let (_, after) = executor.removed_reason.as_deref()?.split_once(TIMED_OUT)?;
    let silence_ms = after
        .split(' ')
        .next()?
        .parse::<u32>()
        .map(f64::from)
        .ok()?;
    let removed_ms = executor.removed_at_ms? as f64;
    let timed = jvm
        .filter(|jvm| jvm.log.pauses_logged)
        .and_then(|jvm| Some((jvm, removed_ms - jvm.epoch_offset_ms?)));

    let (mut needed_ms, mut measured) = (silence_ms, None);
    if let Some((jvm, until_ms)) = timed {
        let overlaps = jvm.log.pauses.iter().filter_map(|pause| {
            let overlap_ms = (pause.at_ms? + pause.duration_ms).min(until_ms)
                - pause.at_ms?.max(until_ms - silence_ms);
            (overlap_ms > 0.0).then_some((overlap_ms, pause.duration_ms))
        });
        let (paused_ms, longest_ms) = overlaps
            .fold((0.0, 0.0_f64), |(sum, longest), (overlap, whole)| {
                (sum + overlap, longest.max(whole))
            });
        needed_ms = needed_ms.max(longest_ms);
        if paused_ms >= silence_ms / 2.0 {
            let (paused, longest) = (time(paused_ms), time(longest_ms));
            measured = Some(format!(
                "GC pauses cover {paused} of that silence, and the longest lasted {longest}."
            ));
        } else if jvm
            .log
            .last_at_ms
            .is_some_and(|last_ms| last_ms > until_ms - silence_ms / 2.0)
        {
            // The JVM was running, so something else kept it silent.
            return None;
        }
    }
    let inferred = measured.is_none();
    let proof = measured.or_else(|| circumstances(executor, jvm))?;
    let id = &executor.id;
    let evidence = format!(
        "The driver removed executor {id} after {} without a heartbeat. {proof}",
        time(silence_ms)
    );
    let timeout = format!("{}s", (needed_ms * 2.0 / 1000.0).ceil());
    let advice = format!(
        "Shorten the pauses, by keeping fewer live objects on each executor. Until then, raise spark.network.timeout to \
         {timeout} so that the executor survives them."
    );
    // Where this is set, it decides in place of the network timeout.
    let own_timeout = "spark.storage.blockManagerHeartbeatTimeoutMs";
    let own_timeout = facts
        .property(own_timeout)
        .map(|_| (own_timeout, timeout.clone()));
    let stake_ms = silence_ms.max(lost_work_ms as f64);
    let suspect = Suspect::new(
        format!("executor {id}"),
        facts.severity(stake_ms).max(Severity::Warning),
        stake_ms,
        true,
    );
    let title = format!(
        "Executor {id} was {}lost to a GC pause",
        if inferred { "probably " } else { "" }
    );
    let suspect = suspect
        .inferred(inferred)
        .on_executor(id)
        .says(title, evidence, advice);
    Some(
        suspect
            .tests([("spark.network.timeout", timeout)])
            .tests(own_timeout),
    )
}

/// A JVM that is killed in a pause never logs it, and most executors have no GC log.
fn circumstances(executor: &Executor, jvm: Option<&JvmView<'_>>) -> Option<String> {
    let last_use = jvm.and_then(|jvm| {
        Some(ratio(
            jvm.log.collections.last()?.after_bytes,
            jvm.heap_bytes?,
        ))
    });
    let gc_share = ratio(executor.total_gc_time_ms, executor.total_run_time_ms);
    let sign = match last_use.filter(|share| *share >= FULL_HEAP_SHARE) {
        Some(share) => format!(
            "its last logged collection left the heap {} full",
            percent(share)
        ),
        None if gc_share > HIGH_GC_SHARE => {
            format!("GC had taken {} of its tasks' run time", percent(gc_share))
        }
        None => return None,
    };
    Some(format!(
        "No log shows the pause itself; it is inferred because {sign}."
    ))
}
