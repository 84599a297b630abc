//! Finds, downloads and links conda-forge packages.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use gcbench_logs::secret::REDACTED;
use rattler::install::Installer;
use rattler::package_cache::{CacheReporter, PackageCache};
use rattler::validation::ValidationMode;
pub(super) use rattler_conda_types::RepoDataRecord as Package;
use rattler_conda_types::{
    Channel, ChannelConfig, GenericVirtualPackage, MatchSpec, ParseStrictness,
};
use rattler_networking::LazyClient;
use rattler_networking::retry_policies::default_retry_policy;
use rattler_repodata_gateway::{Gateway, RepoData};
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackageOverrides, VirtualPackages};

use crate::cache::Cache;
use crate::error::{Context, Error, Result};
use crate::progress::{Event, Observer};
use rattler_conda_types::Subdir as Platform;

const PARALLEL_DOWNLOADS: usize = 8;
const MIRROR_VARIABLE: &str = "GCBENCH_CONDA_MIRROR";
const CERTIFICATES: &str = "If a proxy or a mirror has a certificate of its own, set \
    SSL_CERT_FILE to a PEM file that holds its authority's.";
/// A download that stalls for this long has broken off.
const MAX_SILENCE: Duration = Duration::from_secs(30);

pub(super) struct Conda<'a> {
    pub(super) platform: Platform,
    channel: Channel,
    client: LazyClient,
    gateway: Gateway,
    packages: PackageCache,
    observer: &'a Observer,
}

pub(super) fn exact_name(package: &Package) -> String {
    let record = &package.package_record;
    format!(
        "{}={}={}",
        record.name.as_normalized(),
        record.version,
        record.build
    )
}

impl<'a> Conda<'a> {
    pub(super) fn new(cache: &Cache, platform: Platform, observer: &'a Observer) -> Result<Self> {
        let channel = match std::env::var(MIRROR_VARIABLE)
            .ok()
            .filter(|url| !url.is_empty())
        {
            Some(url) => Channel::from_url(reqwest::Url::parse(&url).map_err(|error| {
                Error::Input(format!(
                    "{MIRROR_VARIABLE} must be the URL of a copy of conda-forge: {error}"
                ))
            })?),
            None => Channel::from_name(
                "conda-forge",
                &ChannelConfig::default_with_root_dir(cache.path().to_owned()),
            ),
        };
        // This fails only if it was done before.
        #[expect(
            deprecated,
            reason = "the other provider adds a twentieth to a cold build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = reqwest::Client::builder()
            .connect_timeout(MAX_SILENCE)
            .read_timeout(MAX_SILENCE)
            .build();
        let client = LazyClient::from(
            client
                .or_could_not("set up downloads")
                .map_err(|error| error.followed_by(CERTIFICATES))?,
        );
        // Installs are rare, and an index that is not kept cannot be damaged.
        let index = cache.scratch()?.path().join("index");
        Ok(Conda {
            platform,
            channel,
            gateway: Gateway::builder()
                .with_client(client.clone())
                .with_cache_dir(index)
                .finish(),
            client,
            // Runtimes are hard links to these files, so damage to one is damage to both.
            packages: PackageCache::new_layered(
                [cache.folder("packages")?],
                false,
                ValidationMode::Full,
            ),
            observer,
        })
    }

    /// Hides the mirror's password, and says what to do.
    pub(super) fn explain(&self, error: Error) -> Error {
        let error = match self.channel.base_url.url().password() {
            Some(password) => error.reworded(|message| message.replace(password, REDACTED)),
            None => error,
        };
        match error {
            // The TLS library's error arrives wrapped in several others, as their text.
            Error::Environment(ref message) if message.to_lowercase().contains("certificate") => {
                error.followed_by(CERTIFICATES)
            }
            Error::Environment(_) => error.followed_by(&format!(
                "Finished downloads are kept for the next try. HTTPS_PROXY names a proxy, \
                 {MIRROR_VARIABLE} a mirror, and GCBENCH_CACHE another disk."
            )),
            other => other,
        }
    }

    async fn query(
        &self,
        specs: &[String],
        recursive: bool,
    ) -> Result<(Vec<MatchSpec>, Vec<RepoData>)> {
        let parse = |spec: &String| {
            MatchSpec::from_str(spec, ParseStrictness::Lenient)
                .map_err(|error| Error::Input(format!("`{spec}` does not name a version: {error}")))
        };
        let parsed = specs.iter().map(parse).collect::<Result<Vec<_>>>()?;
        let query = self.gateway.query(
            [self.channel.clone()],
            [self.platform, Platform::NoArch],
            parsed.clone(),
        );
        let repodata = query
            .recursive(recursive)
            .await
            .or_could_not("read conda-forge's index")?
            .repodata;
        if repodata.iter().all(RepoData::is_empty) {
            return Err(Error::Input(format!(
                "conda-forge has no {} for {}; check runtime.spark and runtime.jdk",
                specs.join(", "),
                self.platform
            )));
        }
        Ok((parsed, repodata))
    }

    pub(super) async fn newest(&self, spec: &str) -> Result<Package> {
        let (_, repodata) = self.query(&[spec.to_owned()], false).await?;
        let packages = repodata.iter().flat_map(RepoData::iter);
        let newest = packages.max_by_key(|package| {
            (
                &package.package_record.version,
                package.package_record.build_number,
            )
        });
        newest
            .cloned()
            .ok_or_else(|| Error::Input(format!("conda-forge has no {spec}")))
    }

    /// The packages and all their dependencies.
    pub(super) async fn solve(&self, specs: &[String]) -> Result<Vec<Package>> {
        let (parsed, repodata) = self.query(specs, true).await?;
        let system = VirtualPackages::detect_for_platform(
            self.platform,
            &VirtualPackageOverrides::default(),
            None,
        )
        .or_could_not("inspect this system")?;
        let task = SolverTask {
            specs: parsed,
            virtual_packages: system
                .into_virtual_packages()
                .map(GenericVirtualPackage::from)
                .collect(),
            ..SolverTask::from_iter(&repodata)
        };
        Ok(resolvo::Solver
            .solve(task)
            .or_could_not(format_args!("choose packages for {}", specs.join(", ")))?
            .records)
    }

    /// Where each package lies unpacked.
    pub(super) async fn download(&self, packages: &[Package]) -> Result<Vec<PathBuf>> {
        let done_bytes = Arc::new(AtomicU64::new(0));
        let total_bytes = packages
            .iter()
            .filter_map(|package| package.package_record.size)
            .sum();
        let fetch = async |package: &Package| {
            let meter = Meter {
                own_bytes: AtomicU64::new(0),
                done_bytes: Arc::clone(&done_bytes),
                total_bytes,
                observer: Arc::clone(self.observer),
            };
            let (record, url, client) = (
                &package.package_record,
                package.url.clone(),
                self.client.clone(),
            );
            self.packages
                .get_or_fetch_from_url_with_retry(
                    record,
                    url,
                    client,
                    default_retry_policy(),
                    Some(Arc::new(meter)),
                    None,
                )
                .await
                .map(|entry| entry.path().to_owned())
                .or_could_not(format_args!("download {}", exact_name(package)))
        };
        stream::iter(packages)
            .map(fetch)
            .buffered(PARALLEL_DOWNLOADS)
            .try_collect()
            .await
    }

    pub(super) async fn link(&self, packages: &[Package], prefix: &Path) -> Result<()> {
        self.download(packages).await?;
        let installer = Installer::new()
            .with_package_cache(self.packages.clone())
            .with_download_client(self.client.clone())
            .with_target_platform(self.platform);
        let installed = installer.install(prefix, packages.to_vec()).await;
        installed
            .map(drop)
            .or_could_not(format_args!("install into {}", prefix.display()))
    }
}

/// Adds one package's download to the progress of them all.
struct Meter {
    own_bytes: AtomicU64,
    done_bytes: Arc<AtomicU64>,
    total_bytes: u64,
    observer: Observer,
}

impl CacheReporter for Meter {
    fn on_download_progress(&self, _: usize, progress: u64, _: Option<u64>) {
        // A retry starts from zero again.
        let added = progress.saturating_sub(self.own_bytes.fetch_max(progress, Ordering::Relaxed));
        let done_bytes = self.done_bytes.fetch_add(added, Ordering::Relaxed) + added;
        (self.observer)(Event::Download {
            done_bytes,
            total_bytes: self.total_bytes,
        });
    }

    fn on_download_start(&self) -> usize {
        0
    }

    fn on_download_completed(&self, _: usize) {}

    fn on_validate_start(&self) -> usize {
        0
    }

    fn on_validate_complete(&self, _: usize) {}
}
