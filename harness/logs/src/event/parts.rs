//! The names of the files that make up one rolling or Databricks log, and their order.

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    /// `events_<number>_<application>`. A compacted part stands for all parts up to its number.
    Rolling { number: u64, compacted: bool },
    /// The empty `appstatus_<application>`.
    Status,
    /// Databricks' `eventlog-YYYY-MM-DD--HH-MM`.
    Dated(String),
    /// Databricks' `eventlog`.
    Latest,
}

impl Part {
    /// The part that a file of this name is, and a key that it shares with the other parts of its
    /// log.
    pub(crate) fn named(file_name: &str) -> Option<(Self, &str)> {
        // Spark replaces the dots in an application's id.
        let stem = file_name.split('.').next()?;
        if let Some(rest) = stem.strip_prefix("events_") {
            let (number, application) = rest.split_once('_')?;
            let compacted = file_name.split('.').any(|extension| extension == "compact");
            Some((
                Self::Rolling {
                    number: number.parse().ok()?,
                    compacted,
                },
                application,
            ))
        } else if let Some(application) = stem.strip_prefix("appstatus_") {
            Some((Self::Status, application))
        } else if let Some(date) = stem.strip_prefix("eventlog-") {
            let is_date = date.contains("--")
                && date
                    .bytes()
                    .all(|byte| byte == b'-' || byte.is_ascii_digit());
            is_date.then(|| (Self::Dated(date.to_owned()), ""))
        } else {
            (stem == "eventlog").then_some((Self::Latest, ""))
        }
    }
}

/// The files to read, in order, and warnings about those that are missing.
pub(crate) fn in_order<T>(
    files: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> (Vec<T>, Vec<String>) {
    let numbered = |file| {
        Part::named(&name(&file))
            .map(|(part, _)| part)
            .map(|part| (part, file))
    };
    let mut parts: Vec<_> = files
        .into_iter()
        .filter_map(numbered)
        .filter(|(part, _)| *part != Part::Status)
        .collect();
    parts.sort_by(|a, b| a.0.cmp(&b.0));
    let mut warnings = Vec::new();
    if let Some(last) = parts.iter().rposition(|(part, _)| {
        matches!(
            part,
            Part::Rolling {
                compacted: true,
                ..
            }
        )
    }) {
        parts.drain(..last);
        warnings.push(format!(
            "{}: the History Server compacted this log, so finished jobs and removed executors are missing",
            name(&parts[0].1)
        ));
    }
    parts.dedup_by(|(part, file), (kept_part, kept)| {
        let same = part == kept_part;
        if same {
            warnings.push(format!(
                "{}: skipped, as it is the same part as {}",
                name(file),
                name(kept)
            ));
        }
        same
    });
    let mut next = 1;
    for (part, file) in &parts {
        let &Part::Rolling { number, compacted } = part else {
            continue;
        };
        if number > next && !compacted {
            let missing = if number - next == 1 {
                format!("part {next} is")
            } else {
                format!("parts {next} to {} are", number - 1)
            };
            warnings.push(format!("{missing} missing before {}", name(file)));
        }
        next = number.saturating_add(1);
    }
    (parts.into_iter().map(|(_, file)| file).collect(), warnings)
}
