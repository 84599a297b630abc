//! The pod templates of a trial: the user's own, with gcbench's containers added.

use std::fs;
use std::time::Duration;

use gcbench_model::kubernetes::{Role, check_pod, list, manifests, spark_container};
use gcbench_model::settings::Settings;
use gcbench_model::uri::{file_path, is_on_the_cluster};
use serde_json::{Value, json};

use super::pod::{KEEPER, SETUP};
use super::volumes;
use crate::copies;
use crate::error::{Error, Result};
use crate::inputs::Inputs;
use crate::spark::files::ROOT_IN_A_POD;
use crate::spark::programs;

/// The driver's pod waits until this exists.
pub(super) const DELIVERED: &str = "/gcbench/delivered";
const VOLUME: &str = "gcbench";

/// Its name in the nodes' folder.
pub(super) fn file_name(role: Role) -> String {
    format!("{}-pod.json", role.name())
}

/// Those whose pods a trial has.
pub(super) fn roles(settings: &Settings) -> &'static [Role] {
    if settings.has_driver_pod() {
        &Role::ALL
    } else {
        &[Role::Executor]
    }
}

pub(super) struct Template<'a> {
    role: Role,
    settings: &'a Settings,
    image: &'a str,
    pod: Value,
}

impl<'a> Template<'a> {
    /// The user's own, or an empty one.
    pub(super) fn read(role: Role, settings: &'a Settings, inputs: &Inputs) -> Result<Self> {
        let conf = &settings.conf;
        let image = conf
            .get(&role.property("container.image"))
            .or(conf.get("spark.kubernetes.container.image"))
            .ok_or(Error::Input(
                "trials on Kubernetes need an image. Name it with --set \
                 spark.kubernetes.container.image=IMAGE"
                    .into(),
            ))?;
        let (file, inline) = (role.property("podTemplateFile"), role.inline_template());
        let pod = match (conf.get(&file), conf.get(&inline)) {
            (None, None) => Ok(json!({})),
            (None, Some(text)) => parse(text),
            (Some(_), Some(_)) => Err(
                "the SparkApplication has settings for that pod too. Move them into the file"
                    .to_owned(),
            ),
            (Some(uri), None) if is_on_the_cluster(uri) => Err(format!(
                "it must be on this machine. Give a copy with --set {file}=FILE"
            )),
            (Some(path), None) => {
                let text =
                    fs::read_to_string(inputs.path_of(settings, file_path(path).unwrap_or(path)));
                text.map_err(|error| error.to_string())
                    .and_then(|text| parse(&text))
                    .map_err(|why| format!("{path}: {why}"))
            }
        };
        let pod = pod.map_err(|why| {
            Error::Input(format!(
                "cannot use the {}'s pod template: {why}",
                role.name()
            ))
        })?;
        Ok(Template {
            role,
            settings,
            image,
            pod,
        })
    }

    /// Leaves the pod only `scratch` to write to, beside what ends with it.
    pub(super) fn guard(&mut self, scratch: Option<&str>) {
        for (volume, mount) in volumes::for_the_template(self.settings, self.role) {
            list(&mut self.pod["spec"], "volumes").push(volume);
            list(self.spark(), "volumeMounts").push(mount);
        }
        volumes::guard_in_template(&mut self.pod);
        if let Some(folder) = scratch {
            let (conf, role) = (&self.settings.conf, self.role);
            volumes::open_scratch(self.spark(), conf, role, folder);
        }
    }

    /// As JSON. A driver's pod ends by itself after `lifetime`, if nobody is left to remove it.
    pub(super) fn for_trial(mut self, spark_version: &str, lifetime: Duration) -> String {
        self.pod["apiVersion"] = "v1".into();
        self.pod["kind"] = "Pod".into();
        self.spark()["terminationMessagePolicy"] = "FallbackToLogsOnError".into();
        let mut setup = self.own_container(SETUP, spark_version);
        setup["command"] = json!(["bash", "-c", programs::pod_setup().text, SETUP]);
        if self.role == Role::Driver {
            let mut keeper = self.own_container(KEEPER, spark_version);
            keeper["command"] = json!(["bash", format!("{ROOT_IN_A_POD}/pod.sh"), "hold"]);
            list(&mut setup, "command").push(DELIVERED.into());
            let script = format!("{ROOT_IN_A_POD}/driver.sh");
            list(self.spark(), "env").push(json!({"name": "BASH_ENV", "value": script}));
            for container in [&mut setup, &mut keeper, self.spark()] {
                list(container, "volumeMounts")
                    .push(json!({"name": VOLUME, "mountPath": ROOT_IN_A_POD}));
            }
            // A driver that prints without end must not fill a node that others use.
            let most_bytes = copies::limit_bytes(self.settings).to_string();
            let spec = &mut self.pod["spec"];
            list(spec, "containers").push(keeper);
            list(spec, "volumes")
                .push(json!({"name": VOLUME, "emptyDir": {"sizeLimit": most_bytes}}));
            if spec["activeDeadlineSeconds"].is_null() {
                spec["activeDeadlineSeconds"] = lifetime.as_secs().into();
            }
        }
        list(&mut self.pod["spec"], "initContainers").insert(0, setup);
        self.pod.to_string()
    }

    fn spark(&mut self) -> &mut Value {
        let name = self
            .settings
            .conf
            .get(&self.role.property("podTemplateContainerName"));
        spark_container(&mut self.pod, self.role, name.map(String::as_str))
    }

    /// It has limits since a quota may demand them, and the rights of Spark's since a policy may. To
    /// request less than the limits would cost a pod its guaranteed class of service.
    fn own_container(&mut self, name: &str, spark_version: &str) -> Value {
        let policy = self
            .settings
            .conf
            .get("spark.kubernetes.container.image.pullPolicy");
        let resources = json!({"cpu": "250m", "memory": "128Mi"});
        let mut container = json!({
            "name": name,
            "image": self.image.replace("{{SPARK_VERSION}}", spark_version),
            "imagePullPolicy": policy.map_or("IfNotPresent", String::as_str),
            "resources": {"requests": resources, "limits": resources},
        });
        if let Some(rights) = self.spark().get("securityContext") {
            container["securityContext"] = rights.clone();
        }
        container
    }
}

fn parse(text: &str) -> std::result::Result<Value, String> {
    let pod = manifests(text)?.into_iter().next().unwrap_or(json!({}));
    check_pod(&pod).map(|()| pod)
}

#[cfg(test)]
mod tests {
    use gcbench_scenario::{self as scenario, Request};

    use super::*;

    #[test]
    fn the_users_pod_stays_whole_and_its_rights_go_to_gcbenchs_containers() {
        let text = "workload.app = 'a.jar'\nconf.spark.kubernetes.driver.podTemplateContainerName = 'main'";
        let plan = scenario::plan(&Request::of_text(text)).unwrap().plan;
        let own = "spec:\n  nodeSelector: {pool: big}\n  initContainers: [{name: fetch}]\n  \
                   containers: [{name: proxy}, {name: main, securityContext: {runAsUser: 7}}]";
        let template = Template {
            role: Role::Driver,
            settings: &plan.cells[0].settings,
            image: "spark:{{SPARK_VERSION}}",
            pod: parse(own).unwrap(),
        };
        let pod = parse(&template.for_trial("4.1.2", Duration::from_secs(60))).unwrap();
        let (spec, containers) = (&pod["spec"], &pod["spec"]["containers"]);
        assert_eq!(spec["nodeSelector"]["pool"], "big");
        assert_eq!(spec["initContainers"][1]["name"], "fetch");
        assert_eq!(containers[0], json!({"name": "proxy"}));
        assert_eq!(containers[1]["env"][0]["name"], "BASH_ENV");
        for own in [&spec["initContainers"][0], &containers[2]] {
            assert_eq!(own["image"], "spark:4.1.2");
            assert_eq!(own["securityContext"]["runAsUser"], 7);
        }
    }
}
