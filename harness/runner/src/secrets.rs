//! The environment of a job, and keeping its secrets out of what is stored.

use std::collections::BTreeMap;
use std::env::VarError;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use gcbench_logs::secret::{LEAST_SECRET_BYTES, REDACTED, secrets_inside, spark_redaction_regex};
use gcbench_model::settings::Settings;
use regex::bytes::{NoExpand, Regex};

use crate::error::{Context, Error, Result};

/// The values of `workload.inherit_env`.
pub(crate) fn inherited(settings: &Settings) -> Result<BTreeMap<String, String>> {
    let mut variables = BTreeMap::new();
    for name in &settings.workload.surroundings.inherit_env {
        let fault = match std::env::var(name) {
            Ok(value) => {
                variables.insert(name.clone(), value);
                continue;
            }
            Err(VarError::NotPresent) => "not set",
            Err(VarError::NotUnicode(_)) => "not UTF-8",
        };
        return Err(Error::Input(format!(
            "the job needs {name}, which is {fault}"
        )));
    }
    Ok(variables)
}

/// What finds any of `values`, or `None` if there is nothing to find.
fn pattern_of(values: &[String]) -> Result<Option<Regex>> {
    // Logs are read line by line, and a key or a certificate has many.
    let mut lines = Vec::new();
    for value in values {
        for line in value.lines() {
            if line.len() >= LEAST_SECRET_BYTES && line.parse::<bool>().is_err() {
                lines.push(line);
            }
        }
    }
    if lines.is_empty() {
        return Ok(None);
    }
    // The longest first, so that no secret leaves its end behind because another begins it.
    lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
    let escaped: Vec<String> = lines.into_iter().map(regex::escape).collect();
    match Regex::new(&escaped.join("|")) {
        Ok(pattern) => Ok(Some(pattern)),
        Err(_) => Err(Error::Input("a secret is too long".into())),
    }
}

/// `folder` takes the clean copy until that replaces `path`.
fn scrub_file(secrets: &Regex, folder: &Path, path: &Path) -> io::Result<()> {
    let mut clean = BufWriter::new(tempfile::NamedTempFile::new_in(folder)?);
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        clean.write_all(&secrets.replace_all(&line?, NoExpand(REDACTED.as_bytes())))?;
        clean.write_all(b"\n")?;
    }
    let clean = clean.into_inner()?;
    clean
        .as_file()
        .set_permissions(path.metadata()?.permissions())?;
    clean.persist(path)?;
    Ok(())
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
        Ok(Secrets {
            inherited_names,
            values: pattern_of(&values)?,
        })
    }

    /// The `spark.redaction.regex` that keeps them out of the event log, which could not be edited
    /// without harm.
    pub(crate) fn for_spark(&self, own: Option<&String>) -> Option<String> {
        let mut regex = spark_redaction_regex();
        for name in &self.inherited_names {
            regex += &format!("|executorEnv\\.{name}\\b");
        }
        match own {
            // The user's takes the place of Spark's own, which would have hidden the cluster's
            // secret.
            Some(own) => Some(format!("(?:{own})|{regex}")),
            None => self.values.is_some().then_some(regex),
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
        for path in streams {
            scrub_file(values, folder, path).or_could_not("take the secrets out of the logs")?;
        }
        Ok(())
    }
}
