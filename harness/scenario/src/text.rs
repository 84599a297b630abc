//! What a user typed: how a message shows it, and what it may have meant.

use gcbench_logs::secret::{REDACTED, holds_secret};

const LONGEST_SHOWN: usize = 100;

/// A user's text for a message: short, in backticks, and without secrets or control characters.
pub fn quoted(text: &str) -> String {
    if holds_secret(text) && !text.contains(REDACTED) {
        return format!("`{REDACTED}`");
    }
    let mut shown = String::new();
    for (count, c) in text.chars().enumerate() {
        if count == LONGEST_SHOWN {
            shown.push_str("...");
            break;
        }
        shown.push(if c.is_control() { '\u{fffd}' } else { c });
    }
    format!("`{shown}`")
}

/// The name that `typed` most likely stands for: a few edits away, or the only one that contains
/// it.
pub(crate) fn nearest<'n>(
    typed: &str,
    names: impl IntoIterator<Item = &'n str>,
) -> Option<&'n str> {
    let typed = folded(typed);
    let mut closest = None;
    let mut fewest_edits = typed.len().div_ceil(3) + 1;
    let mut containing = Vec::new();
    for name in names {
        let known = folded(name);
        let edits = strsim::osa_distance(&typed, &known);
        if edits < fewest_edits {
            closest = Some(name);
            fewest_edits = edits;
        }
        if typed.len() > 1 && known.contains(&typed) {
            containing.push(name);
        }
    }
    match containing[..] {
        [only] => closest.or(Some(only)),
        _ => closest,
    }
}

/// Cut short, since the time to compare two names grows with both their lengths.
fn folded(name: &str) -> String {
    String::from_iter(name.chars().take(LONGEST_SHOWN)).to_lowercase()
}

pub(crate) fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

pub(crate) fn ends_with_any(text: &str, ends: &[&str]) -> bool {
    ends.iter().any(|end| text.ends_with(end))
}
