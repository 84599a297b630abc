//! Writes options back as words, so that a run can record the command that repeats it.

/// `flag` before each of `values`.
pub(crate) fn flags<T: ToString>(flag: &str, values: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut words = Vec::new();
    for value in values {
        words.push(flag.to_owned());
        words.push(value.to_string());
    }
    words
}

/// Adds `options` at the end, or before the `spark-submit` line if there is one.
pub(crate) fn insert_options(command: &mut Vec<String>, options: Vec<String>) {
    let end = command.iter().take_while(|word| *word != "--").count();
    command.splice(end..end, options);
}
