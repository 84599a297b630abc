//! What came back from the executors of the user's cluster, and what the event log says of how they
//! ended.

use std::fs;
use std::path::Path;

use gcbench_logs::event::TaskEnd;
use gcbench_store::event_logs;

use crate::error::{Context, Result};
use crate::spark::outcome::{OUT_OF_MEMORY_EXIT_CODE, Observed};

/// Courier.scala writes `ID.gc` and `ID.samples` here for each executor, and `ID.whole` once those
/// are complete.
pub(super) const FOLDER: &str = "received";

/// How a standalone worker, YARN and Kubernetes report Spark's exit code for an OutOfMemoryError.
const JAVA_OOM: [&str; 3] = ["exited with code 52", "Exit status: 52", "exit code 52"];
/// How YARN and Kubernetes report a kill at the memory limit.
const CONTAINER_OOM: [&str; 4] = [
    "exceeding memory limits",
    "exceeding physical memory",
    "exceeding virtual memory",
    "OOMKilled",
];

/// The ids of those that have been heard from.
pub(super) fn executors(received: &Path) -> Vec<String> {
    let names = fs::read_dir(received)
        .into_iter()
        .flatten()
        .flatten()
        .flat_map(|entry| entry.file_name().into_string());
    let mut ids: Vec<String> = names
        .filter_map(|name| name.strip_suffix(".gc").map(String::from))
        .collect();
    ids.sort();
    ids
}

/// Moves the logs that are whole to where a trial's folder has them. Part of a log would pass for a
/// calm executor. Also returns the executors' hosts.
pub(super) fn unpack(folder: &Path, exit_code: Option<i64>) -> Result<(Observed, Vec<String>)> {
    let received = folder.join(FOLDER);
    let adopt = || {
        let mut samples = Vec::new();
        for id in executors(&received)
            .iter()
            .filter(|id| received.join(format!("{id}.whole")).exists())
        {
            let [gc, own_samples] =
                ["gc", "samples"].map(|kind| received.join(format!("{id}.{kind}")));
            samples.extend(fs::read(&own_samples)?);
            fs::remove_file(own_samples)?;
            if fs::metadata(&gc)?.len() > 0 {
                fs::rename(gc, folder.join(format!("gc/executor-{id}.log")))?;
            }
        }
        fs::write(folder.join("samples.jsonl"), samples)
    };
    adopt().or_could_not(format_args!("write into {}", folder.display()))?;

    let application = event_logs::only_application(&folder.join("eventlog")).unwrap_or_default();
    let executors = || {
        application
            .executors
            .iter()
            .filter(|executor| executor.id != "driver")
    };
    let lost_to = |phrases: &'static [&str]| {
        executors().filter(|it| {
            it.removed_reason
                .as_ref()
                .is_some_and(|why| phrases.iter().any(|phrase| why.contains(phrase)))
        })
    };
    let mut hosts: Vec<String> = executors()
        .filter_map(|executor| executor.host.clone())
        .collect();
    hosts.sort();
    hosts.dedup();
    let observed = Observed {
        exit_code,
        deaths: lost_to(&JAVA_OOM)
            .map(|executor| (executor.id.clone(), OUT_OF_MEMORY_EXIT_CODE))
            .collect(),
        killed_at_limit: lost_to(&CONTAINER_OOM).next().is_some(),
        task_ran_out_of_memory: application
            .tasks
            .iter()
            .any(|task| task.end == TaskEnd::OutOfMemory),
    };
    Ok((observed, hosts))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_whole_logs_count_and_the_event_log_tells_of_a_kill() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let added = |id: &str| {
            json!({"Event": "SparkListenerExecutorAdded", "Timestamp": 1, "Executor ID": id,
                   "Executor Info": {"Host": format!("node-{id}"), "Total Cores": 1}})
        };
        let killed = json!({"Event": "SparkListenerExecutorRemoved", "Timestamp": 2, "Executor ID": "2",
                            "Removed Reason": "Container killed by YARN for exceeding physical memory limits."});
        let start =
            json!({"Event": "SparkListenerApplicationStart", "App ID": "app", "Timestamp": 0});
        ["eventlog", "gc", FOLDER]
            .iter()
            .for_each(|name| fs::create_dir(folder.join(name)).unwrap());
        fs::write(
            folder.join("eventlog/app"),
            format!("{start}\n{}\n{}\n{killed}\n", added("1"), added("2")),
        )
        .unwrap();
        for name in ["1.gc", "1.samples", "1.whole", "2.gc", "2.samples"] {
            fs::write(folder.join(FOLDER).join(name), name).unwrap();
        }
        let (observed, hosts) = unpack(folder, Some(0)).unwrap();
        assert!(observed.killed_at_limit && observed.deaths.is_empty());
        assert_eq!(hosts, ["node-1", "node-2"]);
        assert_eq!(
            fs::read_to_string(folder.join("samples.jsonl")).unwrap(),
            "1.samples"
        );
        assert_eq!(
            [1, 2].map(|id| folder.join(format!("gc/executor-{id}.log")).exists()),
            [true, false]
        );
    }
}
