"""Runs that are stopped or refused. Each must name its cause, and leave nothing behind."""

import os
import signal

from support import MODES, Case, conf, wait_until

SHORT_WAIT = ["--cluster-wait", "15s"]
BAD_INPUT, ENVIRONMENT, UNDECIDED, INTERRUPTED = 2, 4, 3, 130


class Stops(Case):
    def sleeping(self, mode):
        child = self.once(*self.line(mode, "moods.py", "sleep"))
        running = ["get", "pods", "--selector=spark-role=executor", "--field-selector=status.phase=Running"]
        wait_until(lambda: self.kubectl(*running, "--output=name"), 300)
        return child

    def test_ctrl_c(self):
        for mode in MODES:
            with self.subTest(mode):
                child = self.sleeping(mode)
                child.send_signal(signal.SIGINT)
                self.ends(child, INTERRUPTED)
                self.nothing_is_left()

    def test_the_next_start_removes_the_pods_of_a_run_that_was_killed(self):
        child = self.sleeping("cluster")
        child.kill()
        child.communicate()
        self.ends(self.gcbench("clean"), 0, "-driver", "-exec-1")

    def test_a_driver_on_this_machine_takes_its_pods_with_it(self):
        child = self.sleeping("client")
        child.kill()
        child.communicate()
        wait_until(lambda: "exec" not in self.kubectl("get", "pods", "--output=name"), 60)
        self.ends(self.gcbench("clean"), 0)

    def test_a_timeout(self):
        child = self.once("--set=workload.timeout=20s", *self.line("cluster", "moods.py", "sleep"))
        self.ends(child, UNDECIDED, "stopped at workload.timeout")
        self.assertIn("Running Spark version", (self.out / "trials/0001/stderr").read_text())

    def test_a_write_to_a_real_place(self):
        real = self.folder / "real"
        real.mkdir()
        real.chmod(0o777)
        (real / "precious").write_text("data")
        # The last is a plain write in a task, which only the volume's mount can stop.
        for mode, mood in [("client", "write"), ("cluster", "write"), ("cluster", "remove")]:
            with self.subTest(mode=mode, mood=mood):
                child = self.once(*self.line(mode, *conf(self.shared_folder()), "moods.py", mood, real))
                self.ends(child, BAD_INPUT, f"the job tried to write to {real}")
                self.assertEqual(list(real.iterdir()), [real / "precious"])

    def test_the_claim_with_the_scratch_place_is_read_only_elsewhere(self):
        real, scratch = self.folder / "real", self.folder / "scratch"
        for folder in [real, scratch]:
            folder.mkdir()
            folder.chmod(0o777)
        (real / "precious").write_text("data")
        places = ["--output", self.folder / "output", "--scratch", f"file://{scratch}"]
        line = self.line("cluster", *conf(self.claimed_folder()), "moods.py", "remove", real)
        said = self.ends(self.once(*places, *line), BAD_INPUT, f"the job tried to write to {real}")
        self.assertEqual(list(real.iterdir()), [real / "precious"])
        self.assertNotIn("claimName", said)


class Refusals(Case):
    def refused(self, mode, *words, options=(), **properties):
        child = self.once(*SHORT_WAIT, *options, *self.line(mode, "moods.py", "count", **properties))
        self.ends(child, ENVIRONMENT, *words)
        self.nothing_is_left()

    def test_a_wrong_context(self):
        self.refused("cluster", 'context "staging" does not exist', kubernetes__context="staging")

    def test_a_missing_permission_of_the_user(self):
        self.kubectl("delete", "rolebinding", "edit")
        self.refused("cluster", "permissions that you lack", "create pods/exec")

    def test_a_missing_permission_of_the_service_account(self):
        account = {"kubernetes__authenticate__driver__serviceAccountName": "default"}
        self.refused("cluster", "is forbidden", f"system:serviceaccount:{self.namespace}:default", **account)

    def test_an_image_that_cannot_be_pulled(self):
        image = {"kubernetes__container__image": "localhost/absent:1"}
        for mode in MODES:
            with self.subTest(mode):
                self.refused(mode, "cannot pull its image localhost/absent:1", **image)

    def test_a_pod_that_stays_pending(self):
        self.refused("cluster", "is still pending", "Insufficient memory", executor__memory="4000g")

    def test_a_volume_that_cannot_be_mounted(self):
        self.refused("cluster", 'secret "absent" not found', kubernetes__driver__secrets__absent="/mnt/absent")

    def test_a_quota(self):
        self.kubectl("create", "quota", "small", "--hard=pods=1")
        wait_until(lambda: "1/1" in self.kubectl("get", "quota"), 60)
        for mode in MODES:
            with self.subTest(mode):
                self.refused(mode, "would exceed the namespace's quota", "exceeded quota: small")

    def test_an_image_with_another_spark(self):
        for mode in MODES:
            with self.subTest(mode):
                self.refused(mode, "has Spark 4.1", "submitted with Spark 3.5", options=["--set=runtime.spark=3.5"])

    def test_an_image_with_another_python(self):
        python = f"--set=workload.python={os.environ['OTHER_PYTHON']}"
        self.refused("client", "do not have the driver's Python", "3.11", options=[python])

    def test_a_scratch_folder_that_the_pods_do_not_have(self):
        places = ["--output", "/data/out", "--scratch", f"file://{self.folder}/scratch"]
        self.refused("cluster", "not the same folder in the driver's pod", options=places)
