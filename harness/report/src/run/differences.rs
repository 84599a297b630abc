//! How the baseline's trials were not the user's real job.

use gcbench_model::production::Difference;

use crate::table::{Entry, Table};
use crate::text::plain;

fn sides(difference: &Difference) -> [String; 2] {
    let of_flags = difference.setting.ends_with("JavaOptions");
    let shown = |value: &Option<String>, word: &str| match value {
        Some(flags) if of_flags => format!("{word} {flags}"),
        None if of_flags => String::new(),
        Some(value) if value.is_empty() => "empty".to_owned(),
        Some(value) => value.clone(),
        None => "not set".to_owned(),
    };
    [
        shown(&difference.production, "has"),
        shown(&difference.trial, "adds"),
    ]
}

fn line(difference: &Difference) -> String {
    let change = match (
        difference.setting.ends_with("JavaOptions"),
        &difference.production,
        &difference.trial,
    ) {
        (true, Some(lost), Some(added)) => format!("leaves out {lost}; adds {added}"),
        (true, Some(lost), None) => format!("leaves out {lost}"),
        (true, None, Some(added)) => format!("adds {added}"),
        _ => sides(difference).join(" → "),
    };
    plain(&format!("  {}: {change}", difference.setting))
}

/// For the terminal. `None` if there is none.
pub fn differences(differences: &[Difference]) -> Option<String> {
    let lines: Vec<String> = differences.iter().map(line).collect();
    (!lines.is_empty()).then(|| {
        format!(
            "How the baseline differs from your job:\n{}",
            lines.join("\n")
        )
    })
}

pub(super) fn table(differences: &[Difference]) -> Option<Table> {
    let row = |difference: &Difference| {
        let texts = [difference.setting.clone()]
            .into_iter()
            .chain(sides(difference));
        texts.map(|text| Entry::text(plain(&text))).collect()
    };
    (!differences.is_empty()).then(|| {
        Table::of_known(
            &["What", "Your job", "The baseline"],
            differences.iter().map(row).collect(),
        )
    })
}
