//! What the Spark Operator adds to a job's pods. It does that with a webhook, which would not touch
//! a trial's pods, so here the same becomes a pod template.

use gcbench_logs::secret::{is_secret, secrets_inside};
use gcbench_model::kubernetes::{Role, check_pod, items, list, spark_container};
use serde_json::{Value, json};

use super::fields::Fields;
use crate::baseline::Properties;
use crate::text::quoted;

/// Fields of a driver or an executor that a pod's `spec` has too, each with its name there.
const OF_THE_POD: [(&str, &str); 11] = [
    ("affinity", "affinity"),
    ("dnsConfig", "dnsConfig"),
    ("dnsPolicy", "dnsPolicy"),
    ("hostAliases", "hostAliases"),
    ("hostNetwork", "hostNetwork"),
    ("podSecurityContext", "securityContext"),
    ("priorityClassName", "priorityClassName"),
    ("runtimeClassName", "runtimeClassName"),
    ("schedulerName", "schedulerName"),
    ("shareProcessNamespace", "shareProcessNamespace"),
    (
        "terminationGracePeriodSeconds",
        "terminationGracePeriodSeconds",
    ),
];
const LISTS_OF_THE_POD: [(&str, &str); 3] = [
    ("initContainers", "initContainers"),
    ("sidecars", "containers"),
    ("tolerations", "tolerations"),
];
/// Mappings for which Spark has properties, each with the middle of their names.
const WITH_PROPERTIES: [(&str, &str); 5] = [
    ("annotations", "annotation"),
    ("labels", "label"),
    ("nodeSelector", "node.selector"),
    ("serviceAnnotations", "service.annotation"),
    ("serviceLabels", "service.label"),
];
/// Fields that name a config map, each with its folder in a pod and the variable that names that.
const CONF_FOLDERS: [(&str, &str, &str); 2] = [
    ("sparkConfigMap", "/etc/spark/conf", "SPARK_CONF_DIR"),
    ("hadoopConfigMap", "/etc/hadoop/conf", "HADOOP_CONF_DIR"),
];
/// Types of secret, each with its file and the variable that names that.
const SECRET_TYPES: [(&str, &str, &str); 2] = [
    (
        "GCPServiceAccount",
        "key.json",
        "GOOGLE_APPLICATION_CREDENTIALS",
    ),
    (
        "HadoopDelegationToken",
        "hadoop.token",
        "HADOOP_TOKEN_FILE_LOCATION",
    ),
];

/// Takes from `spec` all that is about the pods.
pub(super) fn add(spec: &mut Fields, properties: &mut Properties) -> Result<(), String> {
    let volumes = spec.items("volumes")?;
    let mut conf_folders = Vec::new();
    for (field, folder, variable) in CONF_FOLDERS {
        conf_folders.extend(spec.text(field)?.map(|name| (name, folder, variable)));
    }
    for role in Role::ALL {
        let mut fields = spec.part(role.name())?;
        let template = fields.take("template").unwrap_or(json!({}));
        check_pod(&template).map_err(|why| format!("the {}'s template: {why}", role.name()))?;
        let mut pod = Pod {
            role,
            template,
            properties,
        };
        // Before any sidecar, since Spark takes the first container for its own.
        pod.container();
        for (name, folder, variable) in &conf_folders {
            pod.mount_config_map(name, folder);
            pod.name_folder(variable, folder);
        }
        pod.add_fields(&mut fields)?;
        pod.add_variables(&mut fields)?;
        pod.add_secrets(&mut fields)?;
        pod.refuse_early_references()?;
        pod.add_mounted(&volumes);
        fields.require_nothing_left()?;
        refuse_secrets(&pod.template)?;
        if pod.has_settings() {
            let text = pod.template.to_string();
            if let Some(name) = pod.container()["name"].as_str().map(String::from) {
                pod.set("podTemplateContainerName", name);
            }
            properties.insert(role.inline_template(), text);
        }
    }
    Ok(())
}

struct Pod<'a> {
    role: Role,
    template: Value,
    properties: &'a mut Properties,
}

impl Pod<'_> {
    fn container(&mut self) -> &mut Value {
        let name = format!("spark-kubernetes-{}", self.role.name());
        spark_container(&mut self.template, self.role, Some(&name))
    }

    fn has_settings(&self) -> bool {
        let mut bare = json!({});
        spark_container(&mut bare, self.role, None);
        self.template != bare
    }

    fn set(&mut self, property: &str, value: String) {
        self.properties.insert(self.role.property(property), value);
    }

    fn add_fields(&mut self, fields: &mut Fields) -> Result<(), String> {
        for (field, name) in OF_THE_POD {
            if let Some(value) = fields.take(field) {
                self.template["spec"][name] = value;
            }
        }
        for (field, name) in LISTS_OF_THE_POD {
            for item in fields.items(field)? {
                list(&mut self.template["spec"], name).push(item);
            }
        }
        check_pod(&self.template)?;
        if self.template["spec"].get("hostNetwork") == Some(&true.into()) {
            self.template["spec"]["dnsPolicy"] = "ClusterFirstWithHostNet".into();
        }
        for name in ["lifecycle", "securityContext"] {
            if let Some(value) = fields.take(name) {
                self.container()[name] = value;
            }
        }
        for name in ["envFrom", "volumeMounts"] {
            for item in fields.items(name)? {
                list(self.container(), name).push(item);
            }
        }
        for mut port in fields.parts("ports")? {
            let (name, protocol) = (port.take("name"), port.take("protocol"));
            let number = port.take("containerPort");
            let port = json!({"name": name, "protocol": protocol, "containerPort": number});
            list(self.container(), "ports").push(port);
        }
        for mut config_map in fields.parts("configMaps")? {
            self.mount_config_map(&config_map.required("name")?, &config_map.required("path")?);
        }
        if let Some(kind) = fields.text("gpu.name")? {
            let quantity = fields.required("gpu.quantity")?;
            self.container()["resources"] = json!({"limits": {kind: quantity}});
        }
        for (field, middle) in WITH_PROPERTIES {
            for (name, value) in fields.pairs(field)? {
                self.set(&format!("{middle}.{name}"), value);
            }
        }
        Ok(())
    }

    /// A plain value becomes a property, so that a trial on this machine has it too, and a secret is
    /// known by its name. But `$(NAME)` needs the order that only the template keeps, so a list with
    /// such a reference also stands there whole.
    fn add_variables(&mut self, fields: &mut Fields) -> Result<(), String> {
        let variables = fields.items("env")?;
        let has_references = variables.iter().any(|it| it.to_string().contains("$("));
        for variable in variables {
            let plain = variable["value"].as_str().filter(|it| !it.contains("$("));
            if let (Some(name), Some(value)) = (variable["name"].as_str(), plain) {
                self.properties
                    .insert(self.role.variable(name), value.to_owned());
                if !has_references {
                    continue;
                }
            }
            list(self.container(), "env").push(variable);
        }
        for (name, value) in fields.pairs("envVars")? {
            self.properties.insert(self.role.variable(&name), value);
        }
        Ok(())
    }

    fn add_secrets(&mut self, fields: &mut Fields) -> Result<(), String> {
        for (name, mut source) in fields.named_parts("envSecretKeyRefs")? {
            let place = format!("{}:{}", source.required("name")?, source.required("key")?);
            self.properties
                .insert(self.role.secret_variable(&name), place);
        }
        for mut secret in fields.parts("secrets")? {
            let (name, folder) = (secret.required("name")?, secret.required("path")?);
            let secret_type = secret.text("secretType")?;
            for (known, file, variable) in SECRET_TYPES {
                if secret_type.as_deref() == Some(known) {
                    self.properties
                        .insert(self.role.variable(variable), format!("{folder}/{file}"));
                }
            }
            self.set(&format!("secrets.{name}"), folder);
        }
        Ok(())
    }

    /// The operator puts `env` after Spark's variables, and a template's come before them. So a
    /// `$(NAME)` of one of Spark's would stay as it is written.
    fn refuse_early_references(&mut self) -> Result<(), String> {
        let variables = Vec::from_iter(items(&self.container()["env"]).cloned());
        for value in variables.iter().filter_map(|it| it["value"].as_str()) {
            for rest in value.split("$(").skip(1) {
                let name = rest.split(')').next().unwrap_or_default();
                let from_a_secret = self.role.secret_variable(name);
                let is_sparks = name.starts_with("SPARK_")
                    || self.properties.contains_key(&self.role.variable(name))
                    || self.properties.contains_key(&from_a_secret);
                if is_sparks && variables.iter().all(|it| it["name"] != name) {
                    return Err(format!(
                        "the {}'s `env` refers to {}, which a trial's pod gets only later. Define it in that same list",
                        self.role.name(),
                        quoted(name)
                    ));
                }
            }
        }
        Ok(())
    }

    /// Spark adds its own `SPARK_CONF_DIR` after those of a template, and the last one counts.
    fn name_folder(&mut self, variable: &str, folder: &str) {
        let name = match (variable, self.role) {
            ("SPARK_CONF_DIR", Role::Executor) => {
                self.properties
                    .insert(self.role.variable(variable), folder.to_owned());
                return;
            }
            // node/pod/driver.sh reads it.
            ("SPARK_CONF_DIR", Role::Driver) => "GCBENCH_SPARK_CONF_DIR",
            _ => variable,
        };
        list(self.container(), "env").push(json!({"name": name, "value": folder}));
    }

    fn mount_config_map(&mut self, name: &str, folder: &str) {
        let volumes = list(&mut self.template["spec"], "volumes");
        let volume = format!("config-map-{}", volumes.len());
        volumes.push(json!({"name": volume, "configMap": {"name": name}}));
        list(self.container(), "volumeMounts").push(json!({"name": volume, "mountPath": folder}));
    }

    /// Those of the job's `volumes` that a container of this pod mounts. A claim that only one pod
    /// can have must not go to the others.
    fn add_mounted(&mut self, volumes: &[Value]) {
        let spec = &mut self.template["spec"];
        let mut mounted = Vec::new();
        for container in items(&spec["containers"]).chain(items(&spec["initContainers"])) {
            mounted.extend(items(&container["volumeMounts"]).map(|mount| mount["name"].clone()));
        }
        for volume in volumes {
            if mounted.contains(&volume["name"]) {
                list(spec, "volumes").push(volume.clone());
            }
        }
    }
}

/// The run folder keeps the template, and could not hide a secret inside it.
fn refuse_secrets(template: &Value) -> Result<(), String> {
    let spec = &template["spec"];
    for container in items(&spec["containers"]).chain(items(&spec["initContainers"])) {
        for variable in items(&container["env"]) {
            if let (Some(name), Some(value)) =
                (variable["name"].as_str(), variable["value"].as_str())
                && has_a_secret(name, value)
            {
                return Err(format!(
                    "it has the value of {} in plain text, where the run would store it. Give that \
                     with `valueFrom`",
                    quoted(name)
                ));
            }
        }
    }
    Ok(())
}

/// A path or a switch is none, whatever its name. Nor is `$(NAME)`, which Kubernetes fills in.
fn has_a_secret(name: &str, value: &str) -> bool {
    let is_reference = |text: &str| text.starts_with("$(");
    let is_plain = is_a_path(value) || value.parse::<bool>().is_ok() || is_reference(value);
    (is_secret(name, "") && !is_plain) || !secrets_inside(value).into_iter().all(is_reference)
}

/// A key in Base64 may begin with a slash too, but it has capitals and no dot or dash.
fn is_a_path(value: &str) -> bool {
    let could_be_a_key = value.contains(char::is_uppercase) && !value.contains(['.', '-', '_']);
    value.starts_with('/') && value.matches('/').count() > 1 && !could_be_a_key
}
