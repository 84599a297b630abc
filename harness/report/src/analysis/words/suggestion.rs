//! The words of `analyze --suggest`.

use gcbench_diagnosis::{JobState, Suggestion};

/// What the scenario tests and what is left to do, for the terminal.
pub fn suggestion_summary(suggestion: &Suggestion) -> String {
    let mut changes = Vec::new();
    for (name, value) in &suggestion.changes {
        changes.push(format!("{name} = {value}"));
    }
    let mut summary = format!(
        "The scenario tests {}, aimed at {}, against the settings in {}. ",
        changes.join(" and "),
        suggestion.rule,
        suggestion.source
    );
    summary += match suggestion.job {
        JobState::Found => {
            "Check the job's arguments: the log does not show where one with a space in it ends."
        }
        JobState::Redacted => {
            "Check the job's arguments, and put back the secrets that were redacted."
        }
        JobState::NotFound => {
            "Your job was not found on this machine, so the built-in cache workload stands in: \
             put your job in [workload] first."
        }
    };
    if suggestion.has_missing_values {
        summary += " Put back what it marks as MISSING.";
    }
    summary
}
