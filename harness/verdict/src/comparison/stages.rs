//! Matches the stages of two sides by what they do. Ids shift with any added job, and line numbers
//! with any edit.

use std::collections::BTreeSet;

use gcbench_logs::event::{Application, Stage};
use gcbench_model::measure::{Span, median};
use indexmap::{IndexMap, IndexSet};

use super::{Group, StageFigures, StageShift};

/// The stages of a loop share one of these.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Work {
    /// The call site, as in `count at Job.scala:31`. Empty if Spark gives none of the job's.
    name: String,
    operations: Vec<String>,
}

/// In the order of their first stages.
pub(super) type Profile = IndexMap<Work, StageFigures>;

impl Work {
    fn of(stage: &Stage) -> Work {
        // `WholeStageCodegen (3)` is numbered through its query, and says nothing of what it does.
        let scopes = stage.rdds.iter().filter_map(|rdd| rdd.scope.as_deref());
        let operations: BTreeSet<&str> = scopes
            .filter(|it| !it.starts_with("WholeStageCodegen"))
            .map(str::trim)
            .collect();
        Work {
            name: call_site(&stage.name),
            operations: operations.into_iter().map(String::from).collect(),
        }
    }

    fn does_the_same_as(&self, other: &Work) -> bool {
        self.operations == other.operations
            && self.name.split(" at ").next() == other.name.split(" at ").next()
    }
}

fn call_site(stage_name: &str) -> String {
    match stage_name.split_once(" at ") {
        // Spark SQL's own thread pool. It says nothing of the job, and differs from one Spark to
        // the next.
        Some((action, _)) if action.contains("withThreadLocalCaptured") => String::new(),
        // PySpark gives the script's whole path, which differs from one checkout to the next.
        Some((action, place)) => format!(
            "{action} at {}",
            place.rsplit(['/', '\\']).next().unwrap_or(place)
        ),
        None => stage_name.to_owned(),
    }
}

pub(super) fn profile(application: &Application, span: &Span) -> Profile {
    let mut profile = Profile::new();
    for stage in application
        .stages
        .iter()
        .filter(|stage| span.has_stage(stage))
    {
        let figures = profile.entry(Work::of(stage)).or_default();
        figures.wall_ms += stage
            .completed_at_ms
            .zip(stage.submitted_at_ms)
            .map_or(0, |(end, start)| end - start) as f64;
        figures.task_ms += stage.totals.run_time_ms as f64;
        figures.gc_ms += stage.totals.gc_time_ms as f64;
        figures.spilled_bytes += stage.totals.disk_spilled_bytes as f64;
    }
    profile
}

fn typical(group: &Group) -> Profile {
    let profiles = || {
        group
            .finished()
            .map(|observation| &observation.stages)
            .filter(|profile| !profile.is_empty())
    };
    let figures = |work: &Work| {
        let of = |figure: fn(&StageFigures) -> f64| {
            median(
                profiles()
                    .map(|profile| profile.get(work).map_or(0.0, figure))
                    .collect(),
            )
            .unwrap_or(0.0)
        };
        StageFigures {
            wall_ms: of(|it| it.wall_ms),
            task_ms: of(|it| it.task_ms),
            gc_ms: of(|it| it.gc_ms),
            spilled_bytes: of(|it| it.spilled_bytes),
        }
    };
    let works: IndexSet<&Work> = profiles().flat_map(Profile::keys).collect();
    works
        .into_iter()
        .map(|work| (work.clone(), figures(work)))
        .collect()
}

pub(super) fn shifts([baseline, candidate]: &[Group; 2]) -> Vec<StageShift> {
    let (before, after) = (typical(baseline), typical(candidate));
    if before.is_empty() || after.is_empty() {
        Vec::new()
    } else {
        matched(before, after)
    }
}

fn matched(mut before: Profile, mut after: Profile) -> Vec<StageShift> {
    let like = |work: &Work, profile: &Profile| -> Vec<Work> {
        profile
            .keys()
            .filter(|other| other.does_the_same_as(work))
            .cloned()
            .collect()
    };
    // Where an edit has moved lines, one stage can land on another's line. Then only their order
    // tells them apart.
    let has_moved = |work: &&Work| {
        let (then, now) = (like(work, &before), like(work, &after));
        then.len() == now.len() && then.iter().any(|work| !now.contains(work))
    };
    let moved: Vec<Work> = before.keys().filter(has_moved).cloned().collect();
    type Rule<'a> = &'a dyn Fn(&Work, &Work) -> bool;
    let rules: [Rule; 3] = [
        &|then, now| then == now && !moved.contains(then),
        &|then, now| then.does_the_same_as(now),
        &|then, now| then.name == now.name,
    ];
    let mut shifts = Vec::new();
    let mut add = |work: Work, baseline, candidate| {
        shifts.push(StageShift {
            name: work.name,
            operations: work.operations,
            baseline,
            candidate,
        });
    };
    for rule in rules {
        before.retain(|then, figures| {
            let found = after
                .keys()
                .position(|now| rule(then, now))
                .and_then(|at| after.shift_remove_index(at));
            found
                .map(|(now, new_figures)| add(now, Some(*figures), Some(new_figures)))
                .is_none()
        });
    }
    before
        .into_iter()
        .for_each(|(work, figures)| add(work, Some(figures), None));
    after
        .into_iter()
        .for_each(|(work, figures)| add(work, None, Some(figures)));
    shifts.sort_by(|a, b| {
        b.shift(|it| it.wall_ms)
            .abs()
            .total_cmp(&a.shift(|it| it.wall_ms).abs())
    });
    shifts
}

#[cfg(test)]
mod tests {
    use super::*;

    type Stages<'a> = &'a [(&'a str, &'a str, u32)];

    /// Each match, as the wall times of its two sides.
    fn pairs(before: Stages, after: Stages) -> Vec<(Option<u32>, Option<u32>)> {
        let stage = |&(name, operation, wall_ms): &(&str, &str, u32)| {
            let work = Work {
                name: name.into(),
                operations: vec![operation.into()],
            };
            (
                work,
                StageFigures {
                    wall_ms: wall_ms.into(),
                    ..StageFigures::default()
                },
            )
        };
        let wall = |figures: Option<StageFigures>| figures.map(|it| it.wall_ms as u32);
        let shifts = matched(
            before.iter().map(stage).collect(),
            after.iter().map(stage).collect(),
        );
        shifts
            .iter()
            .map(|shift| (wall(shift.baseline), wall(shift.candidate)))
            .collect()
    }

    #[test]
    fn a_call_site_keeps_only_what_is_the_jobs_own() {
        assert_eq!(
            call_site("count at /checkout/job.py:7"),
            "count at job.py:7"
        );
        assert_eq!(call_site("load the users"), "load the users");
        assert_eq!(
            call_site("$anonfun$withThreadLocalCaptured$1 at FutureTask.java:266"),
            ""
        );
        assert_eq!(
            call_site("$anonfun$withThreadLocalCaptured$2 at CompletableFuture.java:1768"),
            ""
        );
    }

    #[test]
    fn stages_that_moved_down_a_line_keep_their_partners() {
        let before = [
            ("count at J.scala:1", "map", 10),
            ("count at J.scala:2", "map", 100),
        ];
        let after = [
            ("count at J.scala:2", "map", 11),
            ("count at J.scala:3", "map", 150),
        ];
        assert_eq!(
            pairs(&before, &after),
            [(Some(100), Some(150)), (Some(10), Some(11))]
        );
    }

    #[test]
    fn an_added_stage_stands_alone_and_a_changed_plan_is_found_by_its_call() {
        let before = [
            ("count at J.scala:5", "map", 10),
            ("save at J.scala:9", "Exchange", 100),
        ];
        let after = [
            ("count at J.scala:2", "map", 70),
            before[0],
            ("save at J.scala:9", "BroadcastExchange", 60),
        ];
        assert_eq!(
            pairs(&before, &after),
            [
                (None, Some(70)),
                (Some(100), Some(60)),
                (Some(10), Some(10))
            ]
        );
    }

    #[test]
    fn stages_that_ran_side_by_side_may_swap_places() {
        let before = [
            ("count at J.scala:1", "map", 10),
            ("count at J.scala:2", "map", 100),
        ];
        assert_eq!(
            pairs(&before, &[before[1], before[0]]),
            [(Some(10), Some(10)), (Some(100), Some(100))]
        );
    }
}
