//! Something that can be opened: a file, a pipe or an entry of a zip archive.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::archive::Entry;
use super::codec::{Content, decode};
use super::limits::Budget;

pub(crate) struct Source {
    /// As the user would write it. An entry's is its archive's, then its name.
    pub(crate) path: PathBuf,
    /// Equal for neighbours, however their paths are spelled. `None` for a pipe, which can be
    /// opened only once.
    pub(crate) folder: Option<PathBuf>,
    /// Whether the user named this very file.
    pub(crate) named: bool,
    /// The indices of the arguments that lead to it.
    pub(crate) arguments: Vec<usize>,
    pub(super) origin: Origin,
    pub(super) budget: Rc<Budget>,
}

pub(super) enum Origin {
    File,
    Pipe,
    StandardInput,
    /// `depth` counts the archives around it.
    Entry {
        entry: Entry,
        depth: usize,
    },
}

impl Source {
    pub(crate) fn name(&self) -> String {
        self.path
            .file_name()
            .map(Path::new)
            .unwrap_or(&self.path)
            .to_string_lossy()
            .into_owned()
    }

    pub(crate) fn open(&self) -> io::Result<Content> {
        let stored: Box<dyn Read> = match &self.origin {
            Origin::File => Box::new(File::open(&self.path)?),
            Origin::Pipe => self.budget.credit(File::open(&self.path)?),
            Origin::StandardInput => self.budget.credit(io::stdin()),
            Origin::Entry { entry, .. } => self.budget.charge(entry.open()?),
        };
        decode(stored, &self.budget)
    }

    pub(crate) fn open_text(&self) -> io::Result<Box<dyn Read>> {
        match self.open()? {
            Content::Text(text) => Ok(Box::new(text)),
            Content::Zip(_) => Err(io::Error::other("it is a zip archive")),
        }
    }
}
