//! What Spark does differently on Kubernetes, and how its manifests are read.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::settings::Settings;

/// What the overhead factor is for a job in Python or R whose driver runs in a pod.
pub const NON_JVM_OVERHEAD_FACTOR: &str = "0.4";

pub fn is_kubernetes(master: &str) -> bool {
    master.starts_with("k8s://")
}

/// The entry point of Spark's images puts `-Xms` after all of the job's flags, at the size of the
/// heap. So no flag of this kind has any effect on an executor.
pub fn sets_initial_heap(flag: &str) -> bool {
    flag.starts_with("-Xms") || flag.starts_with("-XX:InitialHeapSize=")
}

/// Whether two cells with the same heap differ in such a flag.
pub fn tests_initial_heap(one: &Settings, other: &Settings) -> bool {
    let flags = |settings: &Settings| {
        let mut flags = settings.executor_flags();
        flags.retain(|flag| sets_initial_heap(flag));
        flags
    };
    one.cluster.heap_bytes == other.cluster.heap_bytes && flags(one) != flags(other)
}

/// Whose pod something is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Driver,
    Executor,
}

impl Role {
    pub const ALL: [Role; 2] = [Role::Driver, Role::Executor];

    /// As in Spark's properties and labels.
    pub fn name(self) -> &'static str {
        match self {
            Role::Driver => "driver",
            Role::Executor => "executor",
        }
    }

    /// `spark.kubernetes.driver.NAME`, or its like for the executors.
    pub fn property(self, name: &str) -> String {
        format!("spark.kubernetes.{}.{name}", self.name())
    }

    /// gcbench's own property, which holds a pod template as JSON. Spark takes one only as a file,
    /// and a `SparkApplication` has none.
    pub fn inline_template(self) -> String {
        self.property("gcbenchPodTemplate")
    }

    /// Whether a container of the [inline template](Self::inline_template) sets this variable.
    pub fn has_in_its_template(self, variable: &str, conf: &BTreeMap<String, String>) -> bool {
        let text = conf.get(&self.inline_template());
        let pod: Value = text.and_then(|it| it.parse().ok()).unwrap_or_default();
        items(&pod["spec"]["containers"])
            .flat_map(|container| items(&container["env"]))
            .any(|entry| entry["name"] == variable)
    }

    /// The property that gives this role's pod the variable `name` from one of Kubernetes' secrets.
    pub fn secret_variable(self, name: &str) -> String {
        self.property(&format!("secretKeyRef.{name}"))
    }

    /// The property that gives this role's process the variable `name`.
    pub fn variable(self, name: &str) -> String {
        match self {
            Role::Driver => format!("spark.kubernetes.driverEnv.{name}"),
            Role::Executor => format!("spark.executorEnv.{name}"),
        }
    }
}

/// Each document of a YAML or JSON file, without the empty ones.
pub fn manifests(text: &str) -> Result<Vec<Value>, String> {
    let mut manifests = Vec::new();
    for document in serde_yaml::Deserializer::from_str(text) {
        let mut yaml = serde_yaml::Value::deserialize(document).map_err(|it| it.to_string())?;
        yaml.apply_merge().map_err(|it| it.to_string())?;
        let mut manifest = serde_json::to_value(yaml).map_err(|it| it.to_string())?;
        read_file_modes(&mut manifest);
        if !manifest.is_null() {
            manifests.push(manifest);
        }
    }
    Ok(manifests)
}

/// Kubernetes reads YAML 1.1, where `0440` is an octal number. In YAML 1.2 it is a text.
fn read_file_modes(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(read_file_modes),
        Value::Object(fields) => {
            for (name, field) in fields {
                if matches!(name.as_str(), "mode" | "defaultMode")
                    && let Some(Ok(mode)) = field.as_str().map(|it| u32::from_str_radix(it, 8))
                {
                    *field = mode.into();
                }
                read_file_modes(field);
            }
        }
        _ => {}
    }
}

pub fn yaml(manifest: &Value) -> String {
    serde_yaml::to_string(manifest).expect("YAML can hold any JSON")
}

/// Those of a list in a manifest. Anything else has none.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The list under `name` in a manifest's object, which is made if it is not there.
pub fn list<'v>(object: &'v mut Value, name: &str) -> &'v mut Vec<Value> {
    let field = &mut object[name];
    if !field.is_array() {
        *field = Value::Array(Vec::new());
    }
    field.as_array_mut().expect("made above")
}

/// Refuses a pod template that is not shaped like a pod, so that its parts can be indexed.
pub fn check_pod(pod: &Value) -> Result<(), String> {
    let is_object = |part: &Value| part.is_object() || part.is_null();
    let is_list_of_objects = |part: &Value| match part {
        Value::Array(items) => items.iter().all(Value::is_object),
        other => other.is_null(),
    };
    let spec = &pod["spec"];
    let lists = ["containers", "initContainers", "volumes"];
    if pod.is_object()
        && is_object(&pod["metadata"])
        && is_object(spec)
        && lists.iter().all(|name| is_list_of_objects(&spec[name]))
    {
        return Ok(());
    }
    Err("it does not have the shape of a pod".to_owned())
}

/// The container of a pod template that Spark will run in: the one with that name, or else the
/// first. A template without any gets one.
pub fn spark_container<'v>(pod: &'v mut Value, role: Role, name: Option<&str>) -> &'v mut Value {
    let containers = list(&mut pod["spec"], "containers");
    if containers.is_empty() {
        let name = format!("spark-kubernetes-{}", role.name());
        containers.push(serde_json::json!({ "name": name }));
    }
    let named = containers
        .iter()
        .position(|container| name.is_some() && container["name"].as_str() == name);
    &mut containers[named.unwrap_or(0)]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_manifest_is_read_as_kubernetes_reads_it() {
        let text = "---\n---\na: &shared {defaultMode: 0440}\nb:\n  <<: *shared\n  mode: cluster\n";
        let expected =
            json!({"a": {"defaultMode": 288}, "b": {"mode": "cluster", "defaultMode": 288}});
        assert_eq!(manifests(text), Ok(vec![expected]));
    }

    #[test]
    fn only_a_pod_is_a_template() {
        assert!(check_pod(&json!({"spec": {"containers": [{"name": "a"}]}})).is_ok());
        for other in [
            json!("text"),
            json!({"spec": 1}),
            json!({"spec": {"containers": ["a"]}}),
        ] {
            assert!(check_pod(&other).is_err(), "{other}");
        }
    }
}
