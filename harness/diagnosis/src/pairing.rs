//! Which application and executor each GC log belongs to, and whether their clocks agree.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use gcbench_logs::event::{Application, Executor};
use gcbench_logs::gc::GcLog;
use gcbench_model::units::Unit;

use super::{JvmLog, jvm, path};

/// The longest that a JVM is taken to need from its start until Spark lists it.
const STARTUP_MS: f64 = 60_000.0;
/// How far apart the clocks of two machines may be and still count as one.
const SKEW_MS: f64 = 1000.0;
/// The most files that one note names.
const NAMED_FILES: usize = 3;

/// The GC logs of one application.
#[derive(Default)]
pub(super) struct Pairing {
    pub(super) members: Vec<Member>,
    pub(super) notes: Vec<String>,
}

pub(super) struct Member {
    /// An index into the GC logs.
    pub(super) index: usize,
    pub(super) executor: Option<u32>,
    /// `None` unless the log's clock fits the application's.
    pub(super) epoch_offset_ms: Option<f64>,
}

/// An application's index, and the index of one of its executors.
type Seat = (usize, u32);

/// What is known of one GC log.
#[derive(Default)]
struct Lead {
    /// The applications that its path allows. `None` if it allows all.
    applications: Option<Vec<usize>>,
    executor: Option<String>,
}

struct Index<'a> {
    applications: &'a [(PathBuf, Application)],
    by_id: HashMap<&'a str, Vec<usize>>,
    by_trial: HashMap<&'a Path, Vec<usize>>,
    by_executor_id: HashMap<(usize, &'a str), u32>,
    by_container: HashMap<&'a str, &'a str>,
    /// In order of time.
    arrivals: Vec<(f64, Seat)>,
}

impl<'a> Index<'a> {
    fn new(applications: &'a [(PathBuf, Application)]) -> Self {
        let (by_id, by_trial, by_executor_id, by_container) = Default::default();
        let mut index = Index {
            applications,
            by_id,
            by_trial,
            by_executor_id,
            by_container,
            arrivals: Vec::new(),
        };
        for (number, (source, application)) in applications.iter().enumerate() {
            if let Some(id) = &application.app_id {
                index.by_id.entry(id).or_default().push(number);
            }
            if let Some(trial) = path::trial_of(source) {
                index.by_trial.entry(trial).or_default().push(number);
            }
            for (position, executor) in (0..).zip(&application.executors) {
                index
                    .by_executor_id
                    .insert((number, &executor.id), position);
                index.by_container.extend(
                    executor
                        .container
                        .as_deref()
                        .zip(Some(executor.id.as_str())),
                );
                index.arrivals.extend(
                    arrival_ms(application, executor).map(|at_ms| (at_ms, (number, position))),
                );
            }
        }
        index.arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        index
    }

    fn at(&self, (application, executor): Seat) -> (&'a Application, &'a Executor) {
        let application = &self.applications[application].1;
        (application, &application.executors[executor as usize])
    }

    fn lead(&self, jvm: &JvmLog) -> Lead {
        let mut lead = Lead::default();
        for hints in [&jvm.source]
            .into_iter()
            .chain(&jvm.copies)
            .map(|source| path::hints(source))
        {
            let of_id = hints
                .app_id
                .map(|id| self.by_id.get(id.as_str()).cloned().unwrap_or_default());
            let of_trial = hints.trial.and_then(|trial| {
                // Beside another trial's event log, this is the GC log of an application that was
                // not given.
                let is_stranger = trial
                    .parent()
                    .is_some_and(|trials| trials.ends_with("trials"));
                self.by_trial
                    .get(trial)
                    .cloned()
                    .or((is_stranger && !self.by_trial.is_empty()).then(Vec::new))
            });
            lead.applications = lead.applications.or(of_id).or(of_trial);
            let of_container = hints
                .container
                .and_then(|id| self.by_container.get(id.as_str()).copied());
            lead.executor = lead
                .executor
                .or(of_container.map(String::from))
                .or(hints.executor);
        }
        lead
    }

    fn seat_by_path(&self, lead: &Lead, log: &GcLog) -> Option<Seat> {
        let id = lead.executor.as_deref()?;
        let only = (self.applications.len() == 1).then_some(&[0][..]);
        let allowed = lead.applications.as_deref().or(only)?;
        let seats = || {
            allowed
                .iter()
                .filter_map(|&number| Some((number, *self.by_executor_id.get(&(number, id))?)))
        };
        sole(seats()).or_else(|| sole(seats().filter(|&seat| fits(log, self.at(seat)))))
    }

    /// The executors that were added shortly after this JVM started, and while it still logged.
    fn seats_by_clock(&self, lead: &Lead, log: &GcLog) -> Vec<Seat> {
        let Some((start_ms, end_ms)) = lifetime_ms(log) else {
            return Vec::new();
        };
        let first = self
            .arrivals
            .partition_point(|(at_ms, _)| *at_ms < start_ms);
        let soon = self.arrivals[first..]
            .iter()
            .take_while(|(at_ms, _)| *at_ms <= end_ms.min(start_ms + STARTUP_MS));
        let is_possible = |seat: &Seat| {
            let (application, executor) = self.at(*seat);
            let gone_at_ms = executor.removed_at_ms.or(application.ended_at_ms);
            let is_its_child = application
                .started_at_ms
                .is_none_or(|at_ms| start_ms >= at_ms as f64);
            let ends_with_it = gone_at_ms.is_none_or(|at_ms| end_ms <= at_ms as f64 + STARTUP_MS);
            lead.applications
                .as_ref()
                .is_none_or(|allowed| allowed.contains(&seat.0))
                && lead.executor.as_ref().is_none_or(|id| *id == executor.id)
                && (executor.id == "driver" || (is_its_child && ends_with_it))
        };
        soon.map(|(_, seat)| *seat).filter(is_possible).collect()
    }
}

/// One for each application.
pub(super) fn pair(applications: &[(PathBuf, Application)], jvms: &[JvmLog]) -> Vec<Pairing> {
    let index = Index::new(applications);
    let leads: Vec<Lead> = jvms.iter().map(|jvm| index.lead(jvm)).collect();
    let seats = seat_all(&index, &leads, jvms);

    let mut pairings: Vec<Pairing> = applications.iter().map(|_| Pairing::default()).collect();
    let mut doubts: BTreeMap<(usize, Doubt), Vec<usize>> = BTreeMap::new();
    let mut strangers = Vec::new();
    for (number, (JvmLog { log, .. }, lead)) in jvms.iter().zip(&leads).enumerate() {
        let (application, executor) = match (seats[number], lead.applications.as_deref()) {
            (Some((application, executor)), _) => (application, Some(executor)),
            (None, Some(&[application])) if lead.executor.is_none() => (application, None),
            _ => {
                strangers.push(number);
                continue;
            }
        };
        let doubt = match executor {
            _ if lifetime_ms(log).is_none() => Some(Doubt::NoClock),
            Some(executor) => {
                (!fits(log, index.at((application, executor)))).then_some(Doubt::OtherClock)
            }
            None => Some(Doubt::WhichExecutor),
        };
        let epoch_offset_ms = log.epoch_offset_ms.filter(|_| doubt.is_none());
        pairings[application].members.push(Member {
            index: number,
            executor,
            epoch_offset_ms,
        });
        if let Some(doubt) = doubt {
            doubts.entry((application, doubt)).or_default().push(number);
        }
    }
    for ((application, doubt), numbers) in doubts {
        let first = &jvms[numbers[0]].log;
        let gap_ms = seats[numbers[0]].and_then(|seat| {
            let (application, executor) = index.at(seat);
            Some(first.epoch_offset_ms? - arrival_ms(application, executor)?)
        });
        pairings[application]
            .notes
            .push(doubt.note(&files(&numbers, jvms), gap_ms));
    }
    if !strangers.is_empty() {
        let note = Doubt::Stranger.note(&files(&strangers, jvms), None);
        let lacks_logs = |(pairing, (_, application)): &(&mut Pairing, &(PathBuf, Application))| {
            pairing.members.len() < application.executors.len()
        };
        for (pairing, _) in pairings.iter_mut().zip(applications).filter(lacks_logs) {
            pairing.notes.push(note.clone());
        }
    }
    pairings
}

/// For each GC log, the executor that is surely its own. No executor is given twice.
fn seat_all(index: &Index<'_>, leads: &[Lead], jvms: &[JvmLog]) -> Vec<Option<Seat>> {
    let mut claims: HashMap<Seat, Vec<usize>> = HashMap::new();
    let mut unnamed = Vec::new();
    for (number, (jvm, lead)) in jvms.iter().zip(leads).enumerate() {
        match index.seat_by_path(lead, &jvm.log) {
            Some(seat) => claims.entry(seat).or_default().push(number),
            None => unnamed.push(number),
        }
    }
    let mut seats = vec![None; jvms.len()];
    for (&seat, rivals) in &claims {
        let fitting = rivals
            .iter()
            .filter(|&&number| fits(&jvms[number].log, index.at(seat)));
        if let Some(&number) = sole(rivals.iter()).or_else(|| sole(fitting)) {
            seats[number] = Some(seat);
        }
    }
    let mut suitors: HashMap<Seat, usize> = HashMap::new();
    for &number in &unnamed {
        let mut free = index.seats_by_clock(&leads[number], &jvms[number].log);
        free.retain(|seat| !claims.contains_key(seat));
        for &seat in &free {
            *suitors.entry(seat).or_default() += 1;
        }
        seats[number] = sole(free.into_iter());
    }
    for number in unnamed {
        seats[number] = seats[number].filter(|seat| suitors[seat] == 1);
    }
    seats
}

fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// The first moment at which the event log shows that this executor's JVM was up.
fn arrival_ms(application: &Application, executor: &Executor) -> Option<f64> {
    let of_driver = application
        .started_at_ms
        .filter(|_| executor.id == "driver");
    of_driver.or(executor.added_at_ms).map(|at_ms| at_ms as f64)
}

/// From the JVM's start to its last line, since the epoch.
fn lifetime_ms(log: &GcLog) -> Option<(f64, f64)> {
    Some((log.epoch_offset_ms?, log.epoch_offset_ms? + log.last_at_ms?))
}

/// Whether the log's times are those that this executor's JVM must have had.
fn fits(log: &GcLog, (application, executor): (&Application, &Executor)) -> bool {
    let Some(((start_ms, end_ms), arrival_ms)) =
        lifetime_ms(log).zip(arrival_ms(application, executor))
    else {
        return false;
    };
    // A log without uptime counts from its first event, which can come at any time in the JVM's
    // life.
    let latest_start_ms = match executor.removed_at_ms.or(application.last_event_at_ms) {
        Some(gone_at_ms) if jvm::first_event_ms(log) == Some(0.0) => gone_at_ms as f64,
        _ => arrival_ms,
    };
    let is_recent = start_ms >= arrival_ms - STARTUP_MS;
    let is_early = if executor.id == "driver" {
        // A driver can run for long before it starts Spark.
        !is_recent && end_ms < arrival_ms
    } else {
        !is_recent
            || application
                .started_at_ms
                .is_some_and(|at_ms| start_ms < at_ms as f64 - SKEW_MS)
    };
    !is_early && start_ms <= latest_start_ms + SKEW_MS
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    NoClock,
    OtherClock,
    WhichExecutor,
    Stranger,
}

impl Doubt {
    /// `gap_ms` runs from the moment that Spark listed the first file's JVM to that JVM's start by
    /// its own clock.
    fn note(self, files: &str, gap_ms: Option<f64>) -> String {
        let unplaced = "Those pauses are not put on stages";
        match (self, gap_ms) {
            (Doubt::NoClock, _) => format!(
                "The clocks cannot be matched: there is no wall clock in {files}. {unplaced}. Log with \
                 -Xlog:gc*:file=gc.log:time,uptime or, on JDK 8, add -XX:+PrintGCDateStamps."
            ),
            (Doubt::OtherClock, Some(gap_ms)) => format!(
                "The clocks cannot be matched for {files}: by its GC log, the JVM started {} {} Spark listed it. \
                 A clock or a time zone is off, or the log is from another run. {unplaced}.",
                Unit::Millis.show(gap_ms.abs()),
                if gap_ms > 0.0 { "after" } else { "before" }
            ),
            (Doubt::OtherClock, None) => format!(
                "The clocks cannot be matched for {files}: the event log does not say when that executor was added. \
                 {unplaced}."
            ),
            (Doubt::WhichExecutor, _) => format!(
                "Neither path nor clock tells which executor wrote {files}. {unplaced}. Name each file after its \
                 executor, as in executor-3.log."
            ),
            (Doubt::Stranger, _) => format!(
                "Neither path nor clock ties {files} to one executor, so each is diagnosed alone. If one is from \
                 this application, name it after its executor, as in executor-3.log."
            ),
        }
    }
}

fn files(numbers: &[usize], jvms: &[JvmLog]) -> String {
    let named: Vec<_> = numbers
        .iter()
        .take(NAMED_FILES)
        .map(|&number| jvms[number].source.to_string_lossy())
        .collect();
    match numbers.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
