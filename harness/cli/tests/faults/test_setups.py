"""Other people's machines. Needs root, to become another user, and docker-registry."""

import json
import pwd
import shutil
import socket
import subprocess

from support import ONE_TRIAL, Case, Relay, free_port, output, wait_until

DOCKER = [*ONE_TRIAL, "--runner", "docker"]


class Setups(Case):
    def test_a_docker_context(self):
        relay, address = self.relay_to_engine()
        self.env["DOCKER_CONFIG"] = str(self.folder / "docker")
        output("docker", "context", "create", "relayed", "--docker", f"host={address}", env=self.env)
        output("docker", "context", "use", "relayed", env=self.env)
        self.ends(self.start(*DOCKER), 0)
        self.assertGreater(relay.passed_bytes, 100_000)

    def test_an_engine_behind_tcp(self):
        listener = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(Relay(listener, self.relay_to_engine()[0].connect).cut)
        self.env["DOCKER_HOST"] = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        self.ends(self.start(*DOCKER), 0)
        self.is_whole(1)

    def test_an_image_is_pulled_from_a_registry(self):
        address = f"127.0.0.1:{free_port()}"
        storage = {"filesystem": {"rootdirectory": str(self.folder / "registry")}}
        config = self.folder / "registry.yml"
        config.write_text(json.dumps({"version": "0.1", "storage": storage, "http": {"addr": address}}))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.addCleanup(self.enterContext(subprocess.Popen(["docker-registry", "serve", config], **quiet)).kill)

        child = self.start(*DOCKER)
        self.wait_for("out/run.json")
        built = output("docker", "inspect", "-f", "{{.Image}}", self.containers()[0]).strip()
        self.ends(child, 0)
        shutil.rmtree(self.folder / "out")
        image = f"{address}/spark"
        for command in [("tag", built, image), ("push", image), ("rmi", image)]:
            output("docker", *command)
        self.ends(self.start(*DOCKER, "--set", f"runtime.image={image}:gone"), 4, "could not pull", "not found")
        self.addCleanup(output, "docker", "rmi", image)
        self.ends(self.start(*DOCKER, "--set", f"runtime.image={image}"), 0, "Pulling")
        self.is_whole(1)

    def test_a_user_who_is_not_root_with_a_home_that_has_spaces(self):
        user = pwd.getpwnam("nobody")
        self.use_copy_of_cache(self.folder / "my cäche", "runtimes/spark-4.1", "runtimes/jdk-17-*")
        self.command = [shutil.copy(self.command[0], self.folder)]
        self.env["HOME"] = str(self.folder)
        output("chown", "-R", user.pw_name, self.folder)
        child = self.start(*ONE_TRIAL, user=user.pw_uid, group=user.pw_gid, extra_groups=[])
        self.ends(child, 0, "Using the native runner")
        self.is_whole(1)

    def test_nothing_listens_beyond_loopback(self):
        (self.folder / "job.py").write_text(
            "import time, pyspark\npyspark.SparkContext().range(1).foreach(lambda _: time.sleep(3))\n"
        )
        (self.folder / "job.toml").write_text("workload.app = 'job.py'\nconf.spark.ui.enabled = true\n")
        child = self.start("run", "job.toml", "--rounds", "1", "--runner", "native")
        addresses = set()

        def note_listeners():
            own = [f"pid={pid}," for pid in self.processes()]
            listeners = output("ss", "-Hlntup").splitlines()
            addresses.update(line.split()[4] for line in listeners if any(pid in line for pid in own))
            return child.poll() is not None

        wait_until(note_listeners, 600)
        self.ends(child, 0)
        self.assertGreater(len(addresses), 6)
        self.assertEqual([it for it in addresses if not it.startswith(("127.", "[::ffff:127.", "[::1]"))], [])
