//! Measures one experiment, measures again what would fail a gate, and reports.

use std::sync::Arc;
use std::time::{Duration, Instant};

use gcbench_runner::{Request, Session};
use gcbench_store::{Destination, RunFolder};
use gcbench_verdict::gate::{self, Check, Standing};
use gcbench_verdict::summary::Summary;

use crate::exit::{Failure, Result};
use crate::experiment::Experiment;
use crate::gate::Gate;
use crate::progress::Progress;
use crate::{output, results};

pub(crate) struct Bench<'a> {
    opened: Instant,
    session: Session,
    progress: Arc<Progress>,
    gate: &'a Gate,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(gate: &'a Gate) -> Result<Self> {
        let progress = Arc::new(Progress::default());
        Ok(Bench {
            opened: Instant::now(),
            session: Session::new(progress.observer())?,
            progress,
            gate,
        })
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.opened.elapsed()
    }

    /// Measures, and prints the report. There are checks only for a gate.
    pub(crate) fn run(&self, experiment: &Experiment, request: &Request<'_>) -> Result<Vec<Check>> {
        let started = Instant::now();
        // A gate may have to measure twice.
        let budget = request.budget.map(|budget| {
            if self.gate.is_on() {
                budget / 2
            } else {
                budget
            }
        });
        let (folder, ended) = self.measure(&Request {
            budget,
            ..request.clone()
        });
        if let Some((folder, text)) = folder.as_ref().zip(experiment.scenario_text.as_ref()) {
            folder.write_derived("scenario.toml", text.as_bytes())?;
        }
        let Some(folder) = folder.filter(|folder| !folder.trials().is_empty()) else {
            return ended.map(|()| Vec::new());
        };
        let path = folder.path().display();
        let advice = format!(
            "The finished trials are in {path}. To go on, repeat the command with --resume."
        );
        let budget = request
            .budget
            .map(|budget| budget.saturating_sub(started.elapsed()));
        let concluded = self.conclude(
            experiment,
            &folder,
            ended,
            &Request {
                budget,
                ..request.clone()
            },
        );
        concluded.map_err(|failure| failure.followed_by(&advice))
    }

    /// Reports on the trials that finished, however the run `ended`. `request` has what is left of
    /// the budget.
    fn conclude(
        &self,
        experiment: &Experiment,
        folder: &RunFolder,
        mut ended: Result<()>,
        request: &Request<'_>,
    ) -> Result<Vec<Check>> {
        let checks = |summary: &Summary| match self.gate.is_on() {
            true => gate::checks(summary, experiment.reference.as_ref()),
            false => Vec::new(),
        };
        let mut summary = match results::rebuild(folder) {
            Ok(summary) => summary,
            // A full disk stops the run and then its report, and the first tells more.
            Err(failure) => return ended.and(Err(failure)),
        };
        let suspects = checks(&summary)
            .into_iter()
            .filter(|check| check.standing == Standing::Suspect);
        let suspects: Vec<usize> = suspects.filter_map(|check| check.position).collect();
        if ended.is_ok() && !suspects.is_empty() {
            ended = self.recheck(
                folder,
                &Request {
                    plan: &request.plan.narrowed(&suspects),
                    ..request.clone()
                },
            );
            summary = results::rebuild(folder)?;
        }
        results::print(folder, &summary)?;
        ended.map(|()| checks(&summary))
    }

    fn recheck(&self, first: &RunFolder, request: &Request<'_>) -> Result<()> {
        output::status("The gate would fail, so fresh trials try that again.");
        let run = first.run();
        let (folder, ended) = self.measure(&Request {
            destination: Destination::Exactly(first.recheck_path()),
            resume: true,
            runner: Some(run.runner),
            seed: Some(run.seed.wrapping_add(1)),
            rounds: run.rounds,
            jobs: Some(run.jobs),
            ..request.clone()
        });
        folder
            .filter(|folder| !folder.trials().is_empty())
            .as_ref()
            .map(results::rebuild)
            .transpose()?;
        ended
    }

    pub(crate) fn measure(&self, request: &Request<'_>) -> (Option<RunFolder>, Result<()>) {
        let (folder, ended) = self.session.run(request);
        self.progress.clear();
        let ended = match ended {
            Err(error @ gcbench_runner::Error::Budget(_)) if self.gate.is_on() => {
                let reason = "A gate needs twice that, since it keeps half for fresh trials.";
                Err(Failure::from(error).followed_by(reason))
            }
            ended => ended.map_err(Failure::from),
        };
        (folder, ended)
    }
}
