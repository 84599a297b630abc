//! The write guard's part in a pod. Its agent does not see a plain write of native code, of a task in
//! Python or of a sidecar, so every volume that outlasts the pod is mounted read-only.

use std::collections::BTreeSet;
use std::path::Path;

use gcbench_model::kubernetes::{Role, items, list};
use gcbench_model::settings::Settings;
use gcbench_model::uri::file_path;
use serde_json::{Value, json};

use crate::spark::properties::Properties;

/// Spark keeps its shuffle files on a volume whose name begins so.
const OF_SPARK: &str = "spark-local-dir-";
/// The kinds of volume that end with their pod.
const PRIVATE: [&str; 2] = ["emptyDir", "ephemeral"];

/// A volume that Spark's properties give a pod.
struct ByProperty {
    /// What its properties begin with.
    prefix: String,
    mount: Value,
    /// The name of its claim, if it has one and the job may write to it.
    writable_claim: Option<String>,
}

impl ByProperty {
    /// Spark makes a claim read-only as a whole, and then no mount of it can be written. So the one
    /// with the scratch place must be in the template, which can tell its mounts apart.
    fn is_for_the_template(&self, scratch_place: Option<&str>) -> bool {
        let folder = self.mount["mountPath"].as_str().unwrap_or_default();
        self.writable_claim.is_some()
            && scratch_place.is_some_and(|it| Path::new(it).starts_with(folder))
    }
}

/// The folder of a `file://` scratch place.
pub(super) fn scratch_place(settings: &Settings) -> Option<&str> {
    file_path(settings.workload.surroundings.scratch.as_ref()?)
}

/// Those that outlast the pod.
fn by_property(properties: &Properties, role: Role) -> Vec<ByProperty> {
    let mut volumes = Vec::new();
    for (property, path) in properties {
        if let Some(prefix) = property.strip_suffix(".mount.path")
            && let Some(volume) = prefix.strip_prefix(&role.property("volumes."))
            && let Some((kind, name)) = volume.split_once('.')
        {
            let option = |end: &str| properties.get(&format!("{prefix}.{end}"));
            let is_made_for_the_pod =
                option("options.claimName").is_some_and(|it| it == "OnDemand");
            let is_read_only =
                option("mount.readOnly").is_some_and(|it| it.eq_ignore_ascii_case("true"));
            if !PRIVATE.contains(&kind) && !is_made_for_the_pod && !name.starts_with(OF_SPARK) {
                volumes.push(ByProperty {
                    prefix: prefix.to_owned(),
                    mount: json!({"name": name, "mountPath": path, "subPath": option("mount.subPath")}),
                    writable_claim: option("options.claimName").filter(|_| !is_read_only).cloned(),
                });
            }
        }
    }
    volumes
}

pub(super) fn guard_in_properties(
    properties: &mut Properties,
    role: Role,
    scratch_place: Option<&str>,
) {
    for volume in by_property(properties, role) {
        let start = format!("{}.", volume.prefix);
        if volume.is_for_the_template(scratch_place) {
            properties.retain(|name, _| !name.starts_with(&start));
        } else {
            properties.insert(start + "mount.readOnly", "true".to_owned());
        }
    }
}

/// Each volume, with its mount, that [`guard_in_properties`] leaves to the template.
pub(super) fn for_the_template(settings: &Settings, role: Role) -> Vec<(Value, Value)> {
    let mut moved = Vec::new();
    for volume in by_property(&settings.conf, role) {
        if volume.is_for_the_template(scratch_place(settings)) {
            let claim = json!({"claimName": volume.writable_claim});
            moved.push((
                json!({"name": volume.mount["name"], "persistentVolumeClaim": claim}),
                volume.mount,
            ));
        }
    }
    moved
}

pub(super) fn guard_in_template(pod: &mut Value) {
    let mut private = BTreeSet::new();
    for volume in items(&pod["spec"]["volumes"]) {
        if PRIVATE.iter().any(|kind| volume.get(kind).is_some()) {
            private.extend(volume["name"].as_str().map(String::from));
        }
    }
    for kind in ["initContainers", "containers"] {
        for container in list(&mut pod["spec"], kind) {
            for mount in list(container, "volumeMounts") {
                let name = mount["name"].as_str().unwrap_or_default();
                if mount.is_object() && !private.contains(name) && !name.starts_with(OF_SPARK) {
                    mount["readOnly"] = true.into();
                }
            }
        }
    }
}

/// Mounts the trial's own `scratch` folder once more in Spark's `container`, so that it can be written.
pub(super) fn open_scratch(
    container: &mut Value,
    properties: &Properties,
    role: Role,
    scratch: &str,
) {
    let mut mounts = Vec::from_iter(items(&container["volumeMounts"]).cloned());
    mounts.extend(by_property(properties, role).into_iter().map(|it| it.mount));
    let text = |mount: &Value, field: &str| mount[field].as_str().unwrap_or_default().to_owned();
    // Of two mounts that lie in each other, the inner one has it.
    mounts.sort_by_key(|mount| std::cmp::Reverse(text(mount, "mountPath").len()));
    for mount in mounts {
        if let Ok(inside) = Path::new(scratch).strip_prefix(text(&mount, "mountPath")) {
            let in_volume = Path::new(&text(&mount, "subPath")).join(inside);
            let own = json!({"name": mount["name"], "mountPath": scratch, "subPath": in_volume});
            return list(container, "volumeMounts").push(own);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_scratch_folder_and_what_ends_with_the_pod_can_be_written() {
        let mut properties = Properties::new();
        for (name, value) in [
            ("nfs.lake.mount.path", "/lake"),
            ("nfs.lake.mount.subPath", "team"),
            ("hostPath.spark-local-dir-1.mount.path", "/ssd"),
        ] {
            properties.insert(
                format!("spark.kubernetes.driver.volumes.{name}"),
                value.to_owned(),
            );
        }
        guard_in_properties(&mut properties, Role::Driver, Some("/lake/trials"));
        let guarded = Vec::from_iter(properties.keys().filter(|it| it.ends_with("readOnly")));
        assert_eq!(
            guarded,
            ["spark.kubernetes.driver.volumes.nfs.lake.mount.readOnly"]
        );

        let mounts =
            json!([{"name": "data", "mountPath": "/data"}, {"name": "tmp", "mountPath": "/tmp"}]);
        let mut pod = json!({"spec": {
            "initContainers": [{"volumeMounts": mounts}],
            "volumes": [{"name": "data", "persistentVolumeClaim": {}}, {"name": "tmp", "emptyDir": {}}],
        }});
        guard_in_template(&mut pod);
        let container = &mut pod["spec"]["initContainers"][0];
        open_scratch(
            container,
            &properties,
            Role::Driver,
            "/lake/trials/gcbench-1",
        );
        let expected = json!([
            {"name": "data", "mountPath": "/data", "readOnly": true},
            {"name": "tmp", "mountPath": "/tmp"},
            {"name": "lake", "mountPath": "/lake/trials/gcbench-1", "subPath": "team/trials/gcbench-1"},
        ]);
        assert_eq!(container["volumeMounts"], expected);
    }
}
