//! Finds the logs behind a list of paths, and reads them one at a time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::ReadError;
use crate::event::Application;
use crate::event::parts::{self, Part};
use crate::event::reader::{Reader, is_event_log};
use crate::gc::{self, GcLog};
use crate::input::{self, Content, Source, Text};

/// `source` is the log's file, the folder of a log in several parts, or the first file of a rotated
/// set. Inside a zip archive it is the archive's path followed by the entry's name.
#[derive(Debug, Clone, PartialEq)]
pub enum Found {
    Application {
        source: PathBuf,
        application: Box<Application>,
    },
    /// One log for each JVM run in a file or a rotated set.
    GcLogs { source: PathBuf, logs: Vec<GcLog> },
    /// A file inside a folder or an archive could not be read. A log's own warnings are in the log.
    Warning(String),
}

/// Hands `visit` each event log and GC log in `paths`: files, folders, zip archives, or `-` for
/// standard input.
///
/// Content decides what a file is, and names decide only which files are parts of one log. Each
/// path must lead to a log, but other files inside a folder are passed over. `visit` may have been
/// called before an error is returned.
pub fn scan(paths: &[PathBuf], mut visit: impl FnMut(Found)) -> Result<(), ReadError> {
    Scan::run(paths, Wanted::Both, &mut visit)
}

/// Reads one application's event log: a file, a rolling or Databricks folder, or a folder that
/// holds one of these.
///
/// A cut or damaged log gives what can be read, with [`Application::warnings`] that say where.
pub fn read_application(path: &Path) -> Result<Application, ReadError> {
    let (mut first, mut count) = (None, 0);
    Scan::run(&[path.to_owned()], Wanted::Events, &mut |found| {
        if let Found::Application { application, .. } = found {
            first.get_or_insert(*application);
            count += 1;
        }
    })?;
    first
        .filter(|_| count == 1)
        .ok_or_else(|| ReadError::SeveralApplications {
            path: path.to_owned(),
            count,
        })
}

/// Reads the GC logs in `paths`, one for each JVM run. The files of a rotated set are read
/// together.
pub fn read_gc_logs(paths: &[PathBuf]) -> Result<Vec<GcLog>, ReadError> {
    let mut all = Vec::new();
    Scan::run(paths, Wanted::Gc, &mut |found| {
        if let Found::GcLogs { logs, .. } = found {
            all.extend(logs);
        }
    })?;
    Ok(all)
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Events,
    Gc,
    Both,
}

struct Scan<'a> {
    wanted: Wanted,
    visit: &'a mut dyn FnMut(Found),
    /// For each argument, whether it has led to a log.
    fruitful: Vec<bool>,
    /// The first thing that went wrong under an argument, which explains best why it led to no log.
    problems: HashMap<usize, ReadError>,
}

impl Scan<'_> {
    fn run(
        paths: &[PathBuf],
        wanted: Wanted,
        visit: &mut dyn FnMut(Found),
    ) -> Result<(), ReadError> {
        let listing = input::list(paths)?;
        let mut scan = Scan {
            wanted,
            visit,
            fruitful: vec![false; paths.len()],
            problems: HashMap::new(),
        };
        for problem in listing.problems {
            scan.report(problem, &[])?;
        }
        scan.read_all(&listing.sources)?;
        match scan.fruitful.iter().position(|fruitful| !fruitful) {
            Some(argument) => Err(scan
                .problems
                .remove(&argument)
                .unwrap_or_else(|| scan.no_log(&paths[argument]))),
            None => Ok(()),
        }
    }

    fn no_log(&self, path: &Path) -> ReadError {
        let wanted = match self.wanted {
            Wanted::Events => "Spark event log",
            Wanted::Gc => "GC log",
            Wanted::Both => "Spark event log or GC log",
        };
        ReadError::NoLog {
            path: path.to_owned(),
            wanted,
        }
    }

    /// Only [`scan`] has a way to warn, so the other readers fail rather than leave a log out
    /// unnoticed.
    fn report(&mut self, problem: ReadError, sources: &[&Source]) -> Result<(), ReadError> {
        if sources.iter().any(|source| source.named) || self.wanted != Wanted::Both {
            return Err(problem);
        }
        (self.visit)(Found::Warning(problem.to_string()));
        if let Some(&argument) = sources.first().and_then(|source| source.arguments.first()) {
            self.problems.entry(argument).or_insert(problem);
        }
        Ok(())
    }

    fn report_file(&mut self, source: &Source, cause: io::Error) -> Result<(), ReadError> {
        // A tar file beside the logs is not a log that was left out.
        if cause.kind() == io::ErrorKind::Unsupported
            && !source.named
            && self.wanted != Wanted::Both
        {
            return Ok(());
        }
        self.report(ReadError::unreadable(&source.path, cause), &[source])
    }

    fn credit(&mut self, sources: &[&Source]) {
        for &argument in sources.iter().flat_map(|source| &source.arguments) {
            self.fruitful[argument] = true;
        }
    }

    fn read_all(&mut self, sources: &[Source]) -> Result<(), ReadError> {
        for family in families(sources) {
            if is_event_log_in_parts(&family) {
                self.read_parts(&family)?;
            } else {
                self.read_each(&family)?;
            }
        }
        Ok(())
    }

    fn read_parts(&mut self, family: &[&Source]) -> Result<(), ReadError> {
        let (parts, warnings) = parts::in_order(family.iter().copied(), |source| source.name());
        let folder = family[0]
            .path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        let path = if family.len() == 1 {
            &family[0].path
        } else {
            folder.unwrap_or(Path::new("."))
        };
        self.read_events(
            path,
            family,
            warnings,
            parts.into_iter().map(|part| (part, part.open_text())),
        )
    }

    fn read_events<'s>(
        &mut self,
        path: &Path,
        family: &[&Source],
        warnings: Vec<String>,
        mut parts: impl Iterator<Item = (&'s Source, io::Result<impl Read>)>,
    ) -> Result<(), ReadError> {
        if self.wanted == Wanted::Gc {
            return Ok(());
        }
        let mut emit = |application| {
            (self.visit)(Found::Application {
                source: path.to_owned(),
                application: Box::new(application),
            });
        };
        let mut reader = Reader::new(warnings, &mut emit);
        let outcome = parts
            .try_for_each(|(part, text)| {
                reader
                    .read_part(part.name(), text)
                    .map_err(|cause| ReadError::unreadable(&part.path, cause))
            })
            .and_then(|()| {
                reader
                    .finish()
                    .map_err(|cause| ReadError::unreadable(path, cause))
            });
        match outcome {
            Ok(()) => self.credit(family),
            Err(problem) => self.report(problem, family)?,
        }
        Ok(())
    }

    /// Reads archives and event logs one by one, and whatever is left as one rotated set of GC
    /// logs.
    fn read_each(&mut self, family: &[&Source]) -> Result<(), ReadError> {
        let (mut rest, mut empty) = (Vec::new(), Vec::new());
        for &source in family {
            match source.open() {
                Ok(Content::Zip(bytes)) => match input::open_archive(source, bytes) {
                    Ok(archive) => {
                        if archive.salvaged {
                            let path = source.path.display();
                            (self.visit)(Found::Warning(format!(
                                "{path} is cut or damaged, so it may lack some files"
                            )));
                        }
                        self.read_all(&archive.files)?;
                    }
                    Err(cause) => self.report_file(source, cause)?,
                },
                Ok(Content::Text(text)) if is_event_log(text.head()) => {
                    self.read_events(
                        &source.path,
                        &[source],
                        Vec::new(),
                        [(source, Ok(text))].into_iter(),
                    )?;
                }
                Ok(Content::Text(text)) if text.is_empty() => empty.push(source),
                Ok(Content::Text(text)) => rest.push((source, text)),
                Err(cause) => self.report_file(source, cause)?,
            }
        }
        if self.wanted != Wanted::Events && !rest.is_empty() && self.read_gc(rest)? {
            // A JVM that has just rotated its log leaves an empty part.
            self.credit(&empty);
        } else if let Some(source) = empty.iter().find(|source| source.named) {
            return Err(ReadError::Empty {
                path: source.path.clone(),
            });
        }
        Ok(())
    }

    /// Whether the set held a GC log.
    fn read_gc(&mut self, set: Vec<(&Source, Text)>) -> Result<bool, ReadError> {
        let sources: Vec<&Source> = set.iter().map(|(source, _)| *source).collect();
        let failures = RefCell::new(Vec::new());
        let parts = set.into_iter().map(|(source, text)| {
            Box::new(BufReader::with_capacity(
                64 << 10,
                GcPart {
                    source,
                    text,
                    failures: &failures,
                },
            )) as Box<dyn BufRead>
        });
        let logs = gc::read(parts.collect());
        let mut failures = failures.into_inner();
        // Where there is a log, its own warnings tell of damage.
        failures.retain(|(_, cause)| logs.is_empty() || input::is_past_limit(cause));
        let found = !logs.is_empty() && failures.is_empty();
        for (source, cause) in failures {
            self.report_file(source, cause)?;
        }
        if found {
            self.credit(&sources);
            (self.visit)(Found::GcLogs {
                source: sources[0].path.clone(),
                logs,
            });
        }
        Ok(found)
    }
}

/// Groups neighbours whose names could make them parts of one log.
fn families(sources: &[Source]) -> Vec<Vec<&Source>> {
    let mut families: Vec<Vec<&Source>> = Vec::new();
    let mut index_by_key = HashMap::new();
    for source in sources {
        let name = source.name();
        let key = Part::named(&name).map_or_else(
            || (false, gc::rotation_key(&name)),
            |(_, log)| (true, log.to_owned()),
        );
        let new = families.len();
        match source.folder.as_ref().map_or(new, |folder| {
            *index_by_key.entry((folder, key)).or_insert(new)
        }) {
            index if index == new => families.push(vec![source]),
            index => families[index].push(source),
        }
    }
    families
}

fn is_event_log_in_parts(family: &[&Source]) -> bool {
    let is_numbered = |source: &&Source| {
        matches!(
            Part::named(&source.name()),
            Some((Part::Rolling { .. } | Part::Dated(_), _))
        ) && source.folder.is_some()
    };
    let holds_events = |source: &&Source| matches!(source.open(), Ok(Content::Text(text)) if is_event_log(text.head()));
    family.iter().any(is_numbered) && family.iter().any(holds_events)
}

/// Keeps a copy of a read error, since the GC parser turns it into a warning or, if it finds no
/// log, drops it.
struct GcPart<'s, 'f> {
    source: &'s Source,
    text: Text,
    failures: &'f RefCell<Vec<(&'s Source, io::Error)>>,
}

impl Read for GcPart<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.read(buffer).inspect_err(|error| {
            let mut failures = self.failures.borrow_mut();
            if failures
                .iter()
                .all(|(source, _)| source.path != self.source.path)
            {
                failures.push((self.source, io::Error::new(error.kind(), error.to_string())));
            }
        })
    }
}
