//! Whether a job chooses its own number of executors.

use std::collections::BTreeMap;

pub const ENABLED: &str = "spark.dynamicAllocation.enabled";

/// Whether Spark takes this value of [`ENABLED`] for true.
pub fn turns_it_on(value: &str) -> bool {
    value.trim().eq_ignore_ascii_case("true")
}

pub fn is_on(properties: &BTreeMap<String, String>) -> bool {
    properties.get(ENABLED).is_some_and(|it| turns_it_on(it))
}

/// Spark starts with the largest of these two bounds and `spark.executor.instances`.
pub fn least_at_the_start(properties: &BTreeMap<String, String>) -> u32 {
    let bound = |name: &str| {
        let text = properties.get(&format!("spark.dynamicAllocation.{name}"));
        text.and_then(|it| it.trim().parse().ok()).unwrap_or(0)
    };
    u32::max(bound("initialExecutors"), bound("minExecutors"))
}
