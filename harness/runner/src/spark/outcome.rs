//! Tells from a trial's output how it ended, and why.

use std::fs;
use std::path::{Path, PathBuf};

use gcbench_logs::secret::{REDACTED, holds_secret};
use gcbench_model::trial::Outcome;

use super::printed::lines;

const OUT_OF_MEMORY: [&str; 2] = [
    "java.lang.OutOfMemoryError",
    "org.apache.spark.memory.SparkOutOfMemoryError",
];
/// `SparkExitCode.OOM`.
pub(crate) const OUT_OF_MEMORY_EXIT_CODE: i64 = 52;
const MAX_DETAIL_CHARS: usize = 600;

/// What was seen of a trial from outside.
#[derive(Debug, Default)]
pub(crate) struct Observed {
    /// The driver's; `None` if its time ran out.
    pub(crate) exit_code: Option<i64>,
    /// The id and exit code of each executor that ended without being told to.
    pub(crate) deaths: Vec<(String, i64)>,
    pub(crate) killed_at_limit: bool,
    /// From the event log, where the executors' own output is out of reach.
    pub(crate) task_ran_out_of_memory: bool,
}

fn executor_outputs(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut outputs: Vec<PathBuf> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("executor-"))
        .map(|entry| entry.path())
        .collect();
    outputs.sort();
    outputs
}

/// For a disk that was full too briefly for a worker to notice, or only for this user.
pub(crate) fn complains_of_full_disk(folder: &Path) -> bool {
    let outputs = executor_outputs(folder)
        .into_iter()
        .chain(["stdout", "stderr"].map(|name| folder.join(name)));
    let is_complaint = |line: String| {
        ["No space left on device", "Disk quota exceeded"]
            .iter()
            .any(|it| line.contains(it))
    };
    outputs.flat_map(|path| lines(&path)).any(is_complaint)
}

/// Running out of memory counts even if Spark replaced the executor and the job then finished: that
/// is a quiet retry.
pub(crate) fn classify(folder: &Path, observed: &Observed) -> (Outcome, Option<String>) {
    let finished = observed.exit_code == Some(0);
    let driver_outputs = [folder.join("stdout"), folder.join("stderr")];
    let out_of_memory =
        |path: &PathBuf| lines(path).find_map(|line| thrown_out_of_memory(&line).map(String::from));
    let in_executor = executor_outputs(folder)
        .iter()
        .find_map(out_of_memory)
        .or_else(|| {
            let (id, _) = observed
                .deaths
                .iter()
                .find(|(_, code)| *code == OUT_OF_MEMORY_EXIT_CODE)?;
            Some(format!(
                "executor {id} exited with Spark's code for an OutOfMemoryError"
            ))
        });
    let in_executor = in_executor.or(observed
        .task_ran_out_of_memory
        .then(|| "a task had an OutOfMemoryError".to_owned()));
    let in_driver = || {
        driver_outputs
            .iter()
            .find_map(out_of_memory)
            .filter(|_| !finished)
    };
    let (outcome, detail) = if observed.killed_at_limit {
        (
            Outcome::ContainerOom,
            "the kernel killed an executor's process at cluster.memory".to_owned(),
        )
    } else if let Some(error) = in_executor {
        (Outcome::JavaOom, error)
    } else if let Some(error) = in_driver() {
        (Outcome::JavaOom, format!("in the driver: {error}"))
    } else if let Some(code) = observed.exit_code {
        if finished {
            return (Outcome::Ok, None);
        }
        let said = cause(driver_outputs.iter().flat_map(|path| lines(path)));
        let mut detail = said.unwrap_or_else(|| format!("spark-submit exited with code {code}"));
        if let Some((id, code)) = observed.deaths.first() {
            let said = cause(lines(&folder.join(format!("executor-{id}.stderr"))));
            let said = said.map(|said| format!(": {said}")).unwrap_or_default();
            detail = format!("executor {id} exited with code {code}{said}; then {detail}");
        }
        (Outcome::Failed, detail)
    } else {
        (Outcome::Timeout, "stopped at workload.timeout".to_owned())
    };
    let recovered = if finished {
        "; Spark tried again, and the job finished"
    } else {
        ""
    };
    (
        outcome,
        Some(format!("{}{recovered}", presentable(&detail))),
    )
}

/// The error and its message. Class-loading logs and heap histograms name the class too, but throw
/// nothing.
fn thrown_out_of_memory(line: &str) -> Option<&str> {
    OUT_OF_MEMORY.iter().find_map(|name| {
        let at = line.find(name)?;
        let is_thrown = line[at + name.len()..].starts_with(':')
            || line.trim_start_matches("Caused by: ") == *name;
        is_thrown.then(|| &line[at..])
    })
}

/// Free text does not say where a secret ends, so all that follows one is hidden.
pub(crate) fn presentable(detail: &str) -> String {
    let ends = detail
        .match_indices(' ')
        .map(|(at, _)| at)
        .chain([detail.len()])
        .take(MAX_DETAIL_CHARS);
    let text = match ends.into_iter().find(|end| holds_secret(&detail[..*end])) {
        Some(end) => format!(
            "{}{REDACTED}",
            &detail[..detail[..end].rfind(' ').map_or(0, |at| at + 1)]
        ),
        None => detail.to_owned(),
    };
    match text.char_indices().nth(MAX_DETAIL_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// The line that best says why a driver or an executor failed.
fn cause(lines: impl Iterator<Item = String>) -> Option<String> {
    let (mut uncaught, mut python, mut launcher, mut logged) = (None, None, None, None);
    let mut in_traceback = false;
    for line in lines {
        if let Some(exception) = line.strip_prefix("Exception in thread \"main\" ") {
            uncaught = Some(exception.to_owned());
        } else if line.starts_with("  File \"") {
            in_traceback = true;
        } else if in_traceback && line.starts_with(|c: char| !c.is_whitespace()) {
            in_traceback = false;
            python = Some(line);
        } else if let Some(exception) = line.strip_prefix(": ").filter(|_| python.is_some()) {
            // py4j gives the Java exception on the line after its own.
            python = Some(exception.to_owned());
        } else if line.starts_with("Error: ") || line.contains("python3: ") {
            launcher.get_or_insert(line);
        } else if let Some((_, message)) = line.split_once(" ERROR ") {
            logged.get_or_insert_with(|| message.to_owned());
        }
    }
    uncaught.or(python).or(launcher).or(logged)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classified(files: &[(&str, &str)], observed: Observed) -> (Outcome, String) {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let (outcome, detail) = classify(folder.path(), &observed);
        (outcome, detail.unwrap_or_default())
    }

    fn exited(code: i64) -> Observed {
        Observed {
            exit_code: Some(code),
            ..Observed::default()
        }
    }

    #[test]
    fn an_executors_own_output_reveals_a_hidden_out_of_memory_error() {
        let files = [
            (
                "stderr",
                "Exception in thread \"main\" java.util.concurrent.RejectedExecutionException: Task",
            ),
            (
                "executor-0.stderr",
                "ERROR Executor: Exception in task\njava.lang.OutOfMemoryError: Java heap space",
            ),
        ];
        let expected = (
            Outcome::JavaOom,
            "java.lang.OutOfMemoryError: Java heap space".to_owned(),
        );
        assert_eq!(classified(&files, exited(1)), expected);
        assert_eq!(
            classified(&files, Observed::default()),
            expected,
            "it comes before the timeout that it caused"
        );
        assert_eq!(
            classified(&files, exited(0)).0,
            Outcome::JavaOom,
            "a retry does not hide it"
        );
    }

    #[test]
    fn a_flag_that_names_the_error_is_not_one() {
        let files = [
            (
                "executor-0.stderr",
                "Spark Executor Command: \"java\" \"-XX:+ExitOnOutOfMemoryError\"",
            ),
            (
                "executor-0.stdout",
                "[class,load] java.lang.OutOfMemoryError source: jrt:/java.base",
            ),
        ];
        assert_eq!(classified(&files, exited(0)).0, Outcome::Ok);
    }

    #[test]
    fn exit_code_137_alone_is_not_a_memory_limit() {
        let observed = Observed {
            deaths: vec![("0".into(), 137)],
            ..exited(1)
        };
        let expected = "executor 0 exited with code 137; then spark-submit exited with code 1";
        assert_eq!(
            classified(&[], observed),
            (Outcome::Failed, expected.to_owned())
        );
    }

    #[test]
    fn the_cause_is_the_exception_and_holds_no_secret() {
        let traceback = "Traceback (most recent call last):\n  File \"job.py\", line 1, in <module>\n    connect()\n\
                         OSError: cannot reach mysql://me:hunter2@db\n";
        let files = [
            ("stdout", traceback),
            ("stderr", "26/01/01 00:00:00 ERROR Utils: noise"),
        ];
        assert_eq!(
            classified(&files, exited(1)).1,
            format!("OSError: cannot reach {REDACTED}")
        );
        for detail in [
            "bad {'password': 'hunter2'}",
            "bad password: hunter2",
            "bad --password hunter2",
        ] {
            assert!(
                presentable(detail).starts_with("bad ") && !presentable(detail).contains("hunter2"),
                "{detail}"
            );
        }
    }
}
