//! Chooses the folder of a new run, or the run to go on with.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::files::entries;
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
        RunFolder::require_unused(&path)?;
        Ok(path)
    }

    /// Takes the folder for this process alone, and reads the run to go on with, if there is one.
    pub fn reserve(&self, resume: bool) -> Result<(Reserved, Option<RunFolder>)> {
        if resume && let Some(path) = self.to_resume()? {
            let reserved = Reserved::at(path)?;
            let stored = RunFolder::open(&reserved.path)?;
            return Ok((reserved, Some(stored)));
        }
        let path = self.for_new_run();
        if path.is_file() {
            RunFolder::require_unused(&path)?;
        }
        // The lock comes first: a folder with a live run in it is "in use", not "to be resumed".
        let reserved = Reserved::at(path)?;
        RunFolder::require_unused(&reserved.path)?;
        Ok((reserved, None))
    }

    fn for_new_run(&self) -> PathBuf {
        let parent = match self {
            Destination::Exactly(path) => return path.clone(),
            Destination::Inside(parent) => parent,
        };
        let time = Timestamp::now().strftime("%Y-%m-%dT%H-%M-%SZ").to_string();
        let mut path = parent.join(&time);
        let mut copy = 1;
        while path.exists() {
            copy += 1;
            path = parent.join(format!("{time}_{copy}"));
        }
        path
    }

    /// `None` if an exact folder has no run yet, as when the first try ended before its first
    /// trial.
    fn to_resume(&self) -> Result<Option<PathBuf>> {
        let parent = match self {
            Destination::Exactly(path) if RunFolder::exists(path) => return Ok(Some(path.clone())),
            Destination::Exactly(_) => return Ok(None),
            Destination::Inside(parent) => parent,
        };
        for path in entries(parent).into_iter().rev() {
            if RunFolder::exists(&path) {
                return Ok(Some(path));
            }
        }
        Err(Error::NothingToResume(parent.clone()))
    }
}

/// A folder that this process alone may use. What was made for it goes again if nothing was put
/// there.
#[derive(Debug)]
pub struct Reserved {
    path: PathBuf,
    /// From the innermost outwards.
    made: Vec<PathBuf>,
    _lock: File,
}

impl Reserved {
    fn at(path: PathBuf) -> Result<Reserved> {
        let mut made = Vec::new();
        for folder in path.ancestors() {
            if folder.as_os_str().is_empty() || folder.exists() {
                break;
            }
            made.push(folder.to_owned());
        }
        Ok(Reserved {
            _lock: RunFolder::lock(&path)?,
            path,
            made,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        // This removes only an empty folder.
        let _ = self.made.iter().try_for_each(fs::remove_dir);
    }
}
