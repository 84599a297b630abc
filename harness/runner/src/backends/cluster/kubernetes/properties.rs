//! The Spark properties that a trial has only on Kubernetes.

use gcbench_model::kubernetes::Role;
use gcbench_model::memory::KUBERNETES_FACTOR;
use gcbench_model::settings::{Job, Settings};
use gcbench_model::uri::is_on_the_cluster;

use super::kubectl::login_prefix;
use super::removal::{OWNER_LABEL, start_of_application_id};
use super::{templates, volumes};
use crate::inputs::Inputs;
use crate::job_files::PACKAGES_FOLDER;
use crate::scratch::Scratch;
use crate::spark::files::ROOT_IN_A_POD;
use crate::spark::properties::{Properties, append};

/// In cluster mode, `spark-submit` copies the files of these to its upload path.
const UPLOADED: [&str; 4] = [
    "spark.archives",
    "spark.files",
    "spark.jars",
    "spark.submit.pyFiles",
];

/// `root` is the nodes' folder on this machine.
pub(super) fn adapt(
    properties: &mut Properties,
    settings: &Settings,
    owner: &Scratch,
    inputs: &Inputs,
    root: &str,
) {
    // The real job may be running under these names. Spark deletes pods by the application's id.
    let id = format!(
        "{}{:016x}",
        start_of_application_id(owner),
        rand::random::<u64>()
    );
    properties.insert("spark.app.id".to_owned(), id);
    properties.remove(&Role::Executor.property("podNamePrefix"));

    for role in Role::ALL {
        properties.remove(&role.inline_template());
    }
    for &role in templates::roles(settings) {
        let label = role.property(&format!("label.{OWNER_LABEL}"));
        properties.insert(label, owner.id().to_owned());
        let template = format!("../{}", templates::file_name(role));
        properties.insert(role.property("podTemplateFile"), template);
        if settings.is_guarded() {
            volumes::guard_in_properties(properties, role, volumes::scratch_place(settings));
        }
    }
    // `spark-submit` starts in the trial's folder, and not in the user's.
    for (name, path) in properties.iter_mut() {
        let end = name
            .strip_prefix(login_prefix(settings))
            .unwrap_or_default();
        if end.ends_with("File") && !end.contains('.') {
            *path = inputs.path_of(settings, path).display().to_string();
        }
    }
    if settings.has_driver_pod() {
        load_packages_early(properties, settings);
        adapt_to_cluster_mode(properties, root);
    }
}

/// A package may be the connector with which the driver's pod downloads the job. Spark loads packages
/// before that download, but gcbench has turned them into jars, which it loads after it.
fn load_packages_early(properties: &mut Properties, settings: &Settings) {
    let mut files = Vec::new();
    if let Job::App { app, .. } = &settings.workload.job {
        files.push(app.display().to_string());
    }
    for list in UPLOADED.iter().filter_map(|name| properties.get(*name)) {
        files.extend(list.split(',').map(String::from));
    }
    if files
        .iter()
        .any(|it| is_on_the_cluster(it) && !it.starts_with("local:"))
    {
        for jar in files
            .iter()
            .filter(|it| it.starts_with(&format!("./{PACKAGES_FOLDER}/")))
        {
            append(properties, "spark.driver.extraClassPath", ":", jar);
        }
    }
}

fn adapt_to_cluster_mode(properties: &mut Properties, root: &str) {
    properties.remove(&Role::Driver.property("pod.name"));
    for (name, value) in [
        // Relative, so it is the same place here and in the pod, which gets a copy of the folder.
        ("spark.kubernetes.file.upload.path", "../tmp/upload"),
        // The pod outlasts its driver, so Spark could not tell when that has ended.
        ("spark.kubernetes.submission.waitAppCompletion", "false"),
    ] {
        properties.insert(name.to_owned(), value.to_owned());
    }
    // Spark would give a built-in workload in Python more than gcbench has counted.
    properties
        .entry(KUBERNETES_FACTOR.to_owned())
        .or_insert("0.1".to_owned());
    for name in UPLOADED {
        if let Some(files) = properties.get_mut(name) {
            let here = |file: &str| match file
                .trim_start_matches("file://")
                .strip_prefix(ROOT_IN_A_POD)
            {
                Some(inside) if inside.starts_with("/job/") => format!("{root}{inside}"),
                _ => file.to_owned(),
            };
            *files = Vec::from_iter(files.split(',').map(here)).join(",");
        }
    }
}

#[cfg(test)]
mod tests {
    use gcbench_scenario::{self as scenario, Request};

    use super::*;

    #[test]
    fn packages_are_on_the_drivers_class_path_only_if_it_must_download_something() {
        let plan = scenario::plan(&Request::of_text("workload.app = 'a.jar'"))
            .unwrap()
            .plan;
        let class_path = |other: &str| {
            let jars = format!("{other},./gcbench-packages/aws.jar");
            let mut properties = Properties::from([("spark.jars".to_owned(), jars)]);
            load_packages_early(&mut properties, &plan.cells[0].settings);
            properties.remove("spark.driver.extraClassPath")
        };
        assert_eq!(
            class_path("s3a://bucket/b.jar").as_deref(),
            Some("./gcbench-packages/aws.jar")
        );
        assert_eq!(class_path("local:///opt/b.jar"), None);
    }
}
