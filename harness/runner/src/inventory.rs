//! The list of the files in a folder of the cache. It is written last, so it tells a whole folder
//! from one that was left unfinished or has been damaged since.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gcbench_model::progress::Notice;
use gcbench_store::write_atomically;
use serde::{Deserialize, Serialize};

use crate::cache::digest_file;
use crate::error::{Context, Result, blocking};
use crate::progress::{Event, Observer};

const INVENTORY_FILE: &str = "gcbench-files.json";

#[derive(Serialize, Deserialize)]
struct Item {
    path: PathBuf,
    bytes: u64,
    /// Whole seconds, which survive a CI system's archiving of the cache.
    modified_s: i64,
    digest: String,
}

impl Item {
    fn is_intact(&self, folder: &Path) -> bool {
        let path = folder.join(&self.path);
        fs::metadata(&path).is_ok_and(|now| {
            now.len() == self.bytes
                && (now.mtime() == self.modified_s
                    || digest_file(&path).is_ok_and(|digest| digest == self.digest))
        })
    }
}

fn list(folder: &Path) -> io::Result<()> {
    let mut items = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        // Python rewrites its compiled files as it sees fit.
        if entry.file_type().is_file()
            && entry
                .path()
                .extension()
                .is_none_or(|extension| extension != "pyc")
        {
            let metadata = entry.metadata()?;
            items.push(Item {
                path: entry
                    .path()
                    .strip_prefix(folder)
                    .map_err(io::Error::other)?
                    .to_owned(),
                bytes: metadata.len(),
                modified_s: metadata.mtime(),
                digest: digest_file(entry.path())?,
            });
        }
    }
    write_atomically(&folder.join(INVENTORY_FILE), &serde_json::to_vec(&items)?)
}

/// Declares `folder` whole.
pub(crate) async fn take(folder: &Path) -> Result<()> {
    let owned = folder.to_owned();
    blocking(move || list(&owned))
        .await
        .or_could_not(format_args!("list the files of {}", folder.display()))
}

pub(crate) fn exists(folder: &Path) -> bool {
    folder.join(INVENTORY_FILE).exists()
}

fn first_damaged(folder: &Path) -> Option<PathBuf> {
    let read = fs::read(folder.join(INVENTORY_FILE)).ok();
    match read.and_then(|bytes| serde_json::from_slice::<Vec<Item>>(&bytes).ok()) {
        Some(items) => items
            .into_iter()
            .find(|item| !item.is_intact(folder))
            .map(|item| item.path),
        None => Some(INVENTORY_FILE.into()),
    }
}

/// Whether `folder` is whole. If not, it is removed, so the caller must hold its lock.
pub(crate) fn keep_if_whole(folder: &Path, observer: &Observer) -> Result<bool> {
    let Some(damaged) = first_damaged(folder) else {
        return Ok(true);
    };
    if exists(folder) {
        let file = folder.join(damaged);
        observer(Event::Notice(Notice::DamagedCache { file }));
    }
    if folder.exists() {
        fs::remove_dir_all(folder).or_could_not(format_args!("remove {}", folder.display()))?;
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_changed_file_is_damage_but_a_touched_or_added_one_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, jar) = (folder.path(), folder.path().join("a.jar"));
        let rewrite = |text: &str| {
            fs::write(&jar, text).unwrap();
            fs::File::open(&jar)
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH)
                .unwrap();
            first_damaged(folder)
        };
        fs::write(&jar, "whole").unwrap();
        assert_eq!(first_damaged(folder), Some(INVENTORY_FILE.into()));
        list(folder).unwrap();
        fs::write(folder.join("new.txt"), "").unwrap();
        assert_eq!(
            ["whole", "cut", "wrong"].map(rewrite),
            [None, Some("a.jar".into()), Some("a.jar".into())]
        );
        fs::remove_file(&jar).unwrap();
        assert_eq!(first_damaged(folder), Some("a.jar".into()));
    }
}
