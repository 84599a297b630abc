//! Reads a `spark-submit` line as Spark's launcher does.

use gcbench_model::submit_options::OPTIONS;
use indexmap::IndexMap;

use super::assign::is_variable;
use super::error::{nearest, quoted};
use super::site::parse_properties;

const PROPERTIES_FILE: &str = "--properties-file";
pub(super) const LOAD_DEFAULTS: &str = "--load-spark-defaults";

const WRAPPERS: [&str; 4] = ["env", "exec", "nohup", "time"];
const SWITCHES: [&str; 4] = [LOAD_DEFAULTS, "--supervise", "--verbose", "-v"];
const NOT_SUBMISSIONS: [&str; 6] = [
    "--help",
    "-h",
    "--kill",
    "--remote",
    "--status",
    "--version",
];

#[derive(Debug, Default)]
pub(super) struct SubmitLine {
    /// The assignments before the word `spark-submit`.
    pub(super) env: Vec<(String, String)>,
    /// That word, if the line has it.
    pub(super) launcher: Option<String>,
    /// With Spark's precedence: an option, then `--conf`, then the properties files.
    pub(super) properties: IndexMap<String, String>,
    /// Those that stand for a property, and `--properties-file`.
    pub(super) options: Vec<String>,
    pub(super) switches: Vec<String>,
    pub(super) app: String,
    pub(super) args: Vec<String>,
}

impl SubmitLine {
    /// A properties file takes the place of spark-defaults.conf.
    pub(super) fn reads_defaults(&self) -> bool {
        !self.options.iter().any(|it| it == PROPERTIES_FILE)
            || self.switches.iter().any(|it| it == LOAD_DEFAULTS)
    }
}

pub(super) fn parse(
    words: &[String],
    read: &dyn Fn(&str) -> Result<String, String>,
) -> Result<SubmitLine, String> {
    let mut line = SubmitLine::default();
    let mut words = words.iter().peekable();
    let comes_before = |word: &&String| {
        WRAPPERS.contains(&word.as_str())
            || word
                .split_once('=')
                .is_some_and(|(name, _)| is_variable(name))
    };
    while let Some(word) = words.next_if(comes_before) {
        line.env.extend(
            word.split_once('=')
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
    }
    // Some distributions call it spark3-submit.
    let is_launcher = |name: &str| name.starts_with("spark") && name.ends_with("-submit");
    line.launcher = words
        .next_if(|word| word.rsplit('/').next().is_some_and(is_launcher))
        .cloned();
    let (mut from_file, mut from_extra_files) = (Vec::new(), Vec::new());
    let (mut from_conf, mut from_options) = (Vec::new(), Vec::new());
    while let Some(word) = words.next_if(|word| word.starts_with('-')) {
        let (option, attached) = match word.split_once('=') {
            Some((option, value)) if word.starts_with("--") => (option, Some(value)),
            _ => (word.as_str(), None),
        };
        let mut value = || {
            let value = attached.or_else(|| words.next().map(String::as_str));
            value.ok_or_else(|| format!("the spark-submit option `{option}` needs a value"))
        };
        if option == PROPERTIES_FILE || OPTIONS.iter().any(|(known, _)| *known == option) {
            line.options.push(option.to_owned());
        }
        match (option, OPTIONS.iter().find(|(known, _)| *known == option)) {
            (_, Some((_, property))) => {
                from_options.push(((*property).to_owned(), value()?.to_owned()))
            }
            ("--conf" | "-c", _) => {
                let (name, value) = value()?
                    .split_once('=')
                    .ok_or("`--conf` takes NAME=VALUE")?;
                from_conf.push((name.to_owned(), value.to_owned()));
            }
            (PROPERTIES_FILE, _) => from_file = properties(value()?, read)?,
            ("--extra-properties-file", _) => from_extra_files.extend(properties(value()?, read)?),
            _ if SWITCHES.contains(&option) => line.switches.push(option.to_owned()),
            _ if NOT_SUBMISSIONS.contains(&option) => {
                return Err(format!(
                    "with `{option}`, spark-submit starts no application that gcbench could measure"
                ));
            }
            _ => {
                let known = OPTIONS
                    .iter()
                    .map(|(known, _)| *known)
                    .chain(["--conf", PROPERTIES_FILE])
                    .chain(SWITCHES);
                let hint = match nearest(option, known) {
                    Some(known) => format!("Did you mean `{known}`?"),
                    None => "gcbench's own options go before the `--`.".to_owned(),
                };
                return Err(format!(
                    "spark-submit has no option {}. {hint}",
                    quoted(option)
                ));
            }
        }
    }
    line.properties = [from_file, from_extra_files, from_conf, from_options]
        .into_iter()
        .flatten()
        .collect();
    line.app = words
        .next()
        .ok_or("the spark-submit line names no jar or Python file")?
        .clone();
    line.args = words.cloned().collect();
    Ok(line)
}

fn properties(
    path: &str,
    read: &dyn Fn(&str) -> Result<String, String>,
) -> Result<Vec<(String, String)>, String> {
    parse_properties(path, &read(path)?)
}
