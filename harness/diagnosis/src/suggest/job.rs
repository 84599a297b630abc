//! The user's job, from the driver's command line.

use std::path::Path;

use gcbench_logs::secret::REDACTED;
use gcbench_model::uri::file_path;

/// The options of spark-submit whose values can look like a job's file.
const TAKE_FILES: [&str; 6] = [
    "--jars",
    "--py-files",
    "--files",
    "--archives",
    "--driver-class-path",
    "--name",
];

#[derive(Debug, PartialEq)]
pub(super) struct Job {
    pub(super) app: String,
    pub(super) class: Option<String>,
    pub(super) args: Vec<String>,
    pub(super) proxy_user: Option<String>,
}

impl Job {
    /// The JVM joins its arguments with spaces and no quotes, so an argument that held a space
    /// comes back as two.
    pub(super) fn of_command(command: &str) -> Option<Job> {
        let words: Vec<&str> = command.split_whitespace().collect();
        let at = (1..words.len()).find(|&at| is_app(words[at - 1], words[at]))?;
        let uri = words[at];
        let path = file_path(uri);
        let args = if words[0].ends_with(".ApplicationMaster") {
            values_of("--arg", &words)
        } else {
            words[at + 1..].iter().map(ToString::to_string).collect()
        };
        let mut class = None;
        if uri.ends_with(".jar") {
            class = values_of("--class", &words).into_iter().next();
        }
        Some(Job {
            app: path.unwrap_or(uri).to_owned(),
            class,
            args,
            proxy_user: values_of("--proxy-user", &words[..at]).into_iter().next(),
        })
    }
}

fn is_app(previous: &str, word: &str) -> bool {
    (word.ends_with(".py") || word.ends_with(".jar"))
        && !word.contains(['=', ','])
        && !word.starts_with('-')
        && !TAKE_FILES.contains(&previous)
}

fn values_of(option: &str, words: &[&str]) -> Vec<String> {
    let mut values = Vec::new();
    for pair in words.windows(2) {
        if pair[0] == option {
            values.push(pair[1].to_owned());
        }
    }
    values
}

/// How much of the user's job a suggested scenario has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobState {
    Found,
    /// It was found, but secrets in its arguments were redacted.
    Redacted,
    /// It is not on this machine, so a built-in workload stands in.
    NotFound,
}

impl JobState {
    pub(super) fn of(job: Option<&Job>, exists: &dyn Fn(&Path) -> bool) -> JobState {
        let Some(job) = job else {
            return JobState::NotFound;
        };
        let app = Path::new(&job.app);
        if !(app.is_absolute() && exists(app)) {
            JobState::NotFound
        } else if job.args.iter().any(|arg| arg.contains(REDACTED)) {
            JobState::Redacted
        } else {
            JobState::Found
        }
    }
}
