//! Lists the files that the user's paths lead to.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::source::{Origin, Source};
use crate::ReadError;

#[derive(Default)]
pub(crate) struct Listing {
    /// In the order of the arguments and then by name, each file once.
    pub(crate) sources: Vec<Source>,
    /// What could not be listed inside a folder.
    pub(crate) problems: Vec<ReadError>,
    index_by_identity: HashMap<PathBuf, usize>,
}

pub(crate) fn list(paths: &[PathBuf]) -> Result<Listing, ReadError> {
    let mut listing = Listing::default();
    for (argument, path) in paths.iter().enumerate() {
        let unreadable = |cause| ReadError::unreadable(path, cause);
        if path == Path::new("-") {
            listing
                .add(
                    path.clone(),
                    Path::new("standard input"),
                    Origin::StandardInput,
                    argument,
                )
                .named = true;
            continue;
        }
        let metadata = path.metadata().map_err(unreadable)?;
        if metadata.is_dir() {
            path.read_dir().map_err(unreadable)?;
            listing.add_folder(path, argument);
        } else if metadata.is_file() {
            listing
                .add_file(path, &metadata, argument)
                .map_err(unreadable)?
                .named = true;
        } else {
            listing
                .add(path.clone(), path, Origin::Pipe, argument)
                .named = true;
        }
    }
    Ok(listing)
}

/// Hadoop's `.crc` files and macOS's `._` files lie beside logs, and bear their names.
pub(super) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

impl Listing {
    fn add_folder(&mut self, folder: &Path, argument: usize) {
        let walk = WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()))
        {
            let (path, outcome) = match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let metadata = entry.path().metadata();
                    let added = metadata
                        .and_then(|metadata| self.add_file(entry.path(), &metadata, argument));
                    (entry.into_path(), added.map(drop))
                }
                Ok(_) => continue,
                // A loop of links has no I/O error, and leads to nothing new.
                Err(error) => (
                    error.path().unwrap_or(folder).to_owned(),
                    error.into_io_error().map_or(Ok(()), Err),
                ),
            };
            self.problems.extend(
                outcome
                    .err()
                    .map(|cause| ReadError::unreadable(&path, cause)),
            );
        }
    }

    fn add_file(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        argument: usize,
    ) -> io::Result<&mut Source> {
        let folder = std::path::absolute(path)?
            .parent()
            .map(Path::canonicalize)
            .transpose()?;
        // `/dev/stdin` may lead to a file that no longer has a name.
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let source = self.add(identity, path, Origin::File, argument);
        if source.folder.is_none() {
            source.folder = folder;
            source.budget.add_stored(metadata.len());
        }
        Ok(source)
    }

    fn add(
        &mut self,
        identity: PathBuf,
        path: &Path,
        origin: Origin,
        argument: usize,
    ) -> &mut Source {
        let index = *self
            .index_by_identity
            .entry(identity)
            .or_insert(self.sources.len());
        if index == self.sources.len() {
            let (path, arguments, budget) = (path.to_owned(), Vec::new(), Rc::default());
            self.sources.push(Source {
                path,
                folder: None,
                named: false,
                arguments,
                origin,
                budget,
            });
        }
        self.sources[index].arguments.push(argument);
        &mut self.sources[index]
    }
}
