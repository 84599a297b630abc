//! Spark, the JDK, Python and a container's tools. Each is a folder of its own in the cache, so
//! that runtimes share what they have in common and a Scala job never waits for pandas.

mod conda;
pub(crate) mod maven;

use std::fs;
use std::path::{Path, PathBuf};

use gcbench_model::versions;
pub(crate) use rattler_conda_types::Subdir as Platform;

use crate::cache::{Cache, digest};
use crate::error::{Context, Result, blocking};
use crate::inventory;
use crate::progress::{Event, Observer};

const PACKAGES_FILE: &str = "gcbench-packages.txt";

/// All that a headless JVM links against. The other fifty dependencies are X11, fonts and printing.
const JDK_PACKAGES: [&str; 5] = ["openjdk", "libzlib", "libgcc", "libstdcxx", "libcxx"];

/// The newest versions that both Spark 3.5 and Spark 4 support. A job's own choice of one replaces
/// it.
const PYTHON_PACKAGES: [&str; 4] = ["python 3.11.*", "numpy 1.*", "pandas 2.*", "pyarrow"];

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    Spark(String),
    Jdk(u32),
    /// With these packages beside pandas and Arrow.
    Python(Vec<String>),
    /// A shell and what Spark's scripts call.
    Tools,
    Glibc,
}

#[derive(Debug, Clone)]
pub(crate) struct Installed {
    pub(crate) folder: PathBuf,
    /// One exact package on each line.
    pub(crate) packages: String,
}

impl Part {
    fn folder_name(&self, platform: Platform) -> String {
        match self {
            Part::Spark(version) => format!("spark-{version}"),
            Part::Jdk(version) => format!("jdk-{version}-{platform}"),
            Part::Python(packages) if packages.is_empty() => format!("python-{platform}"),
            Part::Python(packages) => format!("python-{platform}-{}", &digest(packages)[..12]),
            Part::Tools => format!("tools-{platform}"),
            Part::Glibc => format!("glibc-{platform}"),
        }
    }

    fn title(&self) -> String {
        match self {
            Part::Spark(version) => format!("Spark {version}"),
            Part::Jdk(version) => format!("JDK {version}"),
            Part::Python(packages) if packages.is_empty() => {
                "Python with pandas and Arrow".to_owned()
            }
            Part::Python(packages) => format!("Python with {}", packages.join(", ")),
            Part::Tools => "a shell for the image".to_owned(),
            Part::Glibc => "glibc for the image".to_owned(),
        }
    }

    async fn install(
        &self,
        conda: &conda::Conda<'_>,
        folder: &Path,
    ) -> Result<Vec<conda::Package>> {
        let specs = |specs: &[&str]| {
            specs
                .iter()
                .map(|spec| (*spec).to_owned())
                .collect::<Vec<_>>()
        };
        let packages = match self {
            Part::Spark(version) => {
                let spec = format!("pyspark {version}.*");
                return unpack(conda, &spec, "site-packages/pyspark", folder).await;
            }
            Part::Glibc => {
                let spec = format!("sysroot_{} 2.34.*", conda.platform);
                let arch = if conda.platform == Platform::LinuxAarch64 {
                    "aarch64"
                } else {
                    "x86_64"
                };
                return unpack(
                    conda,
                    &spec,
                    &format!("{arch}-conda-linux-gnu/sysroot"),
                    folder,
                )
                .await;
            }
            Part::Jdk(version) => {
                let mut packages = conda.solve(&[format!("openjdk {version}.*")]).await?;
                packages.retain(|package| {
                    JDK_PACKAGES.contains(&package.package_record.name.as_normalized())
                });
                packages
            }
            Part::Python(wanted) => {
                conda
                    .solve(&with_defaults(wanted, &PYTHON_PACKAGES))
                    .await?
            }
            Part::Tools => {
                conda
                    .solve(&specs(&["bash", "coreutils", "procps-ng", "libstdcxx"]))
                    .await?
            }
        };
        conda.link(&packages, folder).await?;
        Ok(packages)
    }
}

/// `wanted`, after those of `defaults` whose packages it does not name.
pub(crate) fn with_defaults(wanted: &[String], defaults: &[&str]) -> Vec<String> {
    let name = |spec: &str| {
        spec.split([' ', '=', '<', '>', '!', '~'])
            .next()
            .map(str::to_lowercase)
    };
    let defaults = defaults
        .iter()
        .filter(|spec| wanted.iter().all(|own| name(own) != name(spec)));
    defaults
        .map(|spec| (*spec).to_owned())
        .chain(wanted.to_vec())
        .collect()
}

/// The version of the Spark in a folder.
pub(crate) fn spark_version(home: &Path) -> Option<String> {
    let names = fs::read_dir(home.join("jars"))
        .ok()?
        .flatten()
        .flat_map(|entry| entry.file_name().into_string());
    names
        .filter_map(|name| versions::of_core_jar(&name).map(String::from))
        .next()
}

/// Takes one folder out of one package, without the package's dependencies.
async fn unpack(
    conda: &conda::Conda<'_>,
    spec: &str,
    inside: &str,
    folder: &Path,
) -> Result<Vec<conda::Package>> {
    let packages = vec![conda.newest(spec).await?];
    let from = conda.download(&packages).await?.remove(0).join(inside);
    let to = folder.to_owned();
    blocking(move || link_tree(&from, &to))
        .await
        .or_could_not(format_args!("unpack {spec}"))?;
    Ok(packages)
}

fn link_tree(from: &Path, to: &Path) -> std::io::Result<()> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        let target = to.join(
            entry
                .path()
                .strip_prefix(from)
                .map_err(std::io::Error::other)?,
        );
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else if entry.path_is_symlink() {
            std::os::unix::fs::symlink(fs::read_link(entry.path())?, target)?;
        } else {
            fs::hard_link(entry.path(), target)?;
        }
    }
    Ok(())
}

/// Installs `part` unless the cache has it whole. Uses the network only to install.
pub(crate) async fn ensure(
    cache: &Cache,
    part: &Part,
    platform: Platform,
    observer: &Observer,
) -> Result<Installed> {
    let name = part.folder_name(platform);
    let folder = cache.folder("runtimes")?.join(&name);
    let _lock = cache.lock(&name, observer).await?;
    if !inventory::keep_if_whole(&folder, observer)? {
        observer(Event::Step(&format!(
            "Installing {} from conda-forge, once",
            part.title()
        )));
        let conda = conda::Conda::new(cache, platform, observer)?;
        let installed = part
            .install(&conda, &folder)
            .await
            .map_err(|error| conda.explain(error))?;
        let mut names: Vec<String> = installed.iter().map(conda::exact_name).collect();
        names.sort();
        fs::write(folder.join(PACKAGES_FILE), names.join("\n"))
            .or_could_not("finish the install")?;
        inventory::take(&folder).await?;
    }
    let packages = fs::read_to_string(folder.join(PACKAGES_FILE)).or_could_not("read the cache")?;
    Ok(Installed { folder, packages })
}

/// The names of the finished installs in the cache.
pub(crate) fn list(cache: &Cache) -> Vec<String> {
    let entries = fs::read_dir(cache.path().join("runtimes"))
        .into_iter()
        .flatten()
        .flatten();
    let mut names: Vec<String> = entries
        .filter(|entry| inventory::exists(&entry.path()))
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    names
}
