//! `--check`, `--against` and `--junit`: the options that make a run a gate.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use gcbench_model::plan::Plan;
use gcbench_report::plain;
use gcbench_report::run::{Suite, check_line, junit};
use gcbench_verdict::gate::{Check, Standing};
use gcbench_verdict::summary::{FiledSummary, Summary};

use crate::exit::Exit;
use crate::failure::{Failure, Result};
use crate::output::{self, BAD, GOOD, WARNING};
use crate::summaries;

#[derive(Args)]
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

    /// The summary that `--against` names, if any. A gate that could not fail is refused.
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
        let Some(summary) = find_summary(path, name)? else {
            return Err(Failure::bad_input(format!(
                "{shown} holds no summary.json of {name}"
            )));
        };
        if !decided_a_claim_of(&summary, plan) {
            return Err(Failure::bad_input(format!(
                "{shown} decided none of the claims of {name}, so nothing could fail"
            )));
        }
        Ok(Some(summary))
    }

    /// Prints how each check stands, and returns the exit code for all of them.
    pub(crate) fn report(&self, checks: &[Check]) -> Exit {
        let mut worst = Exit::Done;
        for check in checks {
            let (exit, word, style) = match check.standing {
                Standing::Passed => (Exit::Done, "passed", GOOD),
                Standing::Undecided | Standing::Suspect => (Exit::Undecided, "undecided", WARNING),
                Standing::Failed => (Exit::CheckFailed, "failed", BAD),
            };
            let line = plain(&check_line(check));
            output::status(&format!("{style}{word}:{style:#} {line}"));
            worst = worst.worst(exit);
        }
        if self.decides_exit() {
            worst
        } else {
            Exit::Done
        }
    }

    /// This is called before the first trial too. A bad path then shows at once, and no older file
    /// is taken for this run's.
    pub(crate) fn write_junit(&self, suites: &[Suite]) -> Result<()> {
        if let Some(path) = &self.junit
            && let Err(error) = write_with_folders(path, &junit(suites))
        {
            let shown = path.display();
            return Err(Failure::environment(format!(
                "could not write {shown}: {error}"
            )));
        }
        Ok(())
    }
}

/// `path` is a run folder, its `summary.json` or a folder of runs.
fn find_summary(path: &Path, scenario: &str) -> Result<Option<Summary>> {
    let folder = match path.parent() {
        Some(parent) if path.is_file() && path.ends_with("summary.json") => parent,
        _ => path,
    };
    if let Some(summary) = summaries::of_run(folder)? {
        return Ok(Some(summary));
    }
    let runs = summaries::inside(folder)?;
    let latest = FiledSummary::of_scenario(&runs, scenario);
    Ok(latest.first().map(|run| run.summary.clone()))
}

fn decided_a_claim_of(summary: &Summary, plan: &Plan) -> bool {
    for earlier in &summary.claims {
        let is_shared = plan.claims.iter().any(|claim| claim.id == earlier.id);
        if is_shared && !earlier.implicit && earlier.verdict.is_decided() {
            return true;
        }
    }
    false
}

fn write_with_folders(path: &Path, text: &str) -> std::io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, text)
}
