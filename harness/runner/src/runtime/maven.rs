//! Fetches `spark.jars.packages` once, before the trials: containers have no network, and no trial
//! should wait for it.

use std::fs;
use std::path::{Path, PathBuf};

use gcbench_model::progress::{Part, Step};
use gcbench_model::properties_file;
use gcbench_model::settings::{Runtime, Settings};

use super::{Platform, ensure};
use crate::cache::{Cache, digest};
use crate::error::{Context, Error, Result};
use crate::inventory;
use crate::progress::{Event, Observer};
use crate::secrets::Secrets;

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
    let Some(packages) = settings
        .conf
        .get(PROPERTIES[0])
        .filter(|it| !it.trim().is_empty())
    else {
        return Ok(Vec::new());
    };
    let mut given = settings.conf.clone();
    given.retain(|name, _| PROPERTIES.contains(&name.as_str()));
    let secrets = Secrets::of(settings)?;
    // A repository's URL may hold a password, which could be guessed from a name that depends on
    // it.
    let named = PROPERTIES
        .iter()
        .filter_map(|name| Some(secrets.hide(&format!("{name}={}", given.get(*name)?))));
    let name = &digest(named)[..16];
    let folder = cache.folder("maven")?.join(name);
    let _lock = cache.lock(name, observer).await?;
    // A snapshot changes under its name, and a gate must not test yesterday's.
    if !inventory::keep_if_whole(&folder, observer)? || packages.contains("SNAPSHOT") {
        let platform = Platform::current()
            .ok_or_else(|| Error::Environment("this platform has no Spark".into()))?;
        let install =
            async |part| Ok::<_, Error>(ensure(cache, &part, platform, observer).await?.folder);
        let (spark, jdk) = match &settings.runtime {
            Runtime::Installed { spark, jdk } => (install(Part::Spark(spark.clone())).await?, *jdk),
            Runtime::Home { spark_home, jdk } => (scenario_folder.join(spark_home), *jdk),
            Runtime::Image { .. } => (install(Part::Spark("4.1".to_owned())).await?, 17),
        };
        let java = install(Part::Jdk(jdk)).await?.join("bin/java");
        observer(Event::Step(Step::FetchingPackages));
        if folder.exists() {
            fs::remove_dir_all(&folder)
                .or_could_not(format_args!("remove {}", folder.display()))?;
        }
        // spark-submit fetches them and then runs a class, here one that only prints Spark's
        // version.
        const SUBMIT: &str = "org.apache.spark.deploy.SparkSubmit";
        given.insert("spark.jars.ivy".to_owned(), folder.display().to_string());
        let private = cache.temporary()?;
        let properties = private.path().join("ivy.properties");
        fs::write(&properties, properties_file::text(&given)).or_could_not("write to the cache")?;
        let mut command = tokio::process::Command::new(java);
        command
            .arg("-cp")
            .arg(spark.join("jars/*"))
            .arg(SUBMIT)
            .current_dir(scenario_folder)
            .kill_on_drop(true);
        command.arg("--properties-file").arg(properties);
        let ended = command
            .args(["--class", SUBMIT, "spark-internal", "--version"])
            .output()
            .await;
        let ended = ended.or_could_not("start Java")?;
        if !ended.status.success() {
            let said = String::from_utf8_lossy(&ended.stderr);
            let cause = said
                .lines()
                .find_map(|line| line.strip_prefix("Exception in thread \"main\" "));
            let cause = secrets.hide(cause.unwrap_or(&said));
            return Err(Error::Environment(format!(
                "could not fetch {packages}: {cause}"
            )));
        }
        inventory::take(&folder).await?;
    }
    let entries = fs::read_dir(folder.join("jars"))
        .into_iter()
        .flatten()
        .flatten();
    let mut jars: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    jars.sort();
    Ok(jars)
}
