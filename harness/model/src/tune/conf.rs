//! recommended.conf

use gcbench_logs::secret::REDACTED;

use super::CURRENT;
use crate::plan::Plan;
use crate::summarize::changes;
use crate::units::jvm_size;

/// What [`crate::settings::Settings::spark_properties`] and the lines below stand for.
const AS_PROPERTIES: [&str; 6] =
    ["spark.", "jvm.", "cluster.heap", "cluster.cores", "cluster.driver_heap", "cluster.executors"];

/// The settings of the cell `name`, for `spark-submit --properties-file`.
pub fn recommended_conf(plan: &Plan, name: &str) -> Option<String> {
    let (current, settings) =
        (&plan.cells[CURRENT].settings, &plan.cells.iter().find(|cell| cell.name == name)?.settings);
    let mut lines = vec![format!("# {} gcbench recommends {}.", escaped(&plan.title), escaped(name))];
    for change in changes(&current.normal_form(), &settings.normal_form()) {
        let follows_cores =
            change.setting == "cluster.cpus" && settings.cluster.cpus == f64::from(settings.cluster.cores);
        if change.setting == "cluster.memory" {
            lines.push(format!("# Each executor had a memory limit of {}.", jvm_size(settings.cluster.memory_bytes)));
        } else if !follows_cores && !AS_PROPERTIES.iter().any(|start| change.setting.starts_with(start)) {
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
