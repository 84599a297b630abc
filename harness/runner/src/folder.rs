//! The run folder: the only link between measuring and reporting.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use gcbench_logs::gc;
use gcbench_model::measure::{Sample, TrialLogs};
use gcbench_model::run::{FORMAT, Run};
use gcbench_model::trial::Trial;
use gcbench_verdict::summary::Summary;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::cache::{UNFINISHED_PREFIX, write_atomically};
use crate::error::{Context, Error, Result};

const RUN_FILE: &str = "run.json";
const TRIAL_FILE: &str = "trial.json";
const SUMMARY_FILE: &str = "summary.json";
/// Marks a run whose reports can no longer be rebuilt.
const DROPPED_FILE: &str = "raw-logs-dropped";

/// What `launch.json` holds.
#[derive(Debug, Serialize)]
pub(crate) struct Launch {
    /// Those of `spark-submit`, with secrets redacted. Each `--conf` reached it through a
    /// properties file.
    pub(crate) arguments: Vec<String>,
}

impl Launch {
    pub(crate) fn write(&self, trial_folder: &Path) -> Result<()> {
        write_json(&trial_folder.join("launch.json"), self)
    }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).map_err(io::Error::from);
    let written = text.and_then(|text| write_atomically(path, (text + "\n").as_bytes()));
    written.or_could_not(format_args!("write {}", path.display()))
}

pub(crate) fn write_into(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path = folder.join(name);
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| write_atomically(&path, bytes))
        .or_could_not(format_args!("write {}", path.display()))?;
    Ok(path)
}

fn is_unfinished(entry: &fs::DirEntry) -> bool {
    entry
        .file_name()
        .to_string_lossy()
        .starts_with(UNFINISHED_PREFIX)
}

/// So that a power cut cannot leave a finished trial with half of its logs.
fn flush_to_disk(folder: &Path) -> io::Result<()> {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .map(|file| File::open(file.path()))
        .try_for_each(|file| file?.sync_all())
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let parsed = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    parsed.map_err(|error| Error::Input(format!("cannot read {}: {error}", path.display())))
}

fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let Version { format } = read_json(path)?;
    if format > FORMAT {
        let path = path.display();
        return Err(Error::Input(format!(
            "{path} has format {format}, and needs a newer gcbench than this one"
        )));
    }
    read_json(path)
}

#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    run: Run,
    trials: Vec<Trial>,
    damaged: Vec<String>,
}

impl RunFolder {
    /// The settings that `tune` recommends.
    pub const RECOMMENDED_FILE: &str = "recommended.conf";

    pub fn open(path: &Path) -> Result<RunFolder> {
        if !Self::exists(path) {
            return Err(Error::Input(format!(
                "{} is not a run folder: it has no {RUN_FILE}",
                path.display()
            )));
        }
        let run: Run = read_versioned(&path.join(RUN_FILE))?;
        let (mut trials, mut damaged) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(path.join("trials"))
            .into_iter()
            .flatten()
            .flatten()
        {
            let file = entry.path().join(TRIAL_FILE);
            let belongs = |it: &Trial| {
                it.cell < run.plan.cells.len() && entry.path().ends_with(Trial::dir(it.number))
            };
            if file.is_file() {
                match read_json(&file).ok().filter(belongs) {
                    Some(trial) => trials.push(trial),
                    None => damaged.push(format!(
                        "trials/{}/{TRIAL_FILE}",
                        entry.file_name().display()
                    )),
                }
            }
        }
        trials.sort_by_key(|trial| trial.number);
        damaged.sort();
        Ok(RunFolder {
            path: path.to_owned(),
            run,
            trials,
            damaged,
        })
    }

    /// The files of the trials that cannot be read, or are another run's. Those count as not run,
    /// and stay as they are.
    pub fn damaged(&self) -> &[String] {
        &self.damaged
    }

    /// Takes back a run that has no finished trial, so that a corrected command can have the
    /// folder.
    pub(crate) fn discard(self) -> Result<()> {
        self.drop_unfinished()?;
        let _ = fs::remove_dir(self.path.join("trials"));
        fs::remove_file(self.path.join(RUN_FILE))
            .or_could_not(format_args!("empty {}", self.path.display()))
    }

    pub fn exists(path: &Path) -> bool {
        path.join(RUN_FILE).is_file()
    }

    /// Makes the folder and keeps other gcbench processes out of it until the file is dropped.
    pub(crate) fn lock(path: &Path) -> Result<File> {
        let action = format!("open {}", path.display());
        let folder = fs::create_dir_all(path)
            .and_then(|()| File::open(path))
            .or_could_not(&action)?;
        match folder.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Err(Error::Input(format!(
                "another gcbench is running in {}",
                path.display()
            ))),
            // A network file system may have no locks, which is no reason to refuse the run.
            Ok(()) | Err(fs::TryLockError::Error(_)) => Ok(folder),
        }
    }

    pub(crate) fn require_unused(path: &Path) -> Result<()> {
        let shown = path.display();
        let comes_first = |entry: fs::DirEntry| {
            is_unfinished(&entry) || entry.path() == Self::first_trial_path(path)
        };
        match fs::read_dir(path).map(|entries| entries.flatten().all(comes_first)) {
            Ok(true) => Ok(()),
            Ok(false) if Self::exists(path) => Err(Error::Input(format!(
                "{shown} holds a run already. Add --resume to go on with it, or choose another --out"
            ))),
            Ok(false) => Err(Error::Input(format!(
                "{shown} is not empty; choose another --out"
            ))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(Error::Input(format!(
                "{shown} cannot be a run folder: {error}"
            ))),
        }
    }

    pub(crate) fn create(path: &Path, run: Run) -> Result<RunFolder> {
        Self::require_unused(path)?;
        write_json(&path.join(RUN_FILE), &run)?;
        Ok(RunFolder {
            path: path.to_owned(),
            run,
            trials: Vec::new(),
            damaged: Vec::new(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The finished ones, in the order of running.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// A trial without its `trial.json` was cut off, and never happened.
    pub(crate) fn drop_unfinished(&self) -> Result<()> {
        let beside_reports = [self.path.clone(), self.path.join("tables")]
            .into_iter()
            .flat_map(fs::read_dir);
        for entry in beside_reports.flatten().flatten().filter(is_unfinished) {
            fs::remove_file(entry.path())
                .or_could_not(format_args!("remove {}", entry.path().display()))?;
        }
        for entry in fs::read_dir(self.path.join("trials"))
            .into_iter()
            .flatten()
            .flatten()
        {
            let is_trial = entry
                .file_name()
                .to_str()
                .is_some_and(|name| name.parse::<u32>().is_ok());
            if is_trial && !entry.path().join(TRIAL_FILE).exists() {
                fs::remove_dir_all(entry.path())
                    .or_could_not(format_args!("remove {}", entry.path().display()))?;
            }
        }
        Ok(())
    }

    /// The next trial's number, and its new folder.
    pub(crate) fn begin_trial(&self) -> Result<(u32, PathBuf)> {
        let after_finished = self.trials.last().map_or(1, |trial| trial.number + 1);
        let mut folders =
            (after_finished..).map(|number| (number, self.path.join(Trial::dir(number))));
        let (number, folder) = folders
            .find(|(_, folder)| !folder.exists())
            .expect("the numbers never end");
        fs::create_dir_all(&folder).or_could_not(format_args!("make {}", folder.display()))?;
        Ok((number, folder))
    }

    pub(crate) fn finish_trial(&mut self, trial: Trial) -> Result<()> {
        let folder = self.path.join(Trial::dir(trial.number));
        flush_to_disk(&folder).or_could_not(format_args!("write {}", folder.display()))?;
        write_json(&folder.join(TRIAL_FILE), &trial)?;
        self.trials.insert(
            self.trials
                .partition_point(|other| other.number < trial.number),
            trial,
        );
        Ok(())
    }

    /// Whatever is there of a trial's raw logs.
    pub fn read_logs(&self, trial_number: u32) -> TrialLogs {
        let folder = self.path.join(Trial::dir(trial_number));
        let mut logs = TrialLogs {
            application: gcbench_store::event_logs::only_application(&folder.join("eventlog")),
            ..TrialLogs::default()
        };
        for entry in fs::read_dir(folder.join("gc"))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            let executor = name
                .strip_prefix("executor-")
                .and_then(|name| name.strip_suffix(".log"));
            if let (Some(executor), Ok(file)) = (executor, File::open(entry.path())) {
                let runs = gc::read(vec![Box::new(BufReader::new(file))]);
                logs.gc.extend(
                    runs.into_iter()
                        .next()
                        .map(|log| (executor.to_owned(), log)),
                );
            }
        }
        if let Ok(text) = fs::read_to_string(folder.join("samples.jsonl")) {
            logs.samples = text
                .lines()
                .filter_map(|line| serde_json::from_str::<Sample>(line).ok())
                .collect();
        }
        logs
    }

    pub(crate) fn logged_several_applications(&self, trial_number: u32) -> bool {
        let read = gcbench_store::event_logs::applications(
            &self.path.join(Trial::dir(trial_number)).join("eventlog"),
        );
        matches!(read, Ok(applications) if applications.len() > 1)
    }

    /// Where a gate runs the fresh trials that confirm a failure.
    pub fn recheck_path(&self) -> PathBuf {
        self.path.join("recheck")
    }

    /// Where `tune` runs the trial whose diagnosis gives it cells to search, before the run in
    /// `path` is made.
    pub fn first_trial_path(path: &Path) -> PathBuf {
        path.join("first-trial")
    }

    /// The summary in the folder `path`, which needs to hold nothing else.
    pub fn stored_summary(path: &Path) -> Result<Option<Summary>> {
        let file = path.join(SUMMARY_FILE);
        file.is_file().then(|| read_versioned(&file)).transpose()
    }

    pub fn has_dropped_its_logs(&self) -> bool {
        self.path.join(DROPPED_FILE).exists()
    }

    /// Removes the raw logs, keeps each trial's figures and all reports, and returns the bytes that
    /// it freed.
    pub fn drop_logs(&self) -> Result<u64> {
        let _lock = Self::lock(&self.path)?;
        self.write_derived(DROPPED_FILE, b"")?;
        let mut freed_bytes = 0;
        for trial in &self.trials {
            for entry in fs::read_dir(self.path.join(Trial::dir(trial.number)))
                .into_iter()
                .flatten()
                .flatten()
            {
                let (name, path) = (
                    entry.file_name().to_string_lossy().into_owned(),
                    entry.path(),
                );
                // Whatever else lies here is the user's.
                let is_log = ["eventlog", "gc", "samples.jsonl"].contains(&name.as_str())
                    || ["stdout", "stderr"].contains(&name.rsplit('.').next().unwrap_or_default());
                if is_log {
                    let files = walkdir::WalkDir::new(&path)
                        .into_iter()
                        .flatten()
                        .filter(|it| it.file_type().is_file());
                    freed_bytes += files
                        .filter_map(|file| Some(file.metadata().ok()?.len()))
                        .sum::<u64>();
                    let removed = if path.is_dir() {
                        fs::remove_dir_all(&path)
                    } else {
                        fs::remove_file(&path)
                    };
                    removed.or_could_not(format_args!("remove {}", path.display()))?;
                }
            }
        }
        Ok(freed_bytes)
    }

    /// Writes a file that can be rebuilt from the rest, such as a report.
    pub fn write_derived(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        write_into(&self.path, name, bytes)
    }
}
