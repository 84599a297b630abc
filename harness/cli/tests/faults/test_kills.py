"""Runs that are killed or interrupted."""

import os
import random
import shutil
import signal
import subprocess
import time

from support import ONE_TRIAL, RUNNERS, TINY, Case, output, wait_until


class Kills(Case):
    def seconds_to_end(self, arguments, kill_after_s):
        """None if the run was killed."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        started, child = time.monotonic(), self.start(*arguments)
        try:
            self.ends(child, 0, seconds=kill_after_s)
            return time.monotonic() - started
        except subprocess.TimeoutExpired:
            child.kill()
            child.communicate()

    def test_a_kill_in_the_second_trial_resumes_to_a_whole_run(self):
        arguments = [*TINY, "--runner", "native"]
        child = self.start(*arguments)
        self.wait_for("out/trials/0002/launch.json")
        time.sleep(1)
        child.kill()
        child.communicate()
        wait_until(lambda: not self.processes(), 60)
        self.resumes(arguments, 3)

    def test_a_kill_at_any_moment_resumes_to_a_whole_run(self):
        moments = random.Random(int(os.environ.get("SEED", "1")))
        for runner in RUNNERS:
            arguments = [*TINY, "--runner", runner]
            whole_s = self.seconds_to_end(arguments, 900)
            for tenth in range(10):
                share = (tenth + moments.random()) / 10
                # A run can be quicker than the one that was timed, and a kill after its end would prove nothing.
                while quicker_s := self.seconds_to_end(arguments, after_s := whole_s * share):
                    whole_s = quicker_s
                killed = time.monotonic()
                wait_until(lambda: not self.processes() and not self.containers("--all=false"), 60)
                print(f"{runner}: killed after {after_s:.1f} s; all had ended {time.monotonic() - killed:.1f} s later")
                self.resumes(arguments, 3)

    def test_a_second_signal_does_not_wait_for_an_engine_that_hangs(self):
        relay, self.env["DOCKER_HOST"] = self.relay_to_engine()
        child = self.start(*ONE_TRIAL, "--runner", "docker")
        self.wait_for("out/trials/0001/launch.json")
        relay.flowing.clear()
        child.terminate()
        time.sleep(2)
        self.assertIsNone(child.poll())
        child.terminate()
        self.ends(child, 130, seconds=5)
        relay.flowing.set()
        self.resumes([*ONE_TRIAL, "--runner", "docker"], 1)

    def test_clean_removes_what_cannot_end_by_itself_but_only_once_its_run_is_dead(self):
        for runner in RUNNERS:
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            child = self.start(*ONE_TRIAL, "--runner", runner)
            self.wait_for("out/trials/0001/launch.json")
            # A session of its own, or the kernel would wake and end it once it is an orphan.
            if runner == "native":
                worker = next(pid for pid in self.processes() if b"GCBENCH_OWNER" in environment(pid))
                inherited = dict(line.decode().split("=", 1) for line in environment(worker).split(b"\0")[:-1])
                output("setsid", "--fork", "sh", "-c", "exec sleep 600 >/dev/null", env=inherited)
            else:
                output("docker", "pause", *self.containers())
            self.ends(self.start("clean"), 0, "No run has left anything")
            child.send_signal(signal.SIGKILL)
            child.communicate()
            thing = "the process" if runner == "native" else "the container"
            self.ends(self.start("clean", "--dry-run"), 0, f"Would remove {thing}")
            self.ends(self.start("clean"), 0, f"Removed {thing}", "Removed the folder")
            wait_until(lambda: not self.processes() + self.containers(), 10)


def environment(pid):
    with open(f"/proc/{pid}/environ", "rb") as file:
        return file.read()
