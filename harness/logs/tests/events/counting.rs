//! Totals are the History Server's.

use gcbench_logs::event::{BlockChange, BlockId, TaskEnd};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn agrees_with_the_history_server() {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(fixture("expected.json")).unwrap()).unwrap();
    let application = clean();
    let stages = application.stages.iter().map(|stage| {
        let totals = stage.totals;
        json!({"stage_id": stage.id, "attempt": stage.attempt,
            "status": format!("{:?}", stage.status).to_uppercase(),
            "tasks_completed": stage.tasks_completed, "tasks_failed": stage.tasks_failed,
            "tasks_killed": stage.tasks_killed, "executor_run_time_ms": totals.run_time_ms,
            "jvm_gc_time_ms": totals.gc_time_ms,
            "memory_spilled_bytes": totals.memory_spilled_bytes,
            "disk_spilled_bytes": totals.disk_spilled_bytes,
            "shuffle_read_bytes": totals.shuffle_read_bytes,
            "shuffle_write_bytes": totals.shuffle_write_bytes})
    });
    assert_eq!(stages.collect::<Value>(), expected["stages"]);
    let executor = &application.executors[1];
    let row = json!({"id": executor.id, "total_gc_time_ms": executor.total_gc_time_ms,
        "total_tasks": executor.total_tasks, "max_memory_bytes": executor.max_memory_bytes});
    assert_eq!(row, expected["executors"][1]);
    assert_eq!(
        application.ended_at_ms.unwrap() - application.started_at_ms.unwrap(),
        expected["duration_ms"]
    );
    assert_eq!(application.warnings, []);
}

#[test]
fn reads_jobs_rdds_peaks_and_blocks() {
    let application = clean();
    let jobs = &application.jobs;
    assert_eq!(
        (jobs[0].group.as_deref(), jobs[0].changed_properties.len()),
        (Some("measured"), 0)
    );
    assert_eq!(
        json!(jobs[1].changed_properties),
        json!({"spark.sql.shuffle.partitions": "7"})
    );
    assert!(
        jobs[3]
            .failure
            .as_ref()
            .unwrap()
            .ends_with("Traceback (most recent call last):")
    );
    let rdds = &application.stages[0].rdds;
    assert_eq!(
        (
            rdds[1].scope.as_deref(),
            &*rdds[2].name,
            rdds[2].level.memory
        ),
        (Some("parallelize"), "doubled", true)
    );
    assert_eq!(application.executors[1].peak_heap_bytes, Some(81_572_864));
    assert_eq!(
        (application.tasks[5].end, application.tasks[9].end),
        (TaskEnd::FetchFailed, TaskEnd::Failed)
    );
    let stored = &application.blocks[2];
    assert_eq!(stored.after_ms, application.tasks[0].launched_at_ms);
    let block = BlockId::Rdd {
        rdd: 1,
        partition: 0,
    };
    let level = rdds[2].level;
    assert_eq!(
        stored.change,
        BlockChange::Updated {
            block,
            executor: 1,
            level,
            memory_bytes: 68,
            disk_bytes: 0
        }
    );
    assert!(
        application
            .blocks
            .iter()
            .any(|event| event.change == BlockChange::Unpersisted { rdd: 1 })
    );
}

#[test]
fn a_removed_block_is_stored_nowhere() {
    let in_memory = clean()
        .blocks
        .into_iter()
        .filter_map(|event| match event.change {
            BlockChange::Updated {
                block: BlockId::Broadcast { id: 0, .. },
                executor: 1,
                level,
                ..
            } => Some(level.memory),
            _ => None,
        });
    assert_eq!(in_memory.collect::<Vec<_>>(), [true, false]);
}

fn stage(event: &str) -> Value {
    json!({"Event": format!("SparkListenerStage{event}"), "Stage Info": {"Stage ID": 0,
        "Submission Time": 2}})
}

fn start(id: u64) -> Value {
    json!({"Event": "SparkListenerTaskStart", "Stage ID": 0,
        "Task Info": {"Task ID": id, "Index": 4, "Partition ID": -1, "Launch Time": 3,
            "Executor ID": "1"}})
}

fn end_with(id: u64, reason: Value) -> Value {
    json!({"Event": "SparkListenerTaskEnd", "Stage ID": 0, "Task End Reason": reason,
        "Task Info": start(id)["Task Info"], "Task Metrics": {"JVM GC Time": 10,
            "Executor CPU Time": -1}})
}

fn end(id: u64, reason: &str) -> Value {
    end_with(id, json!({"Reason": reason}))
}

/// Completed, failed and killed tasks and GC time of the stage, then tasks and GC time of the
/// executor.
fn counts(events: &[Value]) -> [u64; 6] {
    let application = replay(&[&[stage("Submitted")], events].concat());
    let (stage, executor) = (&application.stages[0], &application.executors[0]);
    let (tasks, gc_ms) = (executor.total_tasks, executor.total_gc_time_ms);
    [
        stage.tasks_completed,
        stage.tasks_failed,
        stage.tasks_killed,
        stage.totals.gc_time_ms,
        tasks,
        gc_ms,
    ]
}

#[test]
fn follows_the_rules_for_odd_task_ends() {
    assert_eq!(
        counts(&[start(0), end(0, "TaskCommitDenied")]),
        [0, 0, 1, 10, 1, 10]
    );
    assert_eq!(
        counts(&[start(0), end(0, "Success"), end(0, "Resubmitted")]),
        [1, 1, 0, 10, 1, 10]
    );
    assert_eq!(counts(&[end(0, "Success")]), [1, 0, 0, 0, 0, 0]);
    let late = [
        start(0),
        stage("Completed"),
        end(0, "TaskKilled"),
        end(0, "Resubmitted"),
    ];
    assert_eq!(counts(&late), [0, 0, 1, 10, 1, 10]);
    let removed =
        json!({"Event": "SparkListenerExecutorRemoved", "Executor ID": "1", "Timestamp": 5});
    assert_eq!(
        counts(&[start(0), removed, end(0, "ExecutorLostFailure")]),
        [0, 1, 0, 10, 1, 0]
    );
}

#[test]
fn leaves_out_a_stage_that_had_nothing_to_run() {
    let mut events = [stage("Submitted"), stage("Completed")];
    assert_eq!(replay(&events).stages.len(), 1);
    events
        .iter_mut()
        .for_each(|event| event["Stage Info"]["Submission Time"] = Value::Null);
    assert_eq!(replay(&events).stages, []);
}

#[test]
fn warns_when_task_starts_were_not_logged() {
    let application = replay(&[stage("Submitted"), end(0, "Success")]);
    assert!(application.warnings[0].to_string().contains("no TaskStart"));
    assert_eq!(
        (
            application.tasks[0].partition,
            application.tasks[0].metrics.gc_time_ms
        ),
        (4, 10)
    );
}

#[test]
fn tells_running_out_of_memory_from_talking_about_it() {
    for (class, trace, expected) in [
        ("java.lang.OutOfMemoryError", "", TaskEnd::OutOfMemory),
        (
            "org.apache.spark.memory.SparkOutOfMemoryError",
            "",
            TaskEnd::OutOfMemory,
        ),
        (
            "a.Wrapper",
            "a.Wrapper\n\tat a.B\nCaused by: java.lang.OutOfMemoryError: Metaspace\n",
            TaskEnd::OutOfMemory,
        ),
        (
            "a.Wrapper",
            "a.Wrapper\r\nCaused by: java.lang.OutOfMemoryError\r\n",
            TaskEnd::OutOfMemory,
        ),
        (
            "a.Bad",
            "a.Bad: cannot parse java.lang.OutOfMemoryError\n\tat a.OutOfMemoryError.b",
            TaskEnd::Failed,
        ),
    ] {
        let reason =
            json!({"Reason": "ExceptionFailure", "Class Name": class, "Full Stack Trace": trace});
        assert_eq!(
            replay(&[end_with(0, reason)]).tasks[0].end,
            expected,
            "{class} {trace}"
        );
    }
}

#[test]
fn takes_a_block_change_once() {
    let status = json!({"Storage Level": {"Use Disk": true}, "Memory Size": 5, "Disk Size": 7});
    let mut task = end(0, "Success");
    task["Task Metrics"]["Updated Blocks"] = json!([{"Block ID": "rdd_2_3", "Status": status}]);
    let mut update = json!({"Event": "SparkListenerBlockUpdated", "Block Updated Info": status});
    update["Block Updated Info"]["Block ID"] = json!("rdd_2_3");
    update["Block Updated Info"]["Block Manager ID"] = json!({"Executor ID": "1"});
    let from_task = replay(&[task.clone()]).blocks;
    assert_eq!(from_task.len(), 1);
    assert_eq!(replay(&[update, task]).blocks, from_task);
}
