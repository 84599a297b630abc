//! `--output`, `--scratch`, `--allow-real-writes` and `--network`: what a trial may reach.

use clap::Args;
use gcbench_model::plan::Plan;
use gcbench_model::run::RunnerKind;
use gcbench_model::settings::Job;

#[derive(Args)]
pub(crate) struct Access {
    /// Redirect what the job writes under this path or table to a scratch place, which is deleted
    /// after each trial.
    #[arg(long = "output", value_name = "PATH", value_parser = parse_output)]
    pub(crate) outputs: Vec<String>,
    /// Put the scratch place at this URI on your own cluster.
    #[arg(long, value_name = "URI", requires = "master")]
    scratch: Option<String>,
    /// Let every trial write to the job's real outputs.
    #[arg(long, conflicts_with = "outputs")]
    allow_real_writes: bool,
    /// Connect the Docker runner's containers to this network, which is host, bridge or one of your
    /// own.
    #[arg(long, value_name = "NAME")]
    network: Option<String>,
}

/// A word without a slash stays as it is, since it may be a table.
fn parse_output(text: &str) -> Result<String, String> {
    match text {
        "" => Err("name a path or a table".to_owned()),
        _ if text.contains(':') || !text.contains('/') => Ok(text.to_owned()),
        _ => std::path::absolute(text)
            .map(|path| path.display().to_string())
            .map_err(|error| error.to_string()),
    }
}

impl Access {
    /// These options as settings, but for the outputs, which add to a scenario's own.
    pub(crate) fn settings(&self) -> Vec<String> {
        let allowed = self.allow_real_writes.then(|| "true".to_owned());
        let given = [
            ("scratch", &self.scratch),
            ("allow_real_writes", &allowed),
            ("network", &self.network),
        ];
        given
            .iter()
            .filter_map(|(key, value)| Some(format!("workload.{key}={}", value.as_ref()?)))
            .collect()
    }

    pub(crate) fn add_outputs(&self, plan: &mut Plan) {
        for cell in &mut plan.cells {
            let outputs = &mut cell.settings.workload.surroundings.outputs;
            let new: Vec<String> = self
                .outputs
                .iter()
                .filter(|output| !outputs.contains(output))
                .cloned()
                .collect();
            outputs.extend(new);
        }
    }

    /// As they would be typed.
    pub(crate) fn words(&self) -> Vec<String> {
        let outputs = self.outputs.iter().map(|output| ("--output", output));
        let others = [("--scratch", &self.scratch), ("--network", &self.network)];
        let valued = outputs.chain(
            others
                .into_iter()
                .filter_map(|(flag, value)| Some((flag, value.as_ref()?))),
        );
        let words = valued.flat_map(|(flag, value)| [flag.to_owned(), value.clone()]);
        words
            .chain(
                self.allow_real_writes
                    .then(|| "--allow-real-writes".to_owned()),
            )
            .collect()
    }
}

/// What the user must know of a job's writes before its first trial.
pub(crate) fn notice(plan: &Plan, runner: RunnerKind) -> Option<String> {
    let jobs = || {
        plan.cells
            .iter()
            .map(|cell| &cell.settings)
            .filter(|it| matches!(it.workload.job, Job::App { .. }))
    };
    let around = &jobs().next()?.workload.surroundings;
    if jobs().any(|settings| !settings.is_guarded()) {
        return Some("Real writes are allowed: every trial writes where the job does.".to_owned());
    }
    let mut unseen = vec![
        "its own HTTP calls",
        "database and storage clients other than JDBC and Hadoop's",
    ];
    if runner == RunnerKind::Cluster {
        unseen.push("plain file writes in its tasks");
    }
    if around.prepare.is_some() || around.verify.is_some() {
        unseen.push("what your prepare and verify commands do");
    }
    let is_cut_off = runner == RunnerKind::Docker
        && around
            .network
            .as_deref()
            .is_none_or(|network| network == "none");
    Some(format!(
        "The job's writes outside a trial's own folders are stopped. No guard can see {}.{}",
        unseen.join(", or "),
        if is_cut_off {
            " These containers have no network, though."
        } else {
            ""
        }
    ))
}
