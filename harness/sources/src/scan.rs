//! Finds the logs behind a list of arguments, and reads them one at a time.

use std::ffi::OsStr;
use std::io;

use gcbench_logs::decode::Stream;
use gcbench_logs::event::{self, Reader, is_event_log, parts};
use gcbench_logs::{Found, Warning};

use crate::error::ReadError;
use crate::input::{self, Content, Input, Inputs};
use crate::{gc_set, groups};

/// Hands `visit` each event log and GC log behind `arguments`: files, folders, archives, or `-` for
/// standard input.
///
/// Content decides what a file is, and names decide only which files are parts of one log. Each
/// argument must lead to a log, but other files inside a folder are passed over. `visit` may have
/// been called before an error is returned.
pub fn scan(
    arguments: &[impl AsRef<OsStr>],
    mut visit: impl FnMut(Found),
) -> Result<(), ReadError> {
    let arguments: Vec<&OsStr> = arguments.iter().map(AsRef::as_ref).collect();
    let mut scan = Scan {
        visit: &mut visit,
        outcomes: Vec::new(),
    };
    scan.outcomes.resize_with(arguments.len(), Outcome::default);
    scan.read_all(input::list(&arguments)?)?;
    for (argument, outcome) in arguments.iter().zip(scan.outcomes) {
        if !outcome.has_log {
            let name = argument.display().to_string();
            return Err(outcome.first_problem.unwrap_or(ReadError::NoLog { name }));
        }
    }
    Ok(())
}

struct Scan<'a> {
    visit: &'a mut dyn FnMut(Found),
    /// One for each argument.
    outcomes: Vec<Outcome>,
}

#[derive(Default)]
struct Outcome {
    has_log: bool,
    /// It explains best why the argument led to no log.
    first_problem: Option<ReadError>,
}

impl Scan<'_> {
    fn read_all(&mut self, listed: Inputs) -> Result<(), ReadError> {
        for (name, cause) in listed.problems {
            self.report(&name, cause, &[])?;
        }
        for group in groups::by_name(&listed.inputs) {
            if groups::is_event_log_in_parts(&group) {
                self.read_parts(&group)?;
            } else {
                self.read_each(&group)?;
            }
        }
        Ok(())
    }

    fn read_archive(&mut self, name: &str, listed: Inputs) -> Result<(), ReadError> {
        if listed.is_incomplete {
            let source = name.to_owned();
            (self.visit)(Found::Warning(Warning::CutArchive { source }));
        }
        self.read_all(listed)
    }

    /// Reads a rolling or Databricks event log.
    fn read_parts(&mut self, group: &[&Input]) -> Result<(), ReadError> {
        let names: Vec<&str> = group.iter().map(|input| input.file_name()).collect();
        let (order, warnings) = parts::in_order(&names);
        let source = match group {
            [only] => &only.entry.name,
            _ => group[0].folder_name(),
        };
        // Lazily, so that only one part is open at a time.
        let parts = order
            .into_iter()
            .map(|index| (group[index], group[index].open_text()));
        self.read_events(source, group, warnings, parts)
    }

    /// Reads archives and event logs one by one, and whatever is left as one rotated set of GC
    /// logs.
    fn read_each(&mut self, group: &[&Input]) -> Result<(), ReadError> {
        let mut empty = Vec::new();
        let mut rest = Vec::new();
        for &input in group {
            let name = &input.entry.name;
            match input.open() {
                Ok(Content::Archive(open, bytes)) => match input.list_archive(open, bytes) {
                    Ok(listed) => self.read_archive(name, listed)?,
                    Err(cause) => self.report(name, cause, &[input])?,
                },
                Ok(Content::Text(text)) if is_event_log(text.head()) => {
                    self.read_events(name, &[input], Vec::new(), [(input, Ok(text))])?;
                }
                Ok(Content::Text(text)) if text.is_empty() => empty.push(input),
                Ok(Content::Text(text)) => rest.push((input, text)),
                Err(cause) => self.report(name, cause, &[input])?,
            }
        }
        if !rest.is_empty() && self.read_gc(rest)? {
            // A JVM that has just rotated its log leaves an empty part.
            self.note_log_in(&empty);
        } else if let Some(input) = empty.iter().find(|input| input.entry.is_named) {
            let name = input.entry.name.clone();
            return Err(ReadError::Empty { name });
        }
        Ok(())
    }

    fn read_events<'i>(
        &mut self,
        source: &str,
        group: &[&Input],
        warnings: Vec<event::Warning>,
        parts: impl IntoIterator<Item = (&'i Input, io::Result<Stream>)>,
    ) -> Result<(), ReadError> {
        let mut emit = |application| {
            (self.visit)(Found::Application {
                source: source.into(),
                application: Box::new(application),
            });
        };
        let mut reader = Reader::new(warnings, &mut emit);
        for (part, text) in parts {
            if let Err(cause) = reader.read_part(part.file_name(), text) {
                return self.report(&part.entry.name, cause, group);
            }
        }
        if let Err(cause) = reader.finish() {
            return self.report(source, cause, group);
        }
        self.note_log_in(group);
        Ok(())
    }

    /// Whether the set held a GC log.
    fn read_gc(&mut self, set: Vec<(&Input, Stream)>) -> Result<bool, ReadError> {
        let (inputs, texts): (Vec<&Input>, Vec<Stream>) = set.into_iter().unzip();
        match gc_set::read(texts) {
            Ok(logs) if logs.is_empty() => Ok(false),
            Ok(logs) => {
                self.note_log_in(&inputs);
                let source = inputs[0].entry.name.clone();
                (self.visit)(Found::GcLogs { source, logs });
                Ok(true)
            }
            Err(failures) => {
                for (index, cause) in failures {
                    self.report(&inputs[index].entry.name, cause, &[inputs[index]])?;
                }
                Ok(false)
            }
        }
    }

    fn note_log_in(&mut self, inputs: &[&Input]) {
        for input in inputs {
            for &argument in &input.arguments {
                self.outcomes[argument].has_log = true;
            }
        }
    }

    /// That `name` cannot be read is an error if the user named one of `inputs`, or else a warning.
    fn report(&mut self, name: &str, cause: io::Error, inputs: &[&Input]) -> Result<(), ReadError> {
        let warning = Warning::Unreadable {
            source: name.to_owned(),
            cause: cause.to_string(),
        };
        let name = name.to_owned();
        let error = ReadError::Unreadable { name, cause };
        if inputs.iter().any(|input| input.entry.is_named) {
            return Err(error);
        }
        (self.visit)(Found::Warning(warning));
        if let Some(input) = inputs.first() {
            let outcome = &mut self.outcomes[input.arguments[0]];
            outcome.first_problem.get_or_insert(error);
        }
        Ok(())
    }
}
