//! The executors' JVM options.

use gcbench_model::jvm_flags::collector_selected_by;

use super::error::{Place, Problem, quoted};

/// Whether `option` bears on the choice of collector in a way that `jvm.collector` cannot say.
pub(super) fn steers_collector(option: &str) -> bool {
    let turned_off = option
        .strip_prefix("-XX:-")
        .and_then(|flag| collector_selected_by(&format!("-XX:+{flag}")));
    turned_off.is_some()
        || [
            "-XX:+UseEpsilonGC",
            "-XX:+UseParallelOldGC",
            "-XX:+UseParNewGC",
        ]
        .contains(&option)
}

pub(super) fn check(options: &[String], place: &Place) -> Result<(), Problem> {
    for option in options {
        if option.starts_with("-Xmx") || option.starts_with("-XX:MaxHeapSize=") {
            let problem = place.problem(format!(
                "`jvm.options` cannot set the heap's size with {}",
                quoted(option)
            ));
            return Err(problem.help("set `cluster.heap`, from which Spark makes `-Xmx`"));
        }
        if option.trim().is_empty() {
            return Err(place.problem("`jvm.options` has an empty option"));
        }
        if option.starts_with("-X") && option.contains(" -X") {
            let problem = place.problem("an item of `jvm.options` holds several options");
            return Err(problem.help(
                "give each its own item, or write them all as one string without the brackets",
            ));
        }
    }
    let mut collectors = options
        .iter()
        .filter_map(|option| collector_selected_by(option));
    match collectors
        .next()
        .and_then(|first| Some((first, collectors.find(|other| *other != first)?)))
    {
        Some((first, other)) => Err(place.problem(format!(
            "`jvm.options` names two collectors, {first} and {other}"
        ))),
        None => Ok(()),
    }
}
