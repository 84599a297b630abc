//! Finds the scenarios that the command line names, and plans them.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use gcbench_scenario::{
    self as scenario, Draft, MAX_FILE_BYTES, Planned, Rivals, ScenarioError, Site,
};

use crate::built_in::{self, BuiltInScenario};
use crate::exit::{Failure, Result};

pub(crate) struct Scenario {
    name: String,
    /// As it would be given to `gcbench run`.
    pub(crate) origin: String,
    /// What its relative paths start from.
    pub(crate) folder: PathBuf,
    text: String,
    /// The cluster that its trials go to.
    master: Option<String>,
}

impl Scenario {
    pub(crate) fn built_in(source: &BuiltInScenario) -> Scenario {
        let name = source.name.to_owned();
        Scenario {
            origin: name.clone(),
            name,
            folder: PathBuf::from("."),
            text: source.text.to_owned(),
            master: None,
        }
    }

    pub(crate) fn drafted(draft: &Draft) -> Scenario {
        let origin = "the scenario of this command line".to_owned();
        Scenario {
            name: draft.name.clone(),
            origin,
            folder: PathBuf::from("."),
            text: draft.text.clone(),
            master: None,
        }
    }

    fn read(path: &Path) -> Result<Scenario> {
        Ok(Scenario {
            name: path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            origin: path.display().to_string(),
            folder: Path::new(".").join(path.parent().unwrap_or(Path::new(""))),
            text: read_text(path)?,
            master: None,
        })
    }

    pub(crate) fn submitted_to(self, master: Option<&str>) -> Scenario {
        Scenario {
            master: master.map(String::from),
            ..self
        }
    }

    pub(crate) fn plan(&self, overrides: &[String], claims: &[String]) -> Result<Planned> {
        self.read_with(overrides, claims, scenario::plan)
    }

    pub(crate) fn field(&self, overrides: &[String], rivals: &Rivals) -> Result<Planned> {
        self.read_with(overrides, &[], |request| scenario::field(request, rivals))
    }

    fn read_with(
        &self,
        overrides: &[String],
        claims: &[String],
        planner: impl Fn(&scenario::Request) -> std::result::Result<Planned, ScenarioError>,
    ) -> Result<Planned> {
        let request = scenario::Request {
            name: &self.name,
            origin: &self.origin,
            text: &self.text,
            overrides,
            claims,
            workloads: &built_in::declarations(),
            exists: &|path| self.folder.join(path).exists(),
            site: &|launcher, assigned| {
                // The only variable that a scenario assigns is its `runtime.spark_home`.
                let from_here = |(name, path): &(String, String)| {
                    (name.clone(), self.folder.join(path).display().to_string())
                };
                site(
                    launcher,
                    &assigned.iter().map(from_here).collect::<Vec<_>>(),
                )
            },
            master: self.master.as_deref(),
        };
        planner(&request).map_err(Failure::Scenario)
    }
}

pub(crate) fn site(
    launcher: Option<&str>,
    assigned: &[(String, String)],
) -> std::result::Result<Site, String> {
    gcbench_runner::find_site(launcher, assigned, &|path| {
        read_text(path).map_err(|failure| failure.to_string())
    })
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut text = String::new();
    // One character past the limit is enough to refuse the file.
    File::open(path)
        .and_then(|file| {
            DecodeReaderBytes::new(file)
                .take(MAX_FILE_BYTES as u64 + 4)
                .read_to_string(&mut text)
        })
        .map_err(|error| Failure::bad_input(format!("cannot read {}: {error}", path.display())))?;
    Ok(text)
}

/// `argument` is a file, a folder of them or a built-in name.
pub(crate) fn find(argument: &Path) -> Result<Vec<Result<Scenario>>> {
    let built_in = built_in::scenarios()
        .into_iter()
        .find(|source| argument.as_os_str() == source.name);
    let files = toml_files(argument);
    if !files.is_empty() {
        return Ok(files.iter().map(|file| Scenario::read(file)).collect());
    }
    // A folder of results may well be called after its scenario.
    match built_in {
        _ if argument.exists() && !argument.is_dir() => Ok(vec![Scenario::read(argument)]),
        Some(source) => Ok(vec![Ok(Scenario::built_in(&source))]),
        None if argument.is_dir() => Err(Failure::bad_input(format!(
            "{} holds no .toml file",
            argument.display()
        ))),
        None => Err(not_found(argument)),
    }
}

fn toml_files(folder: &Path) -> Vec<PathBuf> {
    let is_scenario = |path: &PathBuf| {
        let hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !hidden
            && path
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries
        .map(|entry| entry.path())
        .filter(is_scenario)
        .collect();
    files.sort();
    files
}

fn not_found(argument: &Path) -> Failure {
    let stem = |path: &Path| {
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let beside = toml_files(&Path::new(".").join(argument.parent().unwrap_or(Path::new(""))));
    let beside = beside
        .iter()
        .map(|file| argument.with_file_name(file.file_name().unwrap_or_default()));
    let known = beside.chain(
        built_in::scenarios()
            .into_iter()
            .map(|source| PathBuf::from(source.name)),
    );
    let scored = known.map(|path| {
        (
            strsim::damerau_levenshtein(&stem(argument), &stem(&path)),
            path,
        )
    });
    let hint = match scored
        .filter(|(distance, _)| *distance <= 2)
        .min_by_key(|(distance, _)| *distance)
    {
        Some((_, nearest)) => format!("Did you mean `{}`?", nearest.display()),
        None => "`gcbench list` shows the built-in ones.".to_owned(),
    };
    Failure::bad_input(format!(
        "there is no scenario `{}`. {hint}",
        argument.display()
    ))
}
