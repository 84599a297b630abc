//! Looks up the executors that a GC log could belong to, by its path and by its clock.

use std::collections::HashMap;
use std::path::Path;

use gcbench_logs::event::{Application, Executor};
use gcbench_logs::gc::GcLog;

use super::clock::{self, STARTUP_MS};
use super::path::{self, Hints};

#[derive(Debug)]
pub(crate) struct JvmLog {
    pub(crate) source: String,
    /// Where else it was found. Any of the paths may tell whose it is.
    pub(crate) copies: Vec<String>,
    pub(crate) log: GcLog,
}

/// An executor, by the index of its application and its own index there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Owner {
    pub(super) application: usize,
    pub(super) executor: u32,
}

/// What the paths of one GC log say.
#[derive(Default)]
pub(super) struct Named {
    /// The applications that the paths allow. `None` if they allow all.
    pub(super) applications: Option<Vec<usize>>,
    pub(super) executor_id: Option<String>,
}

impl Named {
    fn allows(&self, application: usize, executor: &Executor) -> bool {
        if let Some(allowed) = &self.applications
            && !allowed.contains(&application)
        {
            return false;
        }
        match &self.executor_id {
            Some(id) => *id == executor.id,
            None => true,
        }
    }
}

#[derive(Default)]
pub(super) struct Index<'a> {
    applications: &'a [(String, Application)],
    by_app_id: HashMap<&'a str, Vec<usize>>,
    by_trial: HashMap<&'a Path, Vec<usize>>,
    by_executor_id: HashMap<(usize, &'a str), Owner>,
    executor_ids_by_container: HashMap<&'a str, &'a str>,
    /// When each executor was first seen, in order of time.
    arrivals: Vec<(f64, Owner)>,
}

impl<'a> Index<'a> {
    pub(super) fn new(applications: &'a [(String, Application)]) -> Self {
        let mut index = Index {
            applications,
            ..Index::default()
        };
        for (number, (source, application)) in applications.iter().enumerate() {
            if let Some(id) = &application.app_id {
                index.by_app_id.entry(id).or_default().push(number);
            }
            if let Some(trial) = path::trial_of(Path::new(source)) {
                index.by_trial.entry(trial).or_default().push(number);
            }
            index.add_executors(number, application);
        }
        index.arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        index
    }

    fn add_executors(&mut self, number: usize, application: &'a Application) {
        for (position, executor) in (0..).zip(&application.executors) {
            let id = executor.id.as_str();
            let owner = Owner {
                application: number,
                executor: position,
            };
            self.by_executor_id.insert((number, id), owner);
            if let Some(container) = &executor.container {
                self.executor_ids_by_container.insert(container, id);
            }
            if let Some(at_ms) = clock::arrival_ms(application, executor) {
                self.arrivals.push((at_ms, owner));
            }
        }
    }

    pub(super) fn get(&self, owner: Owner) -> (&'a Application, &'a Executor) {
        let (_, application) = &self.applications[owner.application];
        (application, &application.executors[owner.executor as usize])
    }

    pub(super) fn clock_fits(&self, log: &GcLog, owner: Owner) -> bool {
        let (application, executor) = self.get(owner);
        clock::fits(log, application, executor)
    }

    pub(super) fn named_by_paths(&self, jvm: &JvmLog) -> Named {
        let mut named = Named::default();
        for source in std::iter::once(&jvm.source).chain(&jvm.copies) {
            let hints = path::hints(Path::new(source));
            if named.applications.is_none() {
                named.applications = self.hinted_applications(&hints);
            }
            if named.executor_id.is_none() {
                named.executor_id = self.hinted_executor(hints);
            }
        }
        named
    }

    fn hinted_applications(&self, hints: &Hints<'_>) -> Option<Vec<usize>> {
        if let Some(id) = &hints.app_id {
            return Some(self.by_app_id.get(id.as_str()).cloned().unwrap_or_default());
        }
        let trial = hints.trial?;
        if let Some(applications) = self.by_trial.get(trial) {
            return Some(applications.clone());
        }
        // Beside another trial's event log, this is the log of an application that was not given.
        let is_of_another_trial = trial.parent()?.ends_with("trials") && !self.by_trial.is_empty();
        is_of_another_trial.then(Vec::new)
    }

    fn hinted_executor(&self, hints: Hints<'_>) -> Option<String> {
        if let Some(container) = &hints.container
            && let Some(id) = self.executor_ids_by_container.get(container.as_str())
        {
            return Some((*id).to_owned());
        }
        hints.executor
    }

    /// The one executor that the paths name. The clock decides among applications.
    pub(super) fn owner_by_path(&self, named: &Named, log: &GcLog) -> Option<Owner> {
        let id = named.executor_id.as_deref()?;
        let applications: &[usize] = match &named.applications {
            Some(allowed) => allowed,
            None if self.applications.len() == 1 => &[0],
            None => return None,
        };
        let mut owners: Vec<Owner> = Vec::new();
        for &application in applications {
            owners.extend(self.by_executor_id.get(&(application, id)));
        }
        if owners.len() > 1 {
            owners.retain(|&owner| self.clock_fits(log, owner));
        }
        only(&owners)
    }

    /// The executors that were added shortly after this JVM started, and while it still logged.
    pub(super) fn owners_by_clock(&self, named: &Named, log: &GcLog) -> Vec<Owner> {
        let mut owners = Vec::new();
        let Some((start_ms, end_ms)) = clock::lifetime_ms(log) else {
            return owners;
        };
        let first = self.arrivals.partition_point(|it| it.0 < start_ms);
        for &(at_ms, owner) in &self.arrivals[first..] {
            if at_ms > end_ms.min(start_ms + STARTUP_MS) {
                break;
            }
            let (application, executor) = self.get(owner);
            if named.allows(owner.application, executor)
                && clock::lived_within((start_ms, end_ms), application, executor)
            {
                owners.push(owner);
            }
        }
        owners
    }
}

/// `None` unless there is exactly one.
pub(super) fn only<T: Copy>(items: &[T]) -> Option<T> {
    match items {
        [item] => Some(*item),
        _ => None,
    }
}
