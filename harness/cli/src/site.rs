//! Finds the Spark, the JDK and the settings that the user's own `spark-submit` would use.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gcbench_model::site::Site;
use gcbench_model::versions;

use gcbench_runner::spark_version;

/// Loads spark-env.sh as Spark's scripts do, and prints the environment.
const LOAD_ENV: &str = r#"set -a; . "$1" >/dev/null 2>&1; for name in $(compgen -e); do printf '%s=%s\0' "$name" "${!name}"; done"#;

/// `launcher` is the line's first word, and `assigned` are the variables before it. `read` reads a
/// text file.
pub(crate) fn find_site(
    launcher: Option<&str>,
    assigned: &[(String, String)],
    read: &dyn Fn(&Path) -> Result<String, String>,
) -> Result<Site, String> {
    let own = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let mut site = Site {
        env: own.chain(assigned.to_vec()).collect(),
        ..Site::default()
    };
    site.cpus = std::thread::available_parallelism()
        .ok()
        .map(|cpus| cpus.get() as u32);
    let home = spark_home(&site, launcher.unwrap_or("spark-submit"));
    // A line from another machine may still tell its version, as /opt/spark-3.3.2/bin/spark-submit
    // does.
    let named = launcher.and_then(|path| path.split("spark-").find_map(versions::minor));
    site.spark = home.as_deref().and_then(spark_version).or(named);
    site.spark_home = home.as_ref().map(|home| home.display().to_string());
    let mut jars = home
        .iter()
        .flat_map(|home| fs::read_dir(home.join("jars")))
        .flatten()
        .flatten();
    site.has_hadoop = jars.any(|jar| jar.file_name().to_string_lossy().starts_with("hadoop-"));

    let conf_folder =
        folder(&site, "SPARK_CONF_DIR").or(home.as_ref().map(|home| home.join("conf")));
    if let Some(script) = conf_folder
        .as_ref()
        .map(|folder| folder.join("spark-env.sh"))
        .filter(|it| it.is_file())
    {
        site.env.extend(
            site.spark_home
                .clone()
                .map(|home| ("SPARK_HOME".to_owned(), home)),
        );
        site.env = environment_after(&script, &site)?.into_iter().collect();
    }
    if let Some(file) = conf_folder
        .as_ref()
        .map(|folder| folder.join("spark-defaults.conf"))
        .filter(|it| it.is_file())
    {
        site.defaults = Some((file.display().to_string(), read(&file)?));
    }
    // Hadoop's folder counts only where there is a Spark to read it.
    let of_hadoop = ["HADOOP_CONF_DIR", "YARN_CONF_DIR"]
        .map(|name| folder(&site, name).filter(|_| conf_folder.is_some()));
    site.files = files_in(conf_folder.iter().chain(of_hadoop.iter().flatten()));
    site.jdk = home.and_then(|_| java_release(&site));
    Ok(site)
}

fn folder(site: &Site, variable: &str) -> Option<PathBuf> {
    site.env
        .get(variable)
        .and_then(|path| std::path::absolute(path).ok())
}

fn spark_home(site: &Site, launcher: &str) -> Option<PathBuf> {
    if let Some(home) = folder(site, "SPARK_HOME").filter(|home| spark_version(home).is_some()) {
        return Some(home);
    }
    let on_path = || {
        env::split_paths(site.env.get("PATH")?)
            .map(|it| it.join(launcher))
            .find(|it| it.is_file())
    };
    let script = if launcher.contains('/') {
        Some(PathBuf::from(launcher))
    } else {
        on_path()
    };
    let prefix = script?.canonicalize().ok()?.parent()?.parent()?.to_owned();
    // pip and conda put the script beside their Python, and Homebrew above the real one.
    let pythons = fs::read_dir(prefix.join("lib"))
        .into_iter()
        .flatten()
        .flatten();
    let packaged = pythons.map(|python| python.path().join("site-packages/pyspark"));
    let mut homes = [
        prefix.clone(),
        prefix.join("libexec"),
        prefix.join("lib/spark"),
    ]
    .into_iter()
    .chain(packaged);
    homes
        .find(|home| spark_version(home).is_some())?
        .canonicalize()
        .ok()
}

fn environment_after(script: &Path, site: &Site) -> Result<Vec<(String, String)>, String> {
    let mut bash = Command::new("bash");
    bash.args(["-c", LOAD_ENV, "gcbench"])
        .arg(script)
        .envs(&site.env)
        .stdin(Stdio::null());
    let printed = bash
        .output()
        .map_err(|error| format!("cannot run {}: {error}", script.display()))?
        .stdout;
    if printed.is_empty() {
        return Err(format!(
            "{} exits, so spark-submit could not start here either",
            script.display()
        ));
    }
    let variables = String::from_utf8_lossy(&printed);
    Ok(variables
        .split('\0')
        .filter_map(|it| it.split_once('='))
        .map(|(name, it)| (name.into(), it.into()))
        .collect())
}

/// Those that Spark, Hadoop or Hive would read. Of two with one name, the first counts, as on a
/// class path.
fn files_in<'f>(folders: impl Iterator<Item = &'f PathBuf>) -> Vec<String> {
    let is_read = |name: &str| {
        name.ends_with("-site.xml") || name == "fairscheduler.xml" || name.ends_with(".properties")
    };
    let mut files: Vec<PathBuf> = Vec::new();
    for folder in folders {
        let mut found: Vec<PathBuf> = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
            .collect();
        found.retain(|path| {
            path.file_name()
                .and_then(|name| name.to_str())
                .is_some_and(is_read)
        });
        found.retain(|path| {
            fs::File::open(path).is_ok()
                && files.iter().all(|it| it.file_name() != path.file_name())
        });
        found.sort();
        files.extend(found);
    }
    files
        .iter()
        .map(|path| path.display().to_string())
        .collect()
}

fn java_release(site: &Site) -> Option<u32> {
    let java =
        folder(site, "JAVA_HOME").map_or(PathBuf::from("java"), |home| home.join("bin/java"));
    let mut command = Command::new(java);
    let said = command
        .arg("-version")
        .env_clear()
        .envs(site.env.get_key_value("PATH"))
        .output()
        .ok()?
        .stderr;
    versions::java_release(String::from_utf8_lossy(&said).split('"').nth(1)?)
}
