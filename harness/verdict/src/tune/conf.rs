//! recommended.conf

use gcbench_logs::secret::REDACTED;
use gcbench_model::properties_file;
use gcbench_model::run::Run;

use super::CURRENT;
use crate::paste;
use crate::summarize::changes;

/// What changes from the current settings to the cell `name`, as lines for a properties file.
pub fn recommended_conf(run: &Run, name: &str) -> Option<String> {
    let cells = &run.plan.cells;
    let (current, winner) = (
        &cells[CURRENT].settings,
        &cells.iter().find(|cell| cell.name == name)?.settings,
    );
    let paste = paste::between(run, current, winner);
    let mut notes = vec![
        format!("{} gcbench recommends {name}.", run.plan.title),
        // Spark reads no spark-defaults.conf beside a properties file.
        "These are only the changes. Add them to the end of the job's properties file, or give each as a --conf."
            .into(),
    ];
    let changed = changes(&current.normal_form(), &winner.normal_form());
    if changed.iter().any(|change| change.is_outside_spark()) {
        notes.push(
            "It also has changes that no Spark property makes, which the report lists.".to_owned(),
        );
    }
    notes.extend(paste.notes);
    let mut lines: Vec<String> = notes
        .iter()
        .map(|note| format!("# {}", properties_file::escaped(note)))
        .collect();
    for (name, value) in &paste.properties {
        let line = properties_file::line(name, value);
        lines.push(if value.contains(REDACTED) {
            format!("# Put the secret back: {line}")
        } else {
            line
        });
    }
    Some(lines.join("\n") + "\n")
}
