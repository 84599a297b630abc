//! What the path of a GC log says about whose it is.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

/// The ids that standalone, local, YARN and Kubernetes masters give out.
static APPLICATION_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"app-[0-9]{14}-[0-9]{4,}|local-[0-9]{13}|application_[0-9]+_[0-9]+|spark-[0-9a-f]{32}")
});
static CONTAINER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"container_(?:e[0-9]+_)?([0-9]+_[0-9]+)_[0-9]+_[0-9]+"));
static EXECUTOR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(?:^|[^a-z])(?:exec(?:utor)?[-_.]?([0-9]+)(?:$|[^0-9a-z])|driver(?:$|[^a-z]))")
});

#[derive(Debug, Default, PartialEq)]
pub(super) struct Hints<'a> {
    /// The folder that holds both `gc/` and `eventlog/`, as a trial's does.
    pub(super) trial: Option<&'a Path>,
    pub(super) app_id: Option<String>,
    pub(super) executor: Option<String>,
    pub(super) container: Option<String>,
}

pub(super) fn hints(path: &Path) -> Hints<'_> {
    let names: Vec<_> = path
        .iter()
        .rev()
        .map(|name| name.to_string_lossy())
        .collect();
    let app_id_in = |name: &str| {
        let of_container = || {
            CONTAINER
                .captures(name)
                .map(|found| format!("application_{}", &found[1]))
        };
        APPLICATION_ID
            .find(name)
            .map(|found| found.as_str().to_owned())
            .or_else(of_container)
    };
    let executor_in = |name: &str| {
        Some(
            EXECUTOR
                .captures(name)?
                .get(1)
                .map_or("driver", |id| id.as_str())
                .to_owned(),
        )
    };
    let of_worker = match names.as_slice() {
        [_, executor, application, ..]
            if APPLICATION_ID.is_match(application) && executor.parse::<u32>().is_ok() =>
        {
            Some(executor.to_string())
        }
        _ => None,
    };
    Hints {
        trial: path
            .parent()
            .filter(|folder| folder.ends_with("gc"))
            .and_then(Path::parent),
        app_id: names.iter().find_map(|name| app_id_in(name)),
        executor: of_worker.or_else(|| names.iter().take(2).find_map(|name| executor_in(name))),
        container: names
            .iter()
            .find_map(|name| Some(CONTAINER.find(name)?.as_str().to_owned())),
    }
}

/// The folder whose `eventlog/` holds this event log.
pub(super) fn trial_of(event_log: &Path) -> Option<&Path> {
    event_log
        .ancestors()
        .take(3)
        .find(|folder| folder.ends_with("eventlog"))?
        .parent()
}
