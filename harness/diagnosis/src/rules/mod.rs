//! The rules that look for the causes of GC pressure, one to a file.

mod deserialized_cache;
mod evacuation_failure;
mod executor_lost_to_pause;
mod high_memory_fraction;
mod humongous_allocations;
mod large_broadcast;
mod python_udf;
mod repeated_full_gc;
mod skew;
mod spill;
mod straggler;
mod too_many_slots;
mod zgc_stalls;

use crate::rule::Rule;

/// Of two findings that rank the same, that of the earlier rule comes first.
pub(crate) const RULES: &[Rule] = &[
    skew::RULE,
    spill::RULE,
    deserialized_cache::RULE,
    large_broadcast::RULE,
    python_udf::RULE,
    too_many_slots::RULE,
    high_memory_fraction::RULE,
    straggler::RULE,
    executor_lost_to_pause::RULE,
    humongous_allocations::RULE,
    evacuation_failure::RULE,
    repeated_full_gc::RULE,
    zgc_stalls::RULE,
];
