//! The words of `analyze --suggest`.

use gcbench_diagnosis::Suggestion;

/// The text of the scenario file.
pub fn suggested_scenario(suggestion: &Suggestion) -> String {
    suggestion.toml.clone()
}

/// What the scenario tests and what is left to do, for the terminal.
pub fn suggestion_summary(suggestion: &Suggestion) -> String {
    suggestion.sentence.clone()
}
