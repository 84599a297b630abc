//! G1 had no free region to copy live objects into.

use gcbench_logs::gc::PauseKind;

use super::repeated_full_gc::{earlier_marking, is_short_of_heap};
use super::support::{Facts, JvmView, Remedy, Rule, Suspect};

pub(super) const RULE: Rule = Rule {
    name: "evacuation-failure",
    remedy: Remedy::Collector,
    claims: &["g1-ihop", "bigger-heap"],
    find: |facts| {
        facts
            .jvms
            .iter()
            .filter_map(|jvm| check(facts, jvm))
            .collect()
    },
};

const MIN_FAILURES: usize = 2;

fn check(facts: &Facts<'_>, jvm: &JvmView<'_>) -> Option<Suspect> {
    let (mut failures, mut full_gcs, mut lost_ms, mut follows_failure) = (0, 0, 0.0, false);
    for pause in jvm.forced_pauses() {
        let is_fallback = follows_failure && pause.kind == PauseKind::Full;
        failures += usize::from(pause.evacuation_failed);
        full_gcs += usize::from(is_fallback);
        lost_ms += if pause.evacuation_failed || is_fallback {
            pause.duration_ms
        } else {
            0.0
        };
        follows_failure = pause.evacuation_failed;
    }
    if failures < MIN_FAILURES {
        return None;
    }
    let evidence = format!(
        "G1 ran out of free regions in {failures} pauses of {}, and a full GC followed {full_gcs} of them. Together they took {}.",
        jvm.name(),
        jvm.loss(lost_ms),
    );
    let (advice, experiment) = is_short_of_heap(jvm).unwrap_or_else(|| earlier_marking(facts));
    let title = "G1 runs out of room to copy live objects".to_owned();
    Some(
        jvm.cost(facts, lost_ms)?
            .says(title, evidence, advice)
            .tests([experiment]),
    )
}
