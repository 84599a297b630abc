"""Runs the gcbench that $GCBENCH names against the node of node.sh, whose folder is $NODE. .ci/kubernetes sets both."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
import uuid
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[3]
NODE = Path(os.environ["NODE"])
MASTER = "k8s://https://10.96.0.1:443"
IMAGE = "gcbench.test/spark:1"
MODES = ["client", "cluster"]
# Without a word of gcbench's.
BYSTANDER = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "real-driver", "labels": {"spark-role": "driver", "spark-app-selector": "spark-real"}},
    "spec": {"terminationGracePeriodSeconds": 0, "containers": [{"name": "main", "image": "gcbench.test/pause:1"}]},
}


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"after {seconds} s")
        time.sleep(0.5)


def conf(properties):
    return [word for name, value in properties.items() for word in ["--conf", f"spark.{name}={value}"]]


class Case(unittest.TestCase):
    """Each test has a namespace of its own, a user who may only edit that, and a pod of somebody else's in it."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="gcbench-")))
        self.folder.chmod(0o777)
        shutil.copy(HERE / "moods.py", self.folder)
        self.env = {**os.environ, "KUBECONFIG": str(NODE / "tester.kubeconfig"), "SPARK_LOCAL_IP": "10.88.0.1"}
        self.namespace = f"test-{uuid.uuid4().hex[:8]}"
        self.kubectl("create", "namespace", self.namespace)
        self.addCleanup(self.kubectl, "delete", "namespace", self.namespace, "--wait=false", stderr=subprocess.DEVNULL)
        self.kubectl("create", "serviceaccount", "spark")
        subjects = ["--user=tester", f"--serviceaccount={self.namespace}:spark"]
        self.kubectl("create", "rolebinding", "edit", "--clusterrole=edit", *subjects)
        wait_until(lambda: "default" in self.kubectl("get", "serviceaccounts"), 30)
        self.kubectl("create", "--filename=-", input=json.dumps(BYSTANDER))
        self.runs = 0

    def tearDown(self):
        self.nothing_is_left()

    def kubectl(self, *arguments, **options):
        command = ["kubectl", f"--namespace={self.namespace}", *arguments]
        return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout

    def nothing_is_left(self):
        self.assertEqual(self.kubectl("get", "pods", "--output=name").split(), ["pod/real-driver"])
        # Kubernetes removes what a pod owned a moment after the pod.
        wait_until(lambda: "spark" not in self.kubectl("get", "services,configmaps", "--output=name"), 30)

    def shut_out_pods(self):
        """As on a laptop, the pods can then reach nothing on this machine but the cluster."""
        rule = ["INPUT", "-i", "pods", "-p", "tcp", "--syn", "!", "--dport", "443", "-j", "REJECT"]
        subprocess.run(["iptables", "--append", *rule], check=True)
        self.addCleanup(subprocess.run, ["iptables", "--delete", *rule], check=True)

    def properties(self, mode):
        properties = {
            "kubernetes.namespace": self.namespace,
            "kubernetes.container.image": IMAGE,
            "kubernetes.authenticate.driver.serviceAccountName": "spark",
            # The node may have no more than two cores.
            "kubernetes.driver.request.cores": "0.2",
            "kubernetes.executor.request.cores": "0.5",
        }
        return {**properties, "driver.host": "10.88.0.1"} if mode == "client" else properties

    def shared_folder(self):
        """The properties with which the pods, which run as another user, have the test's folder under its own name."""
        properties = {"hadoop.fs.permissions.umask-mode": "000"}
        for role in ["driver", "executor"]:
            for key in ["mount.path", "options.path"]:
                properties[f"kubernetes.{role}.volumes.hostPath.data.{key}"] = self.folder
        return properties

    def claimed_folder(self):
        """As `shared_folder`, but through the persistent volume claim `lake`, which this makes."""
        size = {"storage": "1Gi"}
        both = {"accessModes": ["ReadWriteMany"], "storageClassName": self.namespace}
        for kind, name, spec in [
            ("PersistentVolume", self.namespace, {"capacity": size, "hostPath": {"path": str(self.folder)}}),
            ("PersistentVolumeClaim", "lake", {"resources": {"requests": size}}),
        ]:
            manifest = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": spec | both}
            self.kubectl("create", "--filename=-", input=json.dumps(manifest))
        self.kubectl("wait", "--for=jsonpath={.status.phase}=Bound", "persistentvolumeclaim/lake", "--timeout=60s")
        properties = {"hadoop.fs.permissions.umask-mode": "000"}
        for role in ["driver", "executor"]:
            for key, value in [("mount.path", self.folder), ("options.claimName", "lake")]:
                properties[f"kubernetes.{role}.volumes.persistentVolumeClaim.data.{key}"] = value
        return properties

    def line(self, mode, *job, **properties):
        """`properties` have two underscores for each dot."""
        own = {name.replace("__", "."): value for name, value in properties.items()}
        options = ["--master", MASTER, "--deploy-mode", mode, "--num-executors", "1"]
        return ["--", "spark-submit", *options, *conf({**self.properties(mode), **own}), *job]

    def application(self, mood, memory="1g", **fields):
        """Writes a SparkApplication of moods.py, and returns its file. The variable ROLE tells its pods apart."""
        spec = {"type": "Python", "mode": "cluster", "sparkVersion": "4.1.2", "image": IMAGE, **fields}
        spec |= {"mainApplicationFile": "moods.py", "arguments": [mood]}
        for role in ["driver", "executor"]:
            spec[role] = {"coreRequest": "200m", "serviceAccount": "spark", "env": [{"name": "ROLE", "value": role}]}
        spec["executor"]["memory"] = memory
        manifest = {"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": "SparkApplication", "spec": spec}
        manifest["metadata"] = {"name": "moods", "namespace": self.namespace}
        (self.folder / "moods.json").write_text(json.dumps(manifest))
        return "moods.json"

    def start(self, command, *arguments, master=MASTER):
        """The run goes into a new folder, which `self.out` names."""
        self.runs += 1
        self.out = self.folder / f"run-{self.runs}"
        options = ["--out", self.out, *(["--master", master] if master else [])]
        return self.gcbench(command, *options, *arguments)

    def gcbench(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        child = subprocess.Popen([os.environ["GCBENCH"], *map(str, arguments)], cwd=self.folder, env=self.env, **pipes)
        self.addCleanup(child.kill)
        return child

    def once(self, *arguments):
        """A run whose first trial is of the job as it is."""
        return self.start("tune", "--smallest-heap", *arguments)

    def ends(self, child, code, *words):
        said = child.communicate(timeout=3600)[0]
        if os.environ.get("SHOW"):
            print(said, flush=True)
        self.assertEqual(child.returncode, code, said)
        for word in words:
            self.assertIn(word, " ".join(said.split()))
        return said

    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def trials(self):
        return [json.loads(file.read_text()) for file in sorted(self.out.glob("trials/*/trial.json"))]
