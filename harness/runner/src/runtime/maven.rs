//! Fetches `spark.jars.packages` once, before the trials: containers have no network, and no trial
//! should wait for it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use gcbench_model::progress::{Part, Step};
use gcbench_model::properties_file;
use gcbench_model::settings::{Runtime, Settings};
use tokio::process::Command;

use super::install::ensure_here;
use crate::cache::{Cache, digest};
use crate::error::{Context, Error, Result};
use crate::inventory;
use crate::progress::{Event, Observer};
use crate::secrets::Secrets;

const SUBMIT: &str = "org.apache.spark.deploy.SparkSubmit";

/// What tells Spark's Ivy which jars to fetch, and from where. No trial gets these.
pub(crate) const PROPERTIES: [&str; 4] = [
    "spark.jars.packages",
    "spark.jars.excludes",
    "spark.jars.repositories",
    "spark.jars.ivySettings",
];

/// The jars of the packages and of their dependencies. Relative paths in `settings` start at
/// `scenario_folder`.
pub(crate) async fn jars(
    settings: &Settings,
    scenario_folder: &Path,
    cache: &Cache,
    observer: &Observer,
) -> Result<Vec<PathBuf>> {
    let packages = settings.conf.get(PROPERTIES[0]).map_or("", String::as_str);
    if packages.trim().is_empty() {
        return Ok(Vec::new());
    }
    let secrets = Secrets::of(settings)?;
    let mut given = BTreeMap::new();
    let mut shown = Vec::new();
    for name in PROPERTIES {
        if let Some(value) = settings.conf.get(name) {
            given.insert(name.to_owned(), value.clone());
            // A repository's URL may hold a password, which could be guessed from a digest of it.
            shown.push(secrets.hide(&format!("{name}={value}")));
        }
    }
    let name = &digest(shown)[..16];
    let folder = cache.folder("maven")?.join(name);
    let _lock = cache.lock(name, observer).await?;
    // A snapshot changes under its name, and a gate must not test yesterday's.
    if !inventory::keep_if_whole(&folder, observer)? || packages.contains("SNAPSHOT") {
        let mut submit = spark_submit(settings, scenario_folder, cache, observer).await?;
        observer(Event::Step(Step::FetchingPackages));
        if folder.exists() {
            fs::remove_dir_all(&folder)
                .or_could_not(format_args!("remove {}", folder.display()))?;
        }
        given.insert("spark.jars.ivy".to_owned(), folder.display().to_string());
        if let Some(said) = fetch(&mut submit, &given, cache).await? {
            let cause = secrets.hide(&said);
            return Err(Error::Environment(format!(
                "could not fetch {packages}: {cause}"
            )));
        }
        inventory::take(&folder).await?;
    }
    Ok(gcbench_store::entries(&folder.join("jars")))
}

/// Spark's own launcher on this machine, where the network is.
async fn spark_submit(
    settings: &Settings,
    scenario_folder: &Path,
    cache: &Cache,
    observer: &Observer,
) -> Result<Command> {
    let install = async |part| ensure_here(cache, &part, observer).await;
    let (spark, jdk) = match &settings.runtime {
        Runtime::Installed { spark, jdk } => (install(Part::Spark(spark.clone())).await?, *jdk),
        Runtime::Home { spark_home, jdk } => (scenario_folder.join(spark_home), *jdk),
        Runtime::Image { .. } => (install(Part::Spark("4.1".to_owned())).await?, 17),
    };
    let mut command = Command::new(install(Part::Jdk(jdk)).await?.join("bin/java"));
    command.arg("-cp").arg(spark.join("jars/*")).arg(SUBMIT);
    command.current_dir(scenario_folder).kill_on_drop(true);
    Ok(command)
}

/// Returns the cause if that fails.
async fn fetch(
    submit: &mut Command,
    properties: &BTreeMap<String, String>,
    cache: &Cache,
) -> Result<Option<String>> {
    let private = cache.temporary()?;
    let file = private.path().join("ivy.properties");
    fs::write(&file, properties_file::text(properties)).or_could_not("write to the cache")?;
    submit.arg("--properties-file").arg(file);
    // spark-submit fetches the packages and then runs a class, here one that prints its version.
    submit.args(["--class", SUBMIT, "spark-internal", "--version"]);
    let ended = submit.output().await.or_could_not("start Java")?;
    if ended.status.success() {
        return Ok(None);
    }
    let said = String::from_utf8_lossy(&ended.stderr);
    let thrown = said
        .lines()
        .find_map(|line| line.strip_prefix("Exception in thread \"main\" "));
    Ok(Some(thrown.unwrap_or(&said).to_owned()))
}
