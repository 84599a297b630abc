//! `--check`, `--against` and `--junit`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use gcbench_model::plan::Plan;
use gcbench_report::plain;
use gcbench_report::run::{Suite, junit};

use crate::summaries;
use gcbench_verdict::gate::{Check, Standing};
use gcbench_verdict::summary::{FiledSummary, Summary};

use crate::exit::{Exit, Failure, Result};
use crate::output::{self, BAD, GOOD, WARNING};

#[derive(Args, Default)]
pub(crate) struct Gate {
    /// Exit with 1 if a claim is refuted and fresh trials refute it again. Otherwise, exit with 3
    /// if a claim is not confirmed.
    #[arg(long)]
    check: bool,
    /// Check that each verdict that this earlier run decided is still the same, instead of that
    /// each claim is confirmed. RUN may also be a folder of runs.
    #[arg(long, value_name = "RUN")]
    against: Option<PathBuf>,
    /// Write the result of each check to this file as JUnit XML.
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Gate {
    pub(crate) fn is_on(&self) -> bool {
        self.decides_exit() || self.junit.is_some()
    }

    fn decides_exit(&self) -> bool {
        self.check || self.against.is_some()
    }

    /// Refuses a gate that could not fail.
    pub(crate) fn reference(&self, plan: &Plan) -> Result<Option<Summary>> {
        let name = &plan.scenario;
        if self.is_on() && plan.claims.iter().all(|claim| claim.implicit) {
            let flag = if self.decides_exit() {
                "--check"
            } else {
                "--junit"
            };
            return Err(Failure::bad_input(format!(
                "{flag} needs a [[claim]], and {name} has none"
            )));
        }
        let Some(path) = &self.against else {
            return Ok(None);
        };
        let shown = path.display();
        let summary = find_summary(path, name)?;
        let summary = summary.ok_or_else(|| {
            Failure::bad_input(format!("{shown} holds no summary.json of {name}"))
        })?;
        let is_shared = |id: &String| plan.claims.iter().any(|claim| claim.id == *id);
        match summary
            .claims
            .iter()
            .any(|claim| !claim.implicit && claim.verdict.is_decided() && is_shared(&claim.id))
        {
            true => Ok(Some(summary)),
            false => Err(Failure::bad_input(format!(
                "{shown} decided none of the claims of {name}, so nothing could fail"
            ))),
        }
    }

    /// Says how each check stands.
    pub(crate) fn exit(&self, checks: &[Check]) -> Exit {
        let exit = |check: &Check| {
            let (exit, word, style) = match check.standing {
                Standing::Passed => (Exit::Done, "passed", GOOD),
                Standing::Undecided | Standing::Suspect => (Exit::Undecided, "undecided", WARNING),
                Standing::Failed => (Exit::CheckFailed, "failed", BAD),
            };
            let why = check
                .reason
                .split_inclusive(". ")
                .next()
                .unwrap_or_default()
                .trim_end();
            output::status(&format!(
                "{style}{word}:{style:#} {}. {}",
                plain(&check.name),
                plain(why)
            ));
            exit
        };
        let worst = checks.iter().map(exit).fold(Exit::Done, Exit::worst);
        if self.decides_exit() {
            worst
        } else {
            Exit::Done
        }
    }

    /// Called before the first trial too, so that a bad path costs no night, and no older file is
    /// taken for this run's.
    pub(crate) fn write_junit(&self, suites: &[Suite]) -> Result<()> {
        let Some(path) = &self.junit else {
            return Ok(());
        };
        let written = path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(path, junit(suites)));
        written.map_err(|error| {
            Failure::Message(
                Exit::Environment,
                format!("could not write {}: {error}", path.display()),
            )
        })
    }
}

fn find_summary(path: &Path, scenario: &str) -> Result<Option<Summary>> {
    let folder = path
        .parent()
        .filter(|_| path.is_file() && path.ends_with("summary.json"))
        .unwrap_or(path);
    if let Some(summary) = summaries::of_run(folder)? {
        return Ok(Some(summary));
    }
    let runs = summaries::inside(folder)?;
    let latest = FiledSummary::of_scenario(&runs, scenario);
    Ok(latest.first().map(|run| run.summary.clone()))
}
