//! recommended.conf

use gcbench_logs::secret::REDACTED;

use super::CURRENT;
use crate::memory::Container;
use crate::plan::Plan;
use crate::summarize::changes;
use crate::units::jvm_size;

/// What [`crate::settings::Settings::spark_properties`] and the lines below stand for.
const AS_PROPERTIES: [&str; 7] =
    ["spark.", "jvm.", "cluster.heap", "cluster.memory", "cluster.cores", "cluster.driver_heap", "cluster.executors"];

/// The settings of the cell `name`, for `spark-submit --properties-file`.
pub fn recommended_conf(plan: &Plan, name: &str) -> Option<String> {
    let (current, settings) =
        (&plan.cells[CURRENT].settings, &plan.cells.iter().find(|cell| cell.name == name)?.settings);
    let mut lines = vec![format!("# {} gcbench recommends {}.", escaped(&plan.title), escaped(name))];
    for change in changes(&current.normal_form(), &settings.normal_form()) {
        let follows_cores =
            change.setting == "cluster.cpus" && settings.cluster.cpus == f64::from(settings.cluster.cores);
        if !follows_cores && !AS_PROPERTIES.iter().any(|start| change.setting.starts_with(start)) {
            let value = change.candidate.as_deref().unwrap_or("nothing");
            lines.push(escaped(&format!(
                "# No Spark property says this, so set it yourself: {} = {value}",
                change.setting
            )));
        }
    }
    let mut properties = settings.spark_properties();
    let cluster = &settings.cluster;
    properties.insert("spark.executor.instances".to_owned(), cluster.executors.to_string());
    properties.insert("spark.cores.max".to_owned(), (cluster.executors * cluster.cores).to_string());
    // The winner may have needed all the room that it had beside its heap.
    let container = Container::of(cluster.heap_bytes, &settings.conf);
    if cluster.memory_bytes > container.bytes {
        let overhead_bytes = container.overhead_bytes + cluster.memory_bytes - container.bytes;
        properties.insert("spark.executor.memoryOverhead".to_owned(), jvm_size(overhead_bytes));
    } else if cluster.memory_bytes < container.bytes {
        // Only the Docker runner shows that so little is enough.
        let [own, default] = [cluster.memory_bytes, container.bytes].map(jvm_size);
        lines.push(format!("# cluster.memory is {own}, but Spark asks for {default} unless you lower its overhead."));
    }
    lines.extend(properties.iter().map(|(name, value)| {
        let line = format!("{}={}", escaped(name).replace(':', "\\:"), escaped(value));
        if value.contains(REDACTED) { format!("# Put the secret back: {line}") } else { line }
    }));
    Some(lines.join("\n") + "\n")
}

/// Only what Java's reader would take amiss, so that people can read the file too. Spark reads it as UTF-8.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r")
}
