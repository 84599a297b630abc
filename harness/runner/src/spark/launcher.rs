//! How a trial's `spark-submit` starts a job that production starts with `spark-sql` or `python`,
//! and a built-in workload that is repeated.

use std::fs;

use gcbench_model::settings::{Job, PYTHON_APP, SQL_APP, Settings, sql_files};
use gcbench_model::uri::is_on_the_cluster;

use super::hooks::Hooks;
use super::programs;
use crate::job_files::JobFiles;
use crate::paths::name_of_copy;

/// All that `spark-sql` does is to submit this class.
const SQL_CLASS: &str = "org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver";

fn builds_its_session(settings: &Settings, files: &JobFiles) -> bool {
    files.app == PYTHON_APP
        || (files.is_python() && !settings.workload.surroundings.builder.is_empty())
}

/// The arguments between the options of `spark-submit` and the job's own.
pub(super) fn arguments(settings: &Settings, files: &JobFiles) -> Vec<String> {
    let mut arguments = Vec::new();
    if files.app == SQL_APP {
        return vec!["--class".to_owned(), SQL_CLASS.to_owned()];
    }
    if let Some((warmups, repeats)) = settings.workload.surroundings.repetitions() {
        return [
            of_repeater(files),
            vec![warmups.to_string(), repeats.to_string()],
        ]
        .concat();
    }
    if let Some(class) = &files.class {
        arguments.extend(["--class".to_owned(), class.clone()]);
    }
    if builds_its_session(settings, files) {
        arguments.push(format!("../{}", programs::python_main().file_name));
        arguments.push(settings.workload.surroundings.builder.join(","));
    }
    if is_on_the_cluster(&files.app) {
        arguments.push(files.app.clone());
    } else if files.app != PYTHON_APP {
        // This keeps a name from being read as an option or a URI's scheme.
        arguments.push(format!("./{}", files.app));
    }
    arguments
}

/// What starts the program that repeats a built-in workload, and names that workload to it.
fn of_repeater(files: &JobFiles) -> Vec<String> {
    let repeater = programs::repeater(files.is_python());
    let app = format!("./{}", files.app);
    match &files.class {
        Some(class) => {
            let main = format!("gcbench.workloads.{}", repeater.stem());
            vec!["--class".to_owned(), main, app, class.clone()]
        }
        None => vec![format!("./{}", repeater.file_name), app],
    }
}

/// The names and texts of what those arguments need in the nodes' folder. An SQL file's paths lead
/// to the trial's copies, as those among the arguments do.
pub(super) fn files(settings: &Settings, files: &JobFiles, job: &Hooks) -> Vec<(String, String)> {
    let mut texts = Vec::new();
    if builds_its_session(settings, files) {
        let main = programs::python_main();
        texts.push((main.file_name.to_owned(), main.text.to_owned()));
    }
    if let (SQL_APP, Job::App { args, .. }) = (files.app.as_str(), &settings.workload.job) {
        for name in sql_files(args).into_iter().map(name_of_copy) {
            if let Some(file) = files.files.iter().find(|file| file.name == name)
                && let Ok(sql) = fs::read_to_string(&file.path)
                && job.redirect(&sql) != sql
            {
                texts.push((format!("job/{name}"), job.redirect(&sql)));
            }
        }
    }
    texts
}
