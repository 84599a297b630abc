//! The environment of a job, and keeping its secrets out of what is stored.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use gcbench_logs::secret::{LEAST_SECRET_BYTES, REDACTED, secrets_inside, spark_redaction_regex};
use gcbench_model::settings::Settings;
use regex::bytes::{NoExpand, Regex};

use crate::error::{Context, Error, Result};

/// The values of `workload.inherit_env`.
pub(crate) fn inherited(settings: &Settings) -> Result<BTreeMap<String, String>> {
    let variable = |name: &String| match std::env::var(name) {
        Ok(value) => Ok((name.clone(), value)),
        Err(std::env::VarError::NotPresent) => Err(Error::Input(format!(
            "the job needs {name}, which is not set"
        ))),
        Err(_) => Err(Error::Input(format!(
            "the job needs {name}, which is not UTF-8"
        ))),
    };
    settings
        .workload
        .surroundings
        .inherit_env
        .iter()
        .map(variable)
        .collect()
}

pub(crate) struct Secrets {
    inherited_names: Vec<String>,
    /// `None` without a secret.
    values: Option<Regex>,
}

impl Secrets {
    pub(crate) fn of(settings: &Settings) -> Result<Secrets> {
        let (inherited_names, mut values): (Vec<_>, Vec<_>) =
            inherited(settings)?.into_iter().unzip();
        for secret in settings.secrets() {
            values.extend(secrets_inside(&secret).into_iter().map(String::from));
            values.push(secret);
        }
        // Logs are read line by line, and a key or a certificate has many.
        let lines = values.iter().flat_map(|value| value.lines());
        let mut lines: Vec<&str> = lines
            .filter(|it| it.len() >= LEAST_SECRET_BYTES && it.parse::<bool>().is_err())
            .collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
        let pattern = lines
            .into_iter()
            .map(regex::escape)
            .collect::<Vec<_>>()
            .join("|");
        let values = (!pattern.is_empty())
            .then(|| Regex::new(&pattern))
            .transpose();
        Ok(Secrets {
            inherited_names,
            values: values.map_err(|_| Error::Input("a secret is too long".into()))?,
        })
    }

    /// The `spark.redaction.regex` that keeps them out of the event log, which could not be edited
    /// without harm.
    pub(crate) fn for_spark(&self, own: Option<&String>) -> Option<String> {
        let inherited = self
            .inherited_names
            .iter()
            .map(|name| format!("|executorEnv\\.{name}\\b"));
        let regex = spark_redaction_regex() + &inherited.collect::<String>();
        match own {
            // The user's takes the place of Spark's own, which would have hidden the cluster's
            // secret.
            Some(own) => Some(format!("(?:{own})|{regex}")),
            None => self.values.as_ref().map(|_| regex),
        }
    }

    pub(crate) fn hide(&self, text: &str) -> String {
        let Some(values) = &self.values else {
            return text.to_owned();
        };
        String::from_utf8_lossy(&values.replace_all(text.as_bytes(), NoExpand(REDACTED.as_bytes())))
            .into_owned()
    }

    /// Takes them out of all that a trial's processes printed.
    pub(crate) fn scrub(&self, folder: &Path, streams: &[PathBuf]) -> Result<()> {
        let Some(values) = &self.values else {
            return Ok(());
        };
        let scrub = |path: &Path| -> io::Result<()> {
            let mut clean = BufWriter::new(tempfile::NamedTempFile::new_in(folder)?);
            for line in BufReader::new(File::open(path)?).split(b'\n') {
                clean.write_all(&values.replace_all(&line?, NoExpand(REDACTED.as_bytes())))?;
                clean.write_all(b"\n")?;
            }
            let clean = clean.into_inner()?;
            clean
                .as_file()
                .set_permissions(path.metadata()?.permissions())?;
            clean.persist(path).map(drop).map_err(|error| error.error)
        };
        streams
            .iter()
            .try_for_each(|path| scrub(path))
            .or_could_not("take the secrets out of the logs")
    }
}
