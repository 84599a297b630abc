//! Keeps users' text as text in a terminal, a shell and Markdown.

use gcbench_logs::gc::PauseKind;

/// Whether a character could move the cursor, end a line, or reorder the text around it.
fn steers(c: char) -> bool {
    let is_bidi_mark = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}');
    c.is_control() || is_bidi_mark || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Users' text made safe for a terminal: control characters and bidi overrides are shown as
/// escapes.
pub fn plain(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            safe.extend(c.escape_default())
        } else {
            safe.push(c)
        }
    }
    safe
}

/// One argument as it must be typed in a shell, on one line.
pub(crate) fn shell_word(word: &str) -> String {
    match shlex::try_quote(word) {
        Ok(quoted) if !word.contains(steers) => quoted.into_owned(),
        // Ordinary quotes would leave the control characters raw.
        _ => format!("$'{}'", word.as_bytes().escape_ascii()),
    }
}

/// Text that means only itself anywhere in a line of Markdown, a table's cell included.
pub(crate) fn markdown(text: &str) -> String {
    let text = plain(text);
    let text = text.trim();
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        if is_markup(before, c, after) {
            safe.push('\\');
        }
        safe.push(c);
    }
    safe
}

/// Whether Markdown would give `c` a meaning between `before` and `after`.
fn is_markup(before: &str, c: char, after: &str) -> bool {
    match c {
        '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' | '@' => true,
        '_' => {
            !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
        }
        '-' | '+' | '=' => before.is_empty() && !after.starts_with(char::is_numeric),
        ':' => after.starts_with("//"),
        '.' => before.ends_with("www") || numbers_a_list(before, after),
        ')' => numbers_a_list(before, after),
        _ => false,
    }
}

fn numbers_a_list(before: &str, after: &str) -> bool {
    before.bytes().all(|byte| byte.is_ascii_digit()) && (after.is_empty() || after.starts_with(' '))
}

/// A run of backticks, at least `least` long, that nothing in `text` can close.
fn backticks_around(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// A Markdown code span. Not for tables, where a `|` ends it.
pub(crate) fn code_span(text: &str) -> String {
    let text = plain(text);
    let ticks = backticks_around(&text, 1);
    let pad = if text.is_empty() || text.contains('`') {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A fenced block of shell, whose words have been through [`shell_word`].
pub(crate) fn shell_fence(lines: &str) -> String {
    let ticks = backticks_around(lines, 3);
    format!("{ticks}sh\n{lines}\n{ticks}")
}

pub(crate) fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    match chars.next() {
        Some(first) => format!("{}{}", first.to_uppercase(), chars.as_str()),
        None => String::new(),
    }
}

/// As in `1 round` and `3 rounds`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// At most `most` characters, with the middle left out: both ends of a path or a name tell it from
/// others.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let count = text.chars().count();
    if count <= most {
        return text.to_owned();
    }
    let start_chars = (most - 1) / 2;
    let end_chars = most - 1 - start_chars;
    let start: String = text.chars().take(start_chars).collect();
    let end: String = text.chars().skip(count - end_chars).collect();
    format!("{start}…{end}")
}

/// As in `1, 2, 3 and 7 more`.
pub(crate) fn listed(items: &[impl ToString], most: usize) -> String {
    let shown: Vec<String> = items.iter().take(most).map(ToString::to_string).collect();
    let shown = shown.join(", ");
    if items.len() > most {
        format!("{shown} and {} more", items.len() - most)
    } else {
        shown
    }
}

pub(crate) fn pause_kind(kind: PauseKind) -> &'static str {
    match kind {
        PauseKind::Young => "Young",
        PauseKind::Mixed => "Mixed",
        PauseKind::Full => "Full",
        PauseKind::Degenerated => "Degenerated",
        PauseKind::Phase => "Phase of a concurrent cycle",
    }
}
