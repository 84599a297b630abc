//! The containers of one cluster, from their creation to their removal.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bollard::Docker;
use bollard::container::AttachContainerResults;
use bollard::errors::Error as DockerError;
use bollard::models::{ContainerCreateBody, ContainerCreateResponse, HostConfig};
use bollard::query_parameters::{
    AttachContainerOptionsBuilder, CreateContainerOptionsBuilder, ListContainersOptionsBuilder,
    RemoveContainerOptionsBuilder,
};
use tokio_util::task::TaskTracker;

use crate::error::{Context, Error, Result};

/// A volume, since an overlay file system would slow down shuffles and the writing of GC logs.
pub(super) const ROOT: &str = "/gcbench";

/// The process id, for people. The id of its scratch folder is what tells whether it is alive.
const OWNER_LABEL: &str = "gcbench.owner";
const SCRATCH_LABEL: &str = "gcbench.scratch";
const CLUSTER_LABEL: &str = "gcbench.cluster";
pub(super) const REMOVE_WITHIN: Duration = Duration::from_secs(60);

pub(super) struct Containers {
    docker: Docker,
    image: String,
    owner: String,
    cluster_id: String,
    /// Creations go on when their caller is cancelled, so that every container's id gets here.
    creations: TaskTracker,
    ids: Arc<Mutex<Vec<String>>>,
    /// A container ends and removes itself when its input closes, which also happens if gcbench is
    /// killed.
    tethers: RefCell<Vec<AttachContainerResults>>,
}

impl Containers {
    pub(super) fn new(docker: Docker, image: String, owner: String) -> Containers {
        Containers {
            docker,
            image,
            owner,
            cluster_id: format!("{:08x}", rand::random::<u32>()),
            creations: TaskTracker::new(),
            ids: Arc::default(),
            tethers: RefCell::default(),
        }
    }

    pub(super) async fn start(
        &self,
        role: &str,
        host_config: HostConfig,
    ) -> Result<ContainerCreateResponse> {
        let labels = [
            (OWNER_LABEL, std::process::id().to_string()),
            (SCRATCH_LABEL, self.owner.clone()),
            (CLUSTER_LABEL, self.cluster_id.clone()),
        ];
        let shares_volume = host_config.volumes_from.is_some();
        let body = ContainerCreateBody {
            image: Some(self.image.clone()),
            entrypoint: Some(["bash", "-c", "read -r _"].map(String::from).to_vec()),
            // Spark's own images run as a user who could not write to the volume.
            user: Some("0".to_owned()),
            // A name that resolves; the containers that join this one's network get it too.
            hostname: (!shares_volume).then(|| "localhost".to_owned()),
            working_dir: Some(ROOT.to_owned()),
            volumes: (!shares_volume).then(|| vec![ROOT.to_owned()]),
            open_stdin: Some(true),
            stdin_once: Some(true),
            labels: Some(HashMap::from(
                labels.map(|(name, value)| (name.to_owned(), value)),
            )),
            host_config: Some(HostConfig {
                auto_remove: Some(true),
                ..host_config
            }),
            ..ContainerCreateBody::default()
        };
        let options = CreateContainerOptionsBuilder::new()
            .name(&format!("gcbench-{}-{role}", self.cluster_id))
            .build();
        let (docker, ids) = (self.docker.clone(), Arc::clone(&self.ids));
        let creation = self.creations.spawn(async move {
            let created = docker.create_container(Some(options), body).await?;
            ids.lock()
                .expect("no holder panics")
                .push(created.id.clone());
            Ok::<_, DockerError>(created)
        });
        let action = format!("start the {role} container from {}", self.image);
        let created = creation
            .await
            .or_could_not(&action)?
            .or_could_not(&action)?;
        let attach = AttachContainerOptionsBuilder::new()
            .stdin(true)
            .stdout(true)
            .stream(true)
            .build();
        let tether = self
            .docker
            .attach_container(&created.id, Some(attach))
            .await
            .or_could_not(&action)?;
        self.tethers.borrow_mut().push(tether);
        self.docker
            .start_container(&created.id, None)
            .await
            .or_could_not(&action)?;
        Ok(created)
    }

    /// Removes them one by one, the master's last, so that its volume is free to go with it.
    pub(super) async fn remove(&self) -> Result<()> {
        let remove_all = async {
            self.creations.close();
            self.creations.wait().await;
            let ids = self.ids.lock().expect("no holder panics").clone();
            for id in ids.iter().rev() {
                remove(&self.docker, id)
                    .await
                    .or_could_not("remove a container")?;
            }
            self.ids.lock().expect("no holder panics").clear();
            Ok(())
        };
        let removed = tokio::time::timeout(REMOVE_WITHIN, remove_all)
            .await
            .unwrap_or_else(|_| {
                Err(Error::Environment(format!(
                    "the engine did not remove gcbench-{}-* in time",
                    self.cluster_id
                )))
            });
        self.tethers.take();
        removed
    }
}

/// The id and the name of each container that carries this owner's mark, with the masters last.
pub(super) async fn owned_by(
    docker: &Docker,
    owner: &str,
) -> std::result::Result<Vec<(String, String)>, DockerError> {
    let filters = HashMap::from([("label", vec![format!("{SCRATCH_LABEL}={owner}")])]);
    let mut listed = docker
        .list_containers(Some(
            ListContainersOptionsBuilder::new()
                .all(true)
                .filters(&filters)
                .build(),
        ))
        .await?;
    // An engine that ignored the filter would list everybody's.
    listed.retain(|it| {
        it.labels
            .as_ref()
            .and_then(|labels| labels.get(SCRATCH_LABEL))
            .is_some_and(|id| id == owner)
    });
    let named = listed.into_iter().filter_map(|it| {
        Some((
            it.id?,
            it.names?.first()?.trim_start_matches('/').to_owned(),
        ))
    });
    let mut found: Vec<(String, String)> = named.collect();
    found.sort_by_key(|(_, name)| name.ends_with("-master"));
    Ok(found)
}

pub(super) async fn remove(docker: &Docker, id: &str) -> std::result::Result<(), DockerError> {
    let options = RemoveContainerOptionsBuilder::new()
        .force(true)
        .v(true)
        .build();
    loop {
        match docker.remove_container(id, Some(options.clone())).await {
            Err(DockerError::DockerResponseServerError {
                status_code: 404, ..
            }) => return Ok(()),
            // It is removing itself.
            Err(DockerError::DockerResponseServerError {
                status_code: 409, ..
            }) => {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            removed => return removed,
        }
    }
}
