//! Stars out the secrets in text that an error shows. Every byte keeps its offset, so spans stay
//! true.

use std::ops::Range;

use gcbench_logs::secret::{holds_secret, is_secret, redact_arguments};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::limits::MAX_NESTING;

/// Hides the values that are secrets, even those that run over several lines, as far as the TOML
/// can be read.
pub(crate) fn document(text: &str) -> String {
    let mut secrets = Vec::new();
    let (table, _errors) = DeTable::parse_recoverable(text);
    for (key, value) in table.get_ref() {
        find(value, is_secret(key.get_ref(), ""), 0, &mut secrets);
    }
    let mut bytes = text.as_bytes().to_vec();
    for span in secrets {
        for byte in bytes.get_mut(span).unwrap_or_default() {
            if !b"\r\n".contains(byte) {
                *byte = b'*';
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn find(
    value: &Spanned<DeValue>,
    named_secret: bool,
    depth: usize,
    secrets: &mut Vec<Range<usize>>,
) {
    match value.get_ref() {
        _ if depth > MAX_NESTING => secrets.push(value.span()),
        DeValue::Table(table) => {
            for (key, value) in table {
                let named_secret = named_secret || is_secret(key.get_ref(), "");
                find(value, named_secret, depth + 1, secrets);
            }
        }
        DeValue::Array(items) => {
            let mut words = Vec::new();
            for item in items {
                words.push(item.get_ref().as_str().unwrap_or_default().to_owned());
            }
            // A word can be a secret because of the one before it, as in `--password WORD`.
            let marked = redact_arguments(&words, |word| format!("{word}*"));
            for (index, item) in items.iter().enumerate() {
                let named_secret = named_secret || words[index] != marked[index];
                find(item, named_secret, depth + 1, secrets);
            }
        }
        scalar => {
            if named_secret || scalar.as_str().is_some_and(holds_secret) {
                secrets.push(value.span());
            }
        }
    }
}

/// Hides the rest of a line from where a secret may start. Covers comments, broken TOML and
/// arguments.
pub(crate) fn line(line: &str) -> String {
    let shown = shown_bytes(line);
    format!("{}{}", &line[..shown], "*".repeat(line.len() - shown))
}

fn shown_bytes(line: &str) -> usize {
    let key_end = end_of_secret_key(line);
    // Without the separator, which would make the key itself look like a secret.
    let before = &line[..key_end.unwrap_or(line.len())];
    if words_hold_secret(before) {
        return match before.find('=') {
            Some(at) if !words_hold_secret(&before[..at]) => at + 1,
            _ => 0,
        };
    }
    match key_end {
        Some(at) if line[at..].starts_with(" = ") => at + 3,
        Some(at) => at + 1,
        None => line.len(),
    }
}

/// Where the separator stands that follows the first name of a secret.
fn end_of_secret_key(line: &str) -> Option<usize> {
    for (at, _) in line.match_indices(['=', ':', ' ', '\t']) {
        let before = line[..at].trim_end_matches(['"', '\'']);
        let key = before.rsplit(ends_a_name).next().unwrap_or_default();
        if is_secret(key, "") {
            return Some(at);
        }
    }
    None
}

fn ends_a_name(c: char) -> bool {
    !c.is_alphanumeric() && !"._-".contains(c)
}

fn words_hold_secret(text: &str) -> bool {
    holds_secret(&text.replace(['"', '\'', ',', '[', ']'], " "))
}
