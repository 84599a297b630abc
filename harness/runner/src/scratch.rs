//! One process's own folder in the cache. The process holds a lock on it, so a folder without one
//! proves that its owner is dead, whatever has become of its process id.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

/// Names the engine on which the owner made containers.
const ENGINE_FILE: &str = "engine";

#[derive(Debug)]
pub(crate) struct Scratch {
    path: PathBuf,
    /// Marks the owner's containers and processes.
    id: String,
    is_kept: AtomicBool,
    _lock: File,
}

/// A file, not the folder: on NFS only a file's lock reaches other hosts.
fn lock_file(folder: &Path) -> io::Result<File> {
    File::create(folder.join("lock"))
}

/// Keeps a folder from being taken for abandoned between its making and its locking.
fn take_turn(parent: &Path) -> io::Result<File> {
    let turn = File::create(parent.with_extension("lock"))?;
    turn.lock().map(|()| turn)
}

impl Scratch {
    pub(crate) fn create(parent: &Path) -> io::Result<Scratch> {
        let _turn = take_turn(parent)?;
        let id = format!("{:016x}", rand::random::<u64>());
        let path = parent.join(&id);
        // Secrets reach the nodes' logs in here before they are scrubbed.
        std::os::unix::fs::DirBuilderExt::mode(&mut fs::DirBuilder::new(), 0o700).create(&path)?;
        let lock = lock_file(&path)?;
        lock.lock().map(|()| Scratch {
            path,
            id,
            is_kept: false.into(),
            _lock: lock,
        })
    }

    /// The folders whose owners are dead. They stay unless they are [removed](Scratch::remove).
    pub(crate) fn abandoned(parent: &Path) -> Vec<Scratch> {
        let Ok(_turn) = take_turn(parent) else {
            return Vec::new();
        };
        let adopt = |entry: fs::DirEntry| {
            let id = entry
                .file_name()
                .into_string()
                .ok()
                .filter(|id| id.len() == 16 && u64::from_str_radix(id, 16).is_ok())?;
            let lock = lock_file(&entry.path())
                .ok()
                .filter(|lock| lock.try_lock().is_ok())?;
            Some(Scratch {
                path: entry.path(),
                id,
                is_kept: true.into(),
                _lock: lock,
            })
        };
        fs::read_dir(parent)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(adopt)
            .collect()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn note_engine(&self, address: &str) -> io::Result<()> {
        gcbench_store::write_atomically(&self.path.join(ENGINE_FILE), address.as_bytes())
    }

    pub(crate) fn engine(&self) -> Option<String> {
        fs::read_to_string(self.path.join(ENGINE_FILE)).ok()
    }

    /// Leaves the folder behind, as the trace of something that could not be removed.
    pub(crate) fn keep(&self) {
        self.is_kept.store(true, Ordering::Relaxed);
    }

    pub(crate) fn remove(self) -> io::Result<()> {
        fs::remove_dir_all(&self.path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if !*self.is_kept.get_mut() {
            // Whatever stays is removed by the next run.
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_that_its_owner_has_left_is_abandoned() {
        let cache = tempfile::tempdir().unwrap();
        let parent = tempfile::Builder::new()
            .prefix("work")
            .tempdir_in(&cache)
            .unwrap();
        fs::create_dir(parent.path().join("cafe")).unwrap();
        let [_alive, finished, dead] = [(); 3].map(|()| Scratch::create(parent.path()).unwrap());
        let id = dead.id().to_owned();
        dead.keep();
        drop((finished, dead));
        assert_eq!(
            Scratch::abandoned(parent.path())
                .iter()
                .map(Scratch::id)
                .collect::<Vec<_>>(),
            [id]
        );
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 3);
    }
}
