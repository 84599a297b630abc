//! The names of the files that make up one rolling or Databricks log, and their order.

use super::warning::Warning;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part<'a> {
    /// `events_<number>_<application>`. A compacted part stands for all parts up to its number.
    Rolling { number: u64, compacted: bool },
    /// The empty `appstatus_<application>`.
    Status,
    /// Databricks' `eventlog-YYYY-MM-DD--HH-MM`.
    Dated(&'a str),
    /// Databricks' `eventlog`.
    Latest,
}

/// What all parts of one log share, if a file of this name can be such a part.
pub fn log_key(file_name: &str) -> Option<&str> {
    let (_, key) = parse(file_name)?;
    Some(key)
}

/// Whether the name has a number or a date, as only a part of a longer log does.
pub fn is_numbered(file_name: &str) -> bool {
    matches!(
        parse(file_name),
        Some((Part::Rolling { .. } | Part::Dated(_), _))
    )
}

fn parse(file_name: &str) -> Option<(Part<'_>, &str)> {
    // Spark replaces the dots in an application's id.
    let stem = file_name.split('.').next()?;
    if let Some(rest) = stem.strip_prefix("events_") {
        let (number, application) = rest.split_once('_')?;
        let number = number.parse().ok()?;
        let compacted = file_name.split('.').any(|extension| extension == "compact");
        Some((Part::Rolling { number, compacted }, application))
    } else if let Some(application) = stem.strip_prefix("appstatus_") {
        Some((Part::Status, application))
    } else if let Some(date) = stem.strip_prefix("eventlog-") {
        is_date(date).then_some((Part::Dated(date), ""))
    } else {
        (stem == "eventlog").then_some((Part::Latest, ""))
    }
}

fn is_date(text: &str) -> bool {
    text.contains("--") && text.chars().all(|c| c == '-' || c.is_ascii_digit())
}

/// The indices of the files to read, in order, and warnings about those that are missing.
pub fn in_order(file_names: &[&str]) -> (Vec<usize>, Vec<Warning>) {
    let mut parts = Vec::new();
    for (index, name) in file_names.iter().enumerate() {
        if let Some((part, _)) = parse(name)
            && part != Part::Status
        {
            parts.push((part, index));
        }
    }
    parts.sort();

    let mut warnings = Vec::new();
    if let Some(last) = parts.iter().rposition(|(part, _)| is_compacted(part)) {
        parts.drain(..last);
        let part = file_names[parts[0].1].to_owned();
        warnings.push(Warning::Compacted { part });
    }

    let mut distinct: Vec<(Part, usize)> = Vec::new();
    for (part, index) in parts {
        match distinct.last() {
            Some((previous, kept)) if *previous == part => warnings.push(Warning::DuplicatePart {
                part: file_names[index].to_owned(),
                kept: file_names[*kept].to_owned(),
            }),
            _ => distinct.push((part, index)),
        }
    }

    let mut order = Vec::new();
    let mut expected = 1;
    for (part, index) in distinct {
        order.push(index);
        let Part::Rolling { number, compacted } = part else {
            continue;
        };
        if number > expected && !compacted {
            warnings.push(Warning::MissingParts {
                first: expected,
                last: number - 1,
                before: file_names[index].to_owned(),
            });
        }
        expected = number.saturating_add(1);
    }
    (order, warnings)
}

fn is_compacted(part: &Part) -> bool {
    matches!(part, Part::Rolling { compacted, .. } if *compacted)
}
