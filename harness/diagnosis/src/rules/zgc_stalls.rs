//! Threads allocate faster than ZGC frees, and have to wait for it.

use gcbench_logs::gc::{Collector, Stall};

use super::support::{Facts, JvmView, Remedy, Rule, Suspect, larger_heap, time};

pub(super) const RULE: Rule = Rule {
    name: "zgc-stalls",
    remedy: Remedy::Collector,
    claims: &["zgc-stalls"],
    find: |facts| {
        facts
            .jvms
            .iter()
            .filter_map(|jvm| check(facts, jvm))
            .collect()
    },
};

fn check(facts: &Facts<'_>, jvm: &JvmView<'_>) -> Option<Suspect> {
    let stalls = &jvm.log.stalls;
    if jvm.log.collector != Some(Collector::Zgc) {
        return None;
    }
    let longest_ms = stalls
        .iter()
        .map(|stall| stall.duration_ms)
        .reduce(f64::max)?;
    let lost_ms = covered_ms(stalls);
    let evidence = format!(
        "Threads of {} waited for memory {} times, for up to {}. At least one was waiting for {}. Pause times leave this out.",
        jvm.name(),
        stalls.len(),
        time(longest_ms),
        jvm.loss(lost_ms),
    );
    let advice = "ZGC needs spare heap and spare CPU to keep up. Enlarge the heap, or run fewer tasks on it. For a batch \
                  job, also compare G1 and Parallel, which pause for longer but may finish sooner.";
    let suspect =
        jvm.cost(facts, lost_ms)?
            .says("Allocation stalls under ZGC".to_owned(), evidence, advice);
    Some(suspect.tests(jvm.heap_bytes.map(|bytes| larger_heap(bytes, 2.0))))
}

/// Threads stall together, so their sum would overstate the time lost.
fn covered_ms(stalls: &[Stall]) -> f64 {
    let mut spans: Vec<(f64, f64)> = stalls
        .iter()
        .filter_map(|stall| Some((stall.at_ms?, stall.duration_ms)))
        .collect();
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut covered_ms, mut reached_ms) = (0.0, f64::NEG_INFINITY);
    for (at_ms, duration_ms) in spans {
        covered_ms += (at_ms + duration_ms - at_ms.max(reached_ms)).max(0.0);
        reached_ms = reached_ms.max(at_ms + duration_ms);
    }
    stalls
        .iter()
        .map(|stall| stall.duration_ms)
        .fold(covered_ms, f64::max)
}
