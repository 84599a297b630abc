//! Lines and `SparkApplication` files for Kubernetes.

use gcbench_model::metric::Metric;
use gcbench_model::plan::Plan;
use gcbench_model::run::Run;
use gcbench_model::settings::Job;
use gcbench_report::run::English;
use gcbench_scenario::{self as scenario, Ab, Comparison, Files, Request};
use gcbench_verdict::summarize::summarize;
use serde_json::{Value, json};

const MASTER: Option<&str> = Some("k8s://https://api");
const EXAMPLE: &str = include_str!("../../../../examples/kubernetes/top-pages.yaml");

/// Every file that is read has the text `manifest`. Only /opt/both.jar and job.py exist here.
fn planned(
    master: Option<&str>,
    line: &str,
    manifest: &str,
    shared: &[&str],
) -> Result<Plan, String> {
    let candidate = ["cluster.heap=2g", "spark.memory.fraction=0.7"];
    compared(master, line, manifest, shared, &candidate)
}

fn compared(
    master: Option<&str>,
    line: &str,
    manifest: &str,
    shared: &[&str],
    candidate: &[&str],
) -> Result<Plan, String> {
    let candidate = Vec::from_iter(candidate.iter().map(|it| it.to_string()));
    let ab = Ab {
        line: &shlex::split(line).unwrap(),
        shared: &Vec::from_iter(shared.iter().map(|it| it.to_string())),
        comparison: Some(Comparison {
            sides: [&[], &candidate],
            metric: Metric::WallMs,
            tolerance: "10%",
            claims_safety: false,
            required: &[],
        }),
        master,
        ..Ab::default()
    };
    let draft = ab.draft(&Files {
        exists: &|path| path == "/opt/both.jar" || path == "job.py",
        matching: &|_| Vec::new(),
        read: &|_| Ok(manifest.to_owned()),
    })?;
    let request = Request {
        master,
        ..Request::of_text(&draft.text)
    };
    let planned = scenario::plan(&request).map_err(|error| error.to_string())?;
    Ok(planned.plan)
}

fn of_manifest(manifest: &str) -> Result<Plan, String> {
    planned(MASTER, "app.yaml", manifest, &[])
}

fn patch(plan: Plan) -> Option<Value> {
    let run: Run = serde_json::from_value(json!({
        "format": 1, "gcbench_version": "", "started": "2026-01-01T00:00:00Z", "runner": "cluster",
        "seed": 1, "jobs": 1, "command": [], "runtimes": [], "inputs": {}, "notes": [],
        "machine": {"os": "", "arch": "", "cpus": 2, "memory_bytes": 0},
        "memory_limit": "container", "plan": plan,
    }))
    .unwrap();
    let mut summary = summarize(&run, &[], vec![Default::default(); 2], &English);
    summary.claims.remove(0).patch
}

#[test]
fn cluster_mode_stays_only_where_the_trials_go_to_kubernetes() {
    let line = "--master k8s://api --deploy-mode cluster job.py";
    let has_driver_pod = |master, shared| {
        let plan = planned(master, line, "", shared)?;
        Ok::<_, String>(plan.cells[0].settings.has_driver_pod())
    };
    assert_eq!(has_driver_pod(MASTER, &[]), Ok(true));
    assert_eq!(
        has_driver_pod(MASTER, &["spark.submit.deployMode=client"]),
        Ok(false)
    );
    assert_eq!(has_driver_pod(Some("yarn"), &[]), Ok(false));
    assert_eq!(has_driver_pod(None, &[]), Ok(false));
    for (master, shared, expected) in [
        (
            Some("yarn"),
            &["spark.submit.deployMode=cluster"],
            "only on Kubernetes",
        ),
        (
            MASTER,
            &["workload.packages=pyyaml"],
            "the Python of its image",
        ),
    ] {
        assert!(
            has_driver_pod(master, shared)
                .unwrap_err()
                .contains(expected)
        );
    }
}

#[test]
fn a_file_in_the_image_is_not_taken_from_this_machine() {
    let line = "--deploy-mode cluster --jars local:///opt/both.jar local:///opt/both.jar";
    let settings = planned(MASTER, line, "", &[])
        .unwrap()
        .cells
        .remove(0)
        .settings;
    assert!(
        matches!(&settings.workload.job, Job::App { app, .. } if app == "local:///opt/both.jar")
    );
    assert_eq!(settings.workload.surroundings.paths, [""; 0]);

    for app in ["s3a://bucket/job.jar", "local:///opt/other.jar"] {
        assert!(
            planned(None, app, "", &[])
                .unwrap_err()
                .contains("must be local")
        );
        assert!(planned(None, app, "", &["workload.app=job.py"]).is_ok());
    }
}

#[test]
fn dynamic_allocation_is_off_until_it_is_asked_for_and_then_has_the_jobs_bounds() {
    let line = "--conf spark.dynamicAllocation.enabled=true \
                --conf spark.dynamicAllocation.maxExecutors=9 job.py";
    let settings = |shared| {
        planned(MASTER, line, "", shared)
            .unwrap()
            .cells
            .remove(0)
            .settings
    };
    assert!(!settings(&[]).has_dynamic_allocation());
    let asked = settings(&["spark.dynamicAllocation.enabled=true"]);
    assert!(asked.has_dynamic_allocation());
    assert_eq!(asked.conf["spark.dynamicAllocation.maxExecutors"], "9");
}

#[test]
fn a_spark_application_is_run_as_the_operator_would_run_it() {
    let manifest = EXAMPLE.replace(
        "  sparkConf:\n",
        "  sparkConf:\n    spark.executor.memory: 7g\n",
    );
    let settings = of_manifest(&manifest).unwrap().cells.remove(0).settings;
    let form = settings.normal_form();
    for (name, expected) in [
        ("runtime.spark", "4.1"),
        ("workload.app", "local:///mnt/lake/top_pages.py"),
        ("cluster.executors", "2"),
        ("cluster.cores", "1"),
        ("cluster.heap", "1g"),
        ("cluster.memory", "1433m"),
        ("spark.kubernetes.namespace", "analytics"),
        ("spark.kubernetes.driverEnv.LEAST_VISITS", "2"),
        ("spark.submit.deployMode", "cluster"),
    ] {
        assert_eq!(form[name], expected, "{name}");
    }
    let template = &form["spark.kubernetes.executor.gcbenchPodTemplate"];
    let mounts = json!([{"name": "lake", "mountPath": "/mnt/lake"}]);
    let expected = json!({"spec": {
        "containers": [{"name": "spark-kubernetes-executor", "volumeMounts": mounts}],
        "volumes": [{"name": "lake", "persistentVolumeClaim": {"claimName": "lake"}}],
    }});
    assert_eq!(template.parse::<Value>().unwrap(), expected);
}

#[test]
fn the_advice_is_a_patch_to_the_resource() {
    let spec = json!({"executor": {"memory": "2g"}, "sparkConf": {"spark.memory.fraction": "0.7"}});
    assert_eq!(
        patch(of_manifest(EXAMPLE).unwrap()),
        Some(json!({ "spec": spec }))
    );

    let (head, own_spec) = EXAMPLE.split_once("spec:\n").unwrap();
    let head = head.replace("kind: Spark", "kind: ScheduledSpark");
    let template = own_spec.replace("\n  ", "\n    ");
    let scheduled = format!("{head}spec:\n  schedule: '@daily'\n  template:\n  {template}");
    let expected = json!({"spec": {"template": spec}});
    assert_eq!(patch(of_manifest(&scheduled).unwrap()), Some(expected));
    assert_eq!(patch(planned(MASTER, "job.py", "", &[]).unwrap()), None);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_plan() {
    let beside_others = format!("kind: ServiceAccount\n---\n{EXAMPLE}---\n");
    for saved in [EXAMPLE.replace('\n', "\r\n"), beside_others] {
        assert_eq!(of_manifest(&saved), of_manifest(EXAMPLE));
    }
}

#[test]
fn what_a_trial_could_not_follow_is_refused_by_name() {
    let sidecar =
        "  executor:\n    sidecars: [{name: a, env: [{name: DB_PASSWORD, value: hunter22}]}]\n";
    for (from, to, expected) in [
        ("instances: 2", "instance: 2", "`spec.executor.instance`"),
        (
            "image: spark-jobs:1",
            "image: [a]",
            "`spec.image` must be one value",
        ),
        ("  sparkVersion: 4.1.2\n", "", "no `spec.sparkVersion`"),
        (
            "sparkoperator.k8s.io/v1beta2",
            "spark.apache.org/v1",
            "reads only",
        ),
        (
            "kind: SparkApplication",
            "kind: Job",
            "has 0 SparkApplications",
        ),
        ("  executor:\n", sidecar, "`DB_PASSWORD` in plain text"),
        (
            "  executor:\n",
            &sidecar.replace("hunter22", "/k3Jx/hunter22+Q"),
            "`DB_PASSWORD` in plain text",
        ),
        (
            "value: \"2\"",
            "value: $(SPARK_USER)",
            "refers to `SPARK_USER`",
        ),
    ] {
        let message = of_manifest(&EXAMPLE.replace(from, to)).unwrap_err();
        assert!(
            message.contains(expected) && !message.contains("hunter22"),
            "{message}"
        );
    }
    let message = planned(MASTER, "kubectl apply -f app.yaml", EXAMPLE, &[]).unwrap_err();
    assert!(message.contains("without kubectl"));
}

#[test]
fn each_side_starts_with_the_executors_of_its_own_bounds() {
    let line = "--conf spark.dynamicAllocation.enabled=true \
                --conf spark.dynamicAllocation.initialExecutors=10 job.py";
    let on = "spark.dynamicAllocation.enabled=true";
    let off = "spark.dynamicAllocation.enabled=false";
    let fewer = "spark.dynamicAllocation.initialExecutors=2";
    let starts = |shared: &[&str], candidate: &[&str]| {
        let cells = compared(MASTER, line, "", shared, candidate).unwrap().cells;
        Vec::from_iter(cells.iter().map(|it| it.settings.cluster.executors))
    };
    assert_eq!(starts(&[on], &[fewer]), [10, 2]);
    assert_eq!(starts(&[], &[on, fewer]), [10, 2]);
    assert_eq!(starts(&[on], &[off]), [10, 10]);
    assert_eq!(starts(&[on, "cluster.executors=4"], &[fewer]), [10, 4]);
}

#[test]
fn in_cluster_mode_a_variable_goes_only_where_it_would_in_production() {
    let line = "AWS_PROFILE=ci spark-submit --deploy-mode cluster \
                --conf spark.kubernetes.driverEnv.DB=prod job.py";
    let around = |shared: &[&str]| {
        let mut plan = planned(MASTER, line, "", shared).unwrap();
        plan.cells.remove(0).settings.workload.surroundings
    };
    let in_a_pod = around(&["spark.kubernetes.driverEnv.DB=test"]);
    assert_eq!(Vec::from_iter(in_a_pod.env.keys()), ["AWS_PROFILE"]);
    assert_eq!(in_a_pod.launch_env, ["AWS_PROFILE"]);
    assert_eq!(around(&["env.AWS_PROFILE=ours"]).launch_env, [""; 0]);
    let client = "spark.submit.deployMode=client";
    assert_eq!(around(&[client]).env["DB"], "prod");
    assert_eq!(around(&[client]).launch_env, ["AWS_PROFILE", "DB"]);
    let overridden = around(&[client, "spark.kubernetes.driverEnv.DB=test"]);
    assert_eq!(overridden.env["DB"], "test");
    let here = planned(None, line, "", &["spark.kubernetes.driverEnv.DB=test"]).unwrap();
    assert_eq!(
        here.cells[0].settings.workload.surroundings.env["DB"],
        "test"
    );
}

#[test]
fn a_variable_of_the_driver_gives_way_to_the_executors_own_unless_an_option_sets_it() {
    let line = "THREADS=8 REGION=eu spark-submit --master yarn --deploy-mode cluster \
                --conf spark.yarn.appMasterEnv.ROLE=driver --conf spark.executorEnv.ROLE=task job.py";
    let giving_way = |shared: &[&str], candidate: &[&str]| {
        let mut plan = compared(None, line, "", shared, candidate).unwrap();
        plan.cells
            .remove(0)
            .settings
            .workload
            .surroundings
            .launch_env
    };
    let heap = ["cluster.heap=2g"];
    assert_eq!(giving_way(&[], &heap), ["ROLE"]);
    assert_eq!(giving_way(&["env.ROLE=test"], &heap), [""; 0]);
    assert_eq!(
        giving_way(&[], &["spark.executorEnv.THREADS=1"]),
        ["THREADS", "ROLE"]
    );
}

#[test]
fn dynamic_allocation_is_asked_for_in_any_spelling_that_spark_takes() {
    for (assignment, expected) in [
        ("spark.dynamicAllocation.enabled=true", true),
        ("conf.spark.dynamicAllocation.enabled = TRUE", true),
        ("spark.dynamicAllocation.enabled=false", false),
        ("env.OPTIONS=spark.dynamicAllocation.enabled=true", false),
    ] {
        assert_eq!(
            scenario::asks_for_dynamic_allocation(assignment),
            expected,
            "{assignment}"
        );
    }
}

#[test]
fn a_patch_has_no_hidden_secret_and_no_variable_that_the_file_would_beat() {
    let own = "  executor:\n    javaOptions: -Dtrust.password=hunter22\n    \
               env: [{name: ARENAS, value: '8'}]\n";
    let manifest = EXAMPLE.replace("  executor:\n", own);
    let candidate = [
        "jvm.collector=parallel",
        "spark.executorEnv.ARENAS=2",
        "spark.executorEnv.NEW=1",
    ];
    let plan = compared(MASTER, "app.yaml", &manifest, &[], &candidate).unwrap();
    let expected = json!({"spec": {"sparkConf": {"spark.executorEnv.NEW": "1"}}});
    assert_eq!(patch(plan.redacted()), Some(expected));
}

#[test]
fn a_variable_in_a_list_with_references_is_left_out_of_the_patch_too() {
    let own =
        "  executor:\n    env: [{name: HOST, value: a}, {name: URL, value: 'http://$(HOST)'}]\n";
    let manifest = EXAMPLE.replace("  executor:\n", own);
    let candidate = ["spark.executorEnv.HOST=b", "spark.executorEnv.URL=c"];
    assert_eq!(
        patch(compared(MASTER, "app.yaml", &manifest, &[], &candidate).unwrap()),
        None
    );
}

#[test]
fn with_dynamic_allocation_the_patch_starts_as_many_executors_as_the_trials_had() {
    let bounds = "  dynamicAllocation: {enabled: true, initialExecutors: 10}\n  sparkConf:\n";
    let manifest = EXAMPLE
        .replace("  sparkConf:\n", bounds)
        .replace("instances: 2", "instances: 4");
    let instances = |candidate| {
        let on = ["spark.dynamicAllocation.enabled=true"];
        let plan = compared(MASTER, "app.yaml", &manifest, &on, &[candidate]).unwrap();
        patch(plan).unwrap()["spec"]["executor"]["instances"].as_u64()
    };
    assert_eq!(instances("spark.dynamicAllocation.enabled=false"), Some(10));
    assert_eq!(
        instances("spark.dynamicAllocation.initialExecutors=2"),
        None
    );
    assert_eq!(instances("cluster.executors=20"), Some(20));
}

#[test]
fn only_a_line_in_client_mode_keeps_the_name_of_its_drivers_pod() {
    for (mode, is_kept) in [("client", true), ("cluster", false)] {
        let line =
            format!("--deploy-mode {mode} --conf spark.kubernetes.driver.pod.name=etl job.py");
        let plan = planned(MASTER, &line, "", &["spark.submit.deployMode=client"]).unwrap();
        assert_eq!(
            plan.cells[0]
                .settings
                .conf
                .contains_key("spark.kubernetes.driver.pod.name"),
            is_kept
        );
    }
}

#[test]
fn a_path_or_a_reference_is_no_secret() {
    for variable in [
        "{name: GOOGLE_APPLICATION_CREDENTIALS, value: /var/secrets/key.json}",
        "{name: DB_URL, value: 'postgresql://user:$(DB_PASSWORD)@host'}",
        "{name: TOKEN, value: $(OTHER)}",
    ] {
        let sidecar = format!("  executor:\n    sidecars: [{{name: a, env: [{variable}]}}]\n");
        let plan = of_manifest(&EXAMPLE.replace("  executor:\n", &sidecar));
        assert_eq!(plan.err(), None, "{variable}");
    }
}
