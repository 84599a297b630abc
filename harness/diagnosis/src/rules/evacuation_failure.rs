//! G1 had no free region to copy live objects into.

use gcbench_logs::gc::PauseKind;

use crate::analysis::Figure::Whole;
use crate::analysis::Template;
use crate::facts::{Facts, JvmFacts};
use crate::rule::{Candidate, Check, Cost, Remedy, Rule, mark_earlier, relieve_full_heap};

pub(super) const RULE: Rule = Rule {
    name: "evacuation-failure",
    remedy: Remedy::Collector,
    claims: &["g1-ihop", "bigger-heap"],
    check: Check::EachJvm(check),
};

const TITLE: Template = Template::new(RULE.name, "G1 runs out of room to copy live objects");
const FAILURES: Template = Template::new(
    "evacuation-failures",
    "G1 ran out of free regions in {failures} pauses of {jvm}, and a full GC followed {full_gcs} \
     of them. Together they took {loss}.",
);

const MIN_FAILURES: u64 = 2;

fn check(facts: &Facts<'_>, jvm: &JvmFacts<'_>) -> Option<Candidate> {
    let (mut failures, mut full_gcs, mut lost_ms) = (0, 0, 0.0);
    let mut follows_failure = false;
    for pause in &jvm.forced_pauses {
        let is_fallback = follows_failure && pause.kind == PauseKind::Full;
        failures += u64::from(pause.evacuation_failed);
        full_gcs += u64::from(is_fallback);
        if pause.evacuation_failed || is_fallback {
            lost_ms += pause.duration_ms;
        }
        follows_failure = pause.evacuation_failed;
    }
    if failures < MIN_FAILURES {
        return None;
    }

    let mut found = Candidate::new(Cost::in_jvm(facts, jvm, lost_ms)?, TITLE.with([]));
    found.evidence.push(FAILURES.with([
        ("failures", Whole(failures)),
        ("jvm", jvm.name()),
        ("full_gcs", Whole(full_gcs)),
        ("loss", jvm.loss(lost_ms)),
    ]));
    if !relieve_full_heap(&mut found, jvm) {
        mark_earlier(&mut found, facts);
    }
    Some(found)
}
