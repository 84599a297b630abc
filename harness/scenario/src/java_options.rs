//! Checks the executors' JVM options.

use gcbench_model::jvm_flags::collector_selected_by;

use crate::problem::{Place, Problem};
use crate::text::{quoted, starts_with_any};

/// These choose a collector that `jvm.collector` has no name for.
const OTHER_COLLECTORS: [&str; 3] = [
    "-XX:+UseEpsilonGC",
    "-XX:+UseParallelOldGC",
    "-XX:+UseParNewGC",
];

/// Whether `jvm.collector` can take the place of `option`.
pub(crate) fn selects_collector(option: &str) -> bool {
    collector_selected_by(option).is_some()
}

/// Whether `option` bears on the choice of collector in a way that `jvm.collector` cannot say.
pub(crate) fn steers_collector(option: &str) -> bool {
    match option.strip_prefix("-XX:-") {
        Some(turned_off) => selects_collector(&format!("-XX:+{turned_off}")),
        None => OTHER_COLLECTORS.contains(&option),
    }
}

pub(crate) fn check(options: &[String], place: &Place) -> Result<(), Problem> {
    let mut collectors = Vec::new();
    for option in options {
        check_one(option, place)?;
        collectors.extend(collector_selected_by(option));
    }
    collectors.dedup();
    if let [first, other, ..] = collectors[..] {
        let message = format!("`jvm.options` names two collectors, {first} and {other}");
        return Err(place.problem(message));
    }
    Ok(())
}

fn check_one(option: &str, place: &Place) -> Result<(), Problem> {
    if starts_with_any(option, &["-Xmx", "-XX:MaxHeapSize="]) {
        let message = format!(
            "`jvm.options` cannot set the heap's size with {}",
            quoted(option)
        );
        let help = "set `cluster.heap`, from which Spark makes `-Xmx`";
        return Err(place.problem(message).help(help));
    }
    if option.trim().is_empty() {
        return Err(place.problem("`jvm.options` has an empty option"));
    }
    if option.starts_with("-X") && option.contains(" -X") {
        let help = "give each its own item, or write them all as one string without the brackets";
        return Err(place
            .problem("an item of `jvm.options` holds several options")
            .help(help));
    }
    Ok(())
}
