//! Stars out the secrets in text that an error shows. Every byte keeps its offset, so spans stay
//! true.

use std::ops::Range;

use gcbench_logs::secret::{holds_secret, is_secret, redact_arguments};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::MAX_NESTING;

/// Hides the values that are secrets, even those that run over several lines, as far as the TOML
/// can be read.
pub(super) fn document(text: &str) -> String {
    let mut secrets = Vec::new();
    for (key, value) in DeTable::parse_recoverable(text).0.get_ref() {
        find(value, is_secret(key.get_ref(), ""), 0, &mut secrets);
    }
    let mut bytes = text.as_bytes().to_vec();
    for span in secrets {
        let secret = bytes.get_mut(span).unwrap_or_default();
        secret
            .iter_mut()
            .filter(|byte| !b"\r\n".contains(byte))
            .for_each(|byte| *byte = b'*');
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
                find(
                    value,
                    named_secret || is_secret(key.get_ref(), ""),
                    depth + 1,
                    secrets,
                );
            }
        }
        DeValue::Array(items) => {
            let words: Vec<String> = items
                .iter()
                .map(|item| item.get_ref().as_str().unwrap_or_default().to_owned())
                .collect();
            let hidden = redact_arguments(&words, |word| format!("{word}*"));
            for ((item, word), hidden) in items.iter().zip(&words).zip(&hidden) {
                find(item, named_secret || word != hidden, depth + 1, secrets);
            }
        }
        scalar if named_secret || scalar.as_str().is_some_and(holds_secret) => {
            secrets.push(value.span())
        }
        _ => {}
    }
}

/// Hides the rest of a line from where a secret may start. Covers comments, broken TOML and
/// arguments.
pub(super) fn line(line: &str) -> String {
    let is_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let after_secret_key = line
        .match_indices(['=', ':', ' ', '\t'])
        .map(|(at, _)| at)
        .find(|&at| {
            let key = line[..at]
                .trim_end_matches(['"', '\''])
                .rsplit(|c| !is_name(c))
                .next()
                .unwrap_or_default();
            is_secret(key, "")
        });
    let holds = |text: &str| holds_secret(&text.replace(['"', '\'', ',', '[', ']'], " "));
    let shown = after_secret_key.map_or(line.len(), |at| {
        at + if line[at..].starts_with(" = ") { 3 } else { 1 }
    });
    // Without the separator, which would make the key itself look like a secret.
    let before = &line[..after_secret_key.unwrap_or(line.len())];
    let shown = match holds(before) {
        true => before
            .find('=')
            .filter(|&at| !holds(&before[..at]))
            .map_or(0, |at| at + 1),
        false => shown,
    };
    format!("{}{}", &line[..shown], "*".repeat(line.len() - shown))
}
