//! The sentences for what went wrong in reading logs.

use gcbench_logs::Warning;

/// The clauses about one log's own damage come from `gcbench-logs`, since `trial.json` holds them
/// too, and what writes that file knows nothing of reports.
pub fn warning(warning: &Warning) -> String {
    match warning {
        Warning::Unreadable { source, cause } => format!("cannot read {source}: {cause}"),
        Warning::CutArchive { source } => {
            format!("{source} is cut or damaged, so it may lack some files")
        }
        Warning::EventLog { source, warning } => format!("{source}: {warning}"),
        Warning::GcLog { source, warning } => format!("{source}: {warning}"),
    }
}

pub fn warnings(all: &[Warning]) -> Vec<String> {
    all.iter().map(warning).collect()
}

#[cfg(test)]
mod tests {
    use gcbench_logs::{event, gc};

    use super::*;

    #[test]
    fn each_warning_names_its_file() {
        let all = [
            Warning::Unreadable {
                source: "a".into(),
                cause: "it is encrypted".into(),
            },
            Warning::CutArchive {
                source: "b.zip".into(),
            },
            Warning::EventLog {
                source: "c".into(),
                warning: event::Warning::MalformedLines { count: 7 },
            },
            Warning::GcLog {
                source: "d".into(),
                warning: gc::Warning::Unlisted { count: 2 },
            },
        ];
        let sentences = [
            "cannot read a: it is encrypted",
            "b.zip is cut or damaged, so it may lack some files",
            "c: 7 malformed lines were skipped in all",
            "d: and 2 more",
        ];
        assert_eq!(warnings(&all), sentences);
    }
}
