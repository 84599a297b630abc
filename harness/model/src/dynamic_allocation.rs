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
