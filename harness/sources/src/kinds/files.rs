//! A local file, a pipe, or a folder with all that lies under it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::source::{Entry, Kind, Listing, Source, is_hidden};

pub(super) const KIND: Kind = Kind::Argument(of_argument);

struct Files {
    path: PathBuf,
}

fn of_argument(argument: &OsStr) -> Option<Box<dyn Source>> {
    let path = PathBuf::from(argument);
    Some(Box::new(Files { path }))
}

impl Source for Files {
    fn list(&self) -> io::Result<Listing> {
        let metadata = self.path.metadata()?;
        if metadata.is_dir() {
            return list_folder(&self.path);
        }
        let mut entry = if metadata.is_file() {
            file_entry(&self.path)?
        } else {
            pipe_entry(&self.path)
        };
        entry.is_named = true;
        let mut listing = Listing::default();
        listing.entries.push(entry);
        Ok(listing)
    }

    fn open(&self, key: &OsStr) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(File::open(key)?))
    }

    fn open_file(&self, key: &OsStr) -> io::Result<Option<File>> {
        if !Path::new(key).is_file() {
            return Ok(None);
        }
        Ok(Some(File::open(key)?))
    }
}

fn list_folder(folder: &Path) -> io::Result<Listing> {
    // A folder that the user named must be readable; one inside it is only a warning.
    folder.read_dir()?;
    let mut listing = Listing::default();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for found in walk.into_iter().filter_entry(is_visible) {
        match found {
            Ok(file) if file.file_type().is_file() => match file_entry(file.path()) {
                Ok(entry) => listing.entries.push(entry),
                Err(cause) => listing.problems.push((name_of(file.path()), cause)),
            },
            Ok(_) => {}
            Err(error) => {
                let name = name_of(error.path().unwrap_or(folder));
                // A loop of links has no I/O error, and leads to nothing new.
                if let Some(cause) = error.into_io_error() {
                    listing.problems.push((name, cause));
                }
            }
        }
    }
    Ok(listing)
}

fn is_visible(found: &DirEntry) -> bool {
    found.depth() == 0 || !is_hidden(&found.file_name().to_string_lossy())
}

fn file_entry(path: &Path) -> io::Result<Entry> {
    let folder = match std::path::absolute(path)?.parent() {
        Some(folder) => Some(folder.canonicalize()?.into_os_string()),
        None => None,
    };
    // `/dev/stdin` may lead to a file that no longer has a name.
    let key = path.canonicalize().unwrap_or(path.to_owned());
    Ok(Entry {
        name: name_of(path),
        key: key.into_os_string(),
        folder,
        size_bytes: Some(path.metadata()?.len()),
        is_named: false,
    })
}

fn pipe_entry(path: &Path) -> Entry {
    Entry {
        name: name_of(path),
        key: path.into(),
        ..Entry::default()
    }
}

fn name_of(path: &Path) -> String {
    path.display().to_string()
}
