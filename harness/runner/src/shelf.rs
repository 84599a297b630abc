//! A folder of runs, of which only the summaries are needed.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use gcbench_verdict::summary::{FiledSummary, Summary};
use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::folder::{RunFolder, write_into};

const NOTES_FILE: &str = "notes.toml";
const MAX_DEPTH: usize = 4;

#[derive(Debug)]
pub struct Shelf {
    path: PathBuf,
    runs: Vec<FiledSummary>,
}

impl Shelf {
    /// `None` if no folder inside `path` holds a summary.
    pub fn open(path: &Path) -> Result<Option<Shelf>> {
        let mut runs = Vec::new();
        let mut folders = WalkDir::new(path)
            .min_depth(1)
            .max_depth(MAX_DEPTH)
            .sort_by_file_name()
            .into_iter();
        while let Some(entry) = folders.next() {
            let Some(folder) = entry.ok().filter(|entry| entry.file_type().is_dir()) else {
                continue;
            };
            let folder = folder.path();
            if let Some(summary) = RunFolder::stored_summary(folder)? {
                folders.skip_current_dir();
                let names = folder.strip_prefix(path).unwrap_or(folder).iter();
                runs.push(FiledSummary {
                    folder: names
                        .map(|name| name.to_string_lossy().into_owned())
                        .collect(),
                    notes: read_notes(&folder.join(NOTES_FILE), &summary)?,
                    summary,
                });
            }
        }
        Ok((!runs.is_empty()).then(|| Shelf {
            path: path.to_owned(),
            runs,
        }))
    }

    /// Sorted by folder.
    pub fn runs(&self) -> &[FiledSummary] {
        &self.runs
    }

    /// Refuses to replace a file that `is_ours` does not know by its text.
    pub fn require_replaceable(&self, name: &str, is_ours: impl Fn(&str) -> bool) -> Result<()> {
        let path = self.path.join(name);
        if path.symlink_metadata().is_err()
            || fs::read_to_string(&path).is_ok_and(|text| is_ours(&text))
        {
            return Ok(());
        }
        Err(Error::Input(format!(
            "{} was not written by gcbench, and the report would replace it. Move it, or keep the runs in a folder of \
             their own",
            path.display()
        )))
    }

    pub fn write_derived(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        write_into(&self.path, name, bytes)
    }
}

fn read_notes(path: &Path, summary: &Summary) -> Result<BTreeMap<String, String>> {
    let bad = |why: String| Error::Input(format!("cannot read {}: {why}", path.display()));
    let notes: BTreeMap<String, String> = match fs::read_to_string(path) {
        Ok(text) => toml::from_str(&text).map_err(|error| bad(error.to_string()))?,
        Err(error) if error.kind() == ErrorKind::NotFound => BTreeMap::new(),
        Err(error) => return Err(bad(error.to_string())),
    };
    match notes
        .keys()
        .find(|id| summary.claims.iter().all(|claim| claim.id != **id))
    {
        Some(id) => Err(bad(format!("the run has no claim `{id}`"))),
        None => Ok(notes),
    }
}
