//! Chooses the folder of a new run, or the run to go on with.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use gcbench_logs::secret::REDACTED;
use gcbench_model::run::{Run, RunnerKind};
use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::folder::RunFolder;

#[derive(Debug, Clone)]
pub enum Destination {
    /// This very folder.
    Exactly(PathBuf),
    /// A folder inside this one, named after the time in UTC. Resuming takes the latest.
    Inside(PathBuf),
}

impl Destination {
    /// The folder that a run would go on in or, failing that, start in.
    pub fn choose(&self, resume: bool) -> Result<PathBuf> {
        if resume && let Some(path) = self.to_resume()? {
            return Ok(path);
        }
        let path = self.for_new_run();
        RunFolder::require_unused(&path).map(|()| path)
    }

    pub(crate) fn for_new_run(&self) -> PathBuf {
        match self {
            Destination::Exactly(path) => path.clone(),
            Destination::Inside(parent) => {
                let time = Timestamp::now().strftime("%Y-%m-%dT%H-%M-%SZ").to_string();
                let names = [time.clone()]
                    .into_iter()
                    .chain((2..).map(|copy| format!("{time}_{copy}")));
                names
                    .map(|name| parent.join(name))
                    .find(|path| !path.exists())
                    .expect("the names never end")
            }
        }
    }

    /// `None` if an exact folder has no run yet, as when the first try ended before its first
    /// trial.
    pub(crate) fn to_resume(&self) -> Result<Option<PathBuf>> {
        match self {
            Destination::Exactly(path) => Ok(RunFolder::exists(path).then(|| path.clone())),
            Destination::Inside(parent) => {
                let entries = fs::read_dir(parent)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path());
                let latest = entries.filter(|path| RunFolder::exists(path)).max();
                latest.map(Some).ok_or_else(|| {
                    Error::Input(format!("{} holds no run to resume", parent.display()))
                })
            }
        }
    }
}

/// Whether two values of a setting agree in all but their secrets, of which nothing is stored.
fn is_same(then: Option<&String>, now: Option<&String>) -> bool {
    let plain = |text: &String| -> Vec<String> {
        let mut parts = text.split(REDACTED);
        let first = parts.next().into_iter();
        first
            .chain(parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_hexdigit())))
            .map(String::from)
            .collect()
    };
    then.map(plain) == now.map(plain)
}

/// A folder that this process alone may use. What was made for it goes again if nothing was put
/// there.
pub(crate) struct Reserved {
    pub(crate) path: PathBuf,
    made: Vec<PathBuf>,
    _lock: File,
}

impl Reserved {
    pub(crate) fn at(path: PathBuf) -> Result<Reserved> {
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
        let made = path
            .ancestors()
            .take_while(is_missing)
            .map(Path::to_owned)
            .collect();
        Ok(Reserved {
            _lock: RunFolder::lock(&path)?,
            path,
            made,
        })
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        // This removes only an empty folder.
        let _ = self.made.iter().try_for_each(fs::remove_dir);
    }
}

/// Trials of different scenarios, jobs or machines must never meet in one verdict.
pub(crate) fn require_same(stored: &Run, now: &Run, folder: &Path) -> Result<()> {
    let cells = || stored.plan.cells.iter().zip(&now.plan.cells);
    let setting = cells().find_map(|(then, now)| {
        let (then, now) = (then.settings.normal_form(), now.settings.normal_form());
        // Consent changes no figure, and a run that the guard has stopped can go on with it.
        let mut names = then
            .keys()
            .chain(now.keys())
            .filter(|name| *name != "workload.allow_real_writes");
        names
            .find(|name| !is_same(then.get(*name), now.get(*name)))
            .cloned()
    });
    let input = now
        .inputs
        .iter()
        .find(|(name, digest)| *digest != REDACTED && stored.inputs.get(*name) != Some(digest));
    let has_same_cells =
        cells().all(|(then, now)| (&then.name, then.answer_group) == (&now.name, now.answer_group));
    let change = if stored.plan.cells.len() != now.plan.cells.len() {
        "it had other cells".to_owned()
    } else if let Some(name) = setting {
        format!("{name} has changed")
    } else if !has_same_cells
        || (&stored.plan.title, &stored.plan.claims) != (&now.plan.title, &now.plan.claims)
    {
        "the scenario has changed".to_owned()
    } else if let Some((name, _)) = input {
        format!("{name} has changed")
    } else if stored.runner != now.runner {
        format!("it used the {} runner", stored.runner.name())
    } else if stored.runner == RunnerKind::Cluster && stored.machine.engine != now.machine.engine {
        "it used another master".to_owned()
    } else if stored.goal != now.goal {
        "it searched for something else".to_owned()
    } else if stored.seed != now.seed {
        format!("it had --seed {}", stored.seed)
    } else if stored.rounds != now.rounds {
        stored
            .rounds
            .map_or("it had no --rounds".to_owned(), |rounds| {
                format!("it had --rounds {rounds}")
            })
    } else if stored.jobs != now.jobs {
        format!("it had --jobs {}", stored.jobs)
    } else if (&stored.machine.cpu_model, stored.machine.cpus)
        != (&now.machine.cpu_model, now.machine.cpus)
    {
        "it ran on a machine with other CPUs".to_owned()
    } else if stored.runtimes != now.runtimes {
        "the version of Spark, Java or Python has changed".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::Input(format!(
        "cannot resume {}: {change}. Start a new run instead",
        folder.display()
    )))
}
