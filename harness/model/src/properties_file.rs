//! Writes the files that `spark-submit --properties-file` reads, which are in UTF-8.

/// Only what Java's reader would take amiss, so that people can read the file too.
pub fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('\n', "\\n")
        .replace('\r', "\\r")
}

pub fn line(name: &str, value: &str) -> String {
    format!("{}={}", escaped(name).replace(':', "\\:"), escaped(value))
}

pub fn text<'p>(properties: impl IntoIterator<Item = (&'p String, &'p String)>) -> String {
    let mut text = String::new();
    for (name, value) in properties {
        text += &line(name, value);
        text.push('\n');
    }
    text
}
