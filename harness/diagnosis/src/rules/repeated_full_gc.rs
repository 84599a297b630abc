//! The whole heap is collected again and again, with the application stopped.

use gcbench_logs::gc::Collector;
use gcbench_model::units::jvm_size;

use crate::analysis::Figure::{Bytes, Millis, Text, Whole};
use crate::analysis::Template;
use crate::facts::{Facts, JvmFacts};
use crate::numbers::ratio;
use crate::rule::{
    Candidate, Check, Cost, Remedy, Rule, larger_heap, mark_earlier, relieve_full_heap,
};

pub(super) const RULE: Rule = Rule {
    name: "repeated-full-gc",
    remedy: Remedy::Collector,
    claims: &["g1-ihop", "bigger-heap"],
    check: Check::EachJvm(check),
};

const TITLE: Template = Template::new(RULE.name, "Full GCs keep recurring");
const FULL_GCS: Template = Template::new(
    "full-gcs",
    "{count} full GCs stopped {jvm} for {loss}. The longest took {longest}.",
);
const LIVE_DATA: Template = Template::new(
    "live-data",
    "The median one left {live} in use, of a {heap} heap.",
);
const START_AT_FULL_SIZE: Template = Template::new(
    "start-at-full-size",
    "Most of them came before the heap had grown to its limit. Start it at full size with {flag}.",
);
const PROMOTE_LESS: Template = Template::new(
    "promote-less",
    "Objects reach the old generation faster than it is cleared. Hold less in each task, with \
     more partitions or fewer cores, or enlarge the heap.",
);

const MIN_FULL_GCS: usize = 3;
/// A heap below this share of its limit is still growing.
const GROWN_SHARE: f64 = 0.75;

fn check(facts: &Facts<'_>, jvm: &JvmFacts<'_>) -> Option<Candidate> {
    if jvm.full_gcs.len() < MIN_FULL_GCS {
        return None;
    }
    let (mut lost_ms, mut longest_ms) = (0.0, 0.0_f64);
    for pause in &jvm.full_gcs {
        lost_ms += pause.duration_ms;
        longest_ms = longest_ms.max(pause.duration_ms);
    }

    let mut found = Candidate::new(Cost::in_jvm(facts, jvm, lost_ms)?, TITLE.with([]));
    found.evidence.push(FULL_GCS.with([
        ("count", Whole(jvm.full_gcs.len() as u64)),
        ("jvm", jvm.name()),
        ("loss", jvm.loss(lost_ms)),
        ("longest", Millis(longest_ms)),
    ]));
    if let Some((live_bytes, heap_bytes)) = jvm.live_bytes().zip(jvm.heap_bytes) {
        let live = LIVE_DATA.with([("live", Bytes(live_bytes)), ("heap", Bytes(heap_bytes))]);
        found.evidence.push(live);
    }
    advise(&mut found, facts, jvm);
    Some(found)
}

fn advise(found: &mut Candidate, facts: &Facts<'_>, jvm: &JvmFacts<'_>) {
    if relieve_full_heap(found, jvm) {
        return;
    }
    if let Some(max_bytes) = jvm.log.max_heap_bytes
        && came_while_growing(jvm, max_bytes)
    {
        let flag = format!("-Xms{}", jvm_size(max_bytes));
        found.test_with("jvm.options", &flag);
        let advice = START_AT_FULL_SIZE.with([("flag", Text(flag))]);
        found.advice.push(advice);
    } else if jvm.log.collector == Some(Collector::G1) {
        mark_earlier(found, facts);
    } else {
        found.advice.push(PROMOTE_LESS.with([]));
        if let Some(heap_bytes) = jvm.heap_bytes {
            found.test_with("cluster.heap", larger_heap(heap_bytes, 1.5));
        }
    }
}

/// A heap that starts small is collected in full each time that it has to grow.
fn came_while_growing(jvm: &JvmFacts<'_>, max_bytes: u64) -> bool {
    let mut early = 0;
    for pause in &jvm.full_gcs {
        if let Some(collection) = jvm.collection(pause)
            && let Some(bytes) = collection.capacity_bytes
            && ratio(bytes, max_bytes) < GROWN_SHARE
        {
            early += 1;
        }
    }
    early * 2 > jvm.full_gcs.len()
}
