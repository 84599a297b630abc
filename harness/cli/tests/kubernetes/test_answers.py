"""Runs that must end in an answer on a real node."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support import IMAGE, MASTER, PROJECT, Case, conf

ARROW = "spark.sql.execution.pythonUDF.arrow.enabled"
SIDES = ["--baseline", f"{ARROW}=false", "--candidate", f"{ARROW}=true"]


class Caching(Case):
    def verdicts(self):
        return {claim["id"]: claim["verdict"] for claim in self.summary()["claims"]}

    def test_the_verdicts_are_those_of_docker(self):
        scenario = PROJECT / "scenarios/caching.toml"
        self.ends(self.start("run", scenario, "--runner", "docker", master=None), 0)
        of_docker = self.verdicts()
        settings = [f"--set=spark.{name}={value}" for name, value in self.properties("client").items()]
        self.ends(self.start("run", scenario, *settings), 0)
        self.assertEqual(self.verdicts(), of_docker)
        self.assertEqual(set(of_docker.values()), {"confirmed"})


class Example(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(PROJECT / "examples/pyspark", self.folder, dirs_exist_ok=True)
        self.folder.chmod(0o777)
        self.visits, self.output, self.scratch = (self.folder / name for name in ["data", "top-pages", "scratch"])
        subprocess.run([PROJECT / "examples/visits.sh", self.visits], check=True)
        self.scratch.mkdir()
        self.scratch.chmod(0o777)

    def reaches_an_answer(self, *arguments):
        places = ["--output", self.output, "--scratch", f"file://{self.scratch}"]
        said = self.ends(self.start("ab", *SIDES, *places, *arguments), 0)
        summary = self.summary()
        self.assertNotEqual(summary["comparison"]["choice"], "undecided", said)
        self.assertIsNone(summary["claims"][0].get("unproven"), said)
        for trial in self.out.glob("trials/*"):
            self.assertEqual(
                {log.name for log in trial.glob("gc/*")}, {"driver.log", "executor-1.log", "executor-2.log"}
            )
        self.assertEqual((self.output.exists(), list(self.scratch.iterdir())), (False, []))

    def submitted(self, mode):
        files = ["--properties-file", "job.conf", "--py-files", "bots.py", "--files", "bots.yaml"]
        job = [*conf(self.claimed_folder()), *files, "--num-executors", "2", "top_pages.py", self.visits, self.output]
        return ["--env", "LEAST_VISITS=2", *self.line(mode, *job)]

    def test_in_client_mode(self):
        self.reaches_an_answer("--python-package", "pyyaml", *self.submitted("client"))

    def test_in_cluster_mode(self):
        self.shut_out_pods()
        self.reaches_an_answer(*self.submitted("cluster"))

    def test_from_a_spark_application(self):
        self.shut_out_pods()
        manifest = (PROJECT / "examples/kubernetes/top-pages.yaml").read_text()
        for example, real in [("analytics", self.namespace), ("spark-jobs:1", IMAGE), ("/mnt/lake", str(self.folder))]:
            manifest = manifest.replace(example, real)
        self.claimed_folder()
        (self.folder / "top-pages.yaml").write_text(manifest.replace("/visits", "/data"))
        self.reaches_an_answer("--set=spark.hadoop.fs.permissions.umask-mode=000", "--", "top-pages.yaml")
        self.assertEqual(self.summary()["claims"][0]["patch"], {"spec": {"sparkConf": {ARROW: "true"}}})


class Pods(Case):
    def test_a_job_in_the_image_gets_its_files_its_variables_and_its_template(self):
        name = {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}
        (self.folder / "pod.yaml").write_text(json.dumps({"spec": {"containers": [{"name": "own", "env": [name]}]}}))
        line = self.line(
            "cluster",
            "local:///opt/jobs/in_image.py",
            kubernetes__executor__podTemplateFile="pod.yaml",
            kubernetes__driverEnv__STAGE="prod",
            kubernetes__driver__pod__name="real-driver",
        )
        line.insert(1, "CLOUD_LOGIN=mine")
        self.ends(self.start("ab", "--noise", "--rounds", "1", *line), 0)
        self.assertEqual([trial["answer"] for trial in self.trials()], ["7 prod exec None None"] * 2)

    def test_in_client_mode_too_a_variable_of_the_line_reaches_no_pod(self):
        line = self.line("client", "moods.py", "variables")
        line.insert(1, "ROLE=driver")
        self.ends(self.start("ab", "--noise", "--rounds", "1", *line), 0)
        self.assertEqual([trial["answer"] for trial in self.trials()], ["driver None None None"] * 2)

    def test_a_variable_of_an_option_replaces_one_from_a_secret(self):
        self.kubectl("create", "secret", "generic", "login", "--from-literal=role=production")
        line = self.line("client", "moods.py", "variables", kubernetes__executor__secretKeyRef__ROLE="login:role")
        self.ends(self.start("ab", "--noise", "--rounds", "1", "--env", "ROLE=reader", *line), 0)
        self.assertEqual([trial["answer"] for trial in self.trials()], ["reader None reader None"] * 2)

    def test_the_config_map_of_a_spark_application_is_the_folder_of_its_settings(self):
        self.kubectl("create", "configmap", "site", "--from-literal=marker=ours")
        manifest = self.application("variables", sparkConfigMap="site")
        self.ends(self.start("ab", "--noise", "--rounds", "1", "--", manifest), 0)
        self.assertEqual([trial["answer"] for trial in self.trials()], ["driver ours executor ours"] * 2)

    def test_a_file_that_the_driver_writes_in_its_pod_is_compared(self):
        sides = ["--baseline=spark.test.rows=1", "--candidate=spark.test.rows=2"]
        self.ends(self.start("ab", "--rounds", "1", *sides, *self.line("cluster", "moods.py", "save")), 0)
        first, second = self.trials()
        self.assertEqual([table["name"] for table in first["output_summary"]["tables"]], ["count.csv"])
        self.assertNotEqual(first["output"], second["output"])

    def test_dynamic_allocation_is_judged_by_what_was_held(self):
        dynamic = {f"dynamicAllocation.{key}": "true" for key in ["enabled", "shuffleTracking.enabled"]}
        line = self.line("cluster", *conf(dynamic), "moods.py", "burst", dynamicAllocation__maxExecutors=3)
        sides = ["--set=spark.dynamicAllocation.enabled=true", "--candidate=spark.dynamicAllocation.maxExecutors=1"]
        self.ends(self.start("ab", "--rounds", "1", *sides, *line), 0)
        self.assertEqual([claim["metric"] for claim in self.summary()["claims"]], ["memory_gib_s", "core_s"])
        executors = {}
        for trial in self.trials():
            metrics = trial["metrics"]
            self.assertEqual((trial["mismatches"], trial["gaps"]), ([], []))
            executors[trial["cell"]] = metrics["core_s"] / (metrics["wall_ms"] / 1000)
            # A heap of 1g, and 40% for a job in Python.
            self.assertAlmostEqual(metrics["memory_gib_s"] / metrics["core_s"], 1433 / 1024, places=3)
        self.assertTrue(1.2 < executors[0] < 3, executors)
        self.assertAlmostEqual(executors[1], 1, places=2)


class Memory(Case):
    def findings(self):
        said = self.gcbench("analyze", "--format", "json", self.out / "trials/0001").communicate()[0]
        return [finding["rule"] for finding in json.loads(said[said.index("{") :])["applications"][0]["findings"]]

    def test_each_kind_of_death_is_told_from_the_others(self):
        for mode, mood, outcome, rule in [
            ("client", "heap", "java_oom", "out-of-memory"),
            ("cluster", "overrun", "container_oom", "container-killed"),
            ("cluster", "overrun-driver", "failed", "container-killed"),
        ]:
            with self.subTest(mood):
                self.ends(self.once(*self.line(mode, "moods.py", mood, executor__memory="512m")), 3)
                self.assertEqual([trial["outcome"] for trial in self.trials()], [outcome])
                self.assertEqual(self.findings()[0], rule)

    def test_tune_finds_an_overhead_at_which_plain_runs_pass(self):
        line = self.line("client", "moods.py", "overrun", executor__memory="512m")
        self.ends(self.start("tune", "--cheapest", *line), 0, "killed at its container's memory limit")
        self.assertEqual(self.trials()[0]["outcome"], "container_oom")
        self.assertEqual(self.findings()[0], "container-killed")

        runtimes = Path(os.environ.get("GCBENCH_CACHE") or Path.home() / ".cache/gcbench") / "runtimes"
        spark, java = runtimes / "spark-4.1", next(runtimes.glob("jdk-17-*")) / "bin"
        python = next(runtimes.glob("python-*")) / "bin/python3"
        env = {**self.env, "SPARK_HOME": spark, "PATH": f"{java}:{self.env['PATH']}", "PYSPARK_DRIVER_PYTHON": python}
        # One failed task fails the job, so that no run passes by a retry.
        plain = ["bash", spark / "bin/spark-submit", *conf({"task.maxFailures": 1}), *line[2:]]
        self.assertIn(MASTER, plain)

        def passes(*options):
            command = [*plain[:2], *options, *plain[2:]]
            return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, check=False).returncode == 0

        self.assertFalse(passes())
        self.assertEqual([passes("--properties-file", self.out / "recommended.conf") for _ in range(5)], [True] * 5)
        self.kubectl("wait", "--for=delete", "pods", "--selector=spark-role=executor", "--timeout=60s")


class Saving(Case):
    def test_the_patch_of_a_search_makes_the_pods_smaller(self):
        manifest = self.application("nap", memory="4g")
        self.ends(self.start("tune", "--cheapest", "--", manifest), 0)
        self.assertEqual(self.summary()["tuning"]["advice"], "change")
        files = [f"--filename={self.folder / manifest}", f"--patch-file={self.out / 'recommended.patch.yaml'}"]
        patched = json.loads(self.kubectl("patch", "--local", "--type=merge", "--output=json", *files))
        executor = patched["spec"]["executor"]
        self.assertRegex(executor["memory"], r"^(\d{3}m|1g)$")
        self.assertEqual(executor["env"], [{"name": "ROLE", "value": "executor"}])
