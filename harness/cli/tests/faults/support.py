"""Runs the gcbench that $GCBENCH names in a folder of its own, and finds what it leaves behind."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

CACHE = Path(os.environ.get("GCBENCH_CACHE") or Path.home() / ".cache/gcbench")
RUNNERS = ["native", "docker"]
# Jobs this short end sooner without the optimising compiler.
QUICK_JVMS = [f"--set={name}=-XX:TieredStopAtLevel=1" for name in ["jvm.options", "spark.driver.extraJavaOptions"]]
TINY = ["run", "caching", "--set", "params.scale=0.001", *QUICK_JVMS, "--rounds", "1", "--out", "out"]
ONE_TRIAL = [*TINY, "--set", "cache=objects"]


def output(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"after {seconds} s")
        time.sleep(0.1)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Relay:
    """Passes a listener's connections on to wherever `connect` leads, until it is frozen or cut."""

    def __init__(self, listener, connect):
        self.listener, self.connect, self.sockets = listener, connect, []
        self.flowing = threading.Event()
        self.flowing.set()
        self.passed_bytes = 0
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = self.connect(near)
                self.sockets += [near, far]
                for ends in [(near, far), (far, near)]:
                    threading.Thread(target=self.pump, args=ends, daemon=True).start()

    def pump(self, source, sink):
        with contextlib.suppress(OSError):
            while (data := source.recv(1 << 16)) and self.flowing.wait():
                sink.sendall(data)
                self.passed_bytes += len(data)
        self.flowing.wait()
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        for end in [self.listener, *self.sockets]:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()
        self.flowing.set()


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="gcbench fäult ")))
        self.env = {**os.environ, "GCBENCH_TEST_MARK": str(self.folder)}
        self.command = [os.path.abspath(os.environ["GCBENCH"])]
        self.pids = []

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        child = subprocess.Popen([*self.command, *arguments], cwd=self.folder, env=self.env, **pipes, **options)
        self.addCleanup(child.kill)
        self.pids.append(child.pid)
        return child

    def ends(self, child, code, *words, seconds=900):
        said = child.communicate(timeout=seconds)[0]
        self.assertEqual(child.returncode, code, said)
        for word in words:
            self.assertIn(word, said)
        return said

    def wait_for(self, name):
        wait_until((self.folder / name).exists, 600)

    def finished(self):
        """Every file of every finished trial."""
        trials = [record.parent for record in self.folder.glob("out/trials/*/trial.json")]
        return {file: file.read_bytes() for trial in trials for file in trial.rglob("*") if file.is_file()}

    def resumes(self, arguments, trials):
        kept = self.finished()
        self.ends(self.start(*arguments, "--resume"), 0)
        self.assertTrue(kept.items() <= self.finished().items(), "a finished trial has changed")
        self.is_whole(trials)

    def is_whole(self, trials, out="out"):
        summary = json.loads((self.folder / out / "summary.json").read_text())
        slots = {(trial["cell_name"], trial["round"]) for trial in summary["trials"] if trial["outcome"] == "ok"}
        folders = list((self.folder / out / "trials").iterdir())
        counts = (len(slots), len(summary["trials"]), len(folders))
        self.assertEqual((summary["complete"], counts), (True, (trials,) * 3))
        self.assertEqual(self.processes() + self.containers(), [])
        self.assertEqual(list((Path(self.env.get("GCBENCH_CACHE", CACHE)) / "work").iterdir()), [])

    def processes(self):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"GCBENCH_TEST_MARK={self.folder}".encode() in (process / "environ").read_bytes():
                    found.append(int(process.name))
        return found

    def containers(self, which="--all"):
        listings = (output("docker", "ps", which, "-q", "-f", f"label=gcbench.owner={pid}") for pid in self.pids)
        return [container for listing in listings for container in listing.split()]

    def use_copy_of_cache(self, place, *parts):
        for part in parts:
            for source in CACHE.glob(part):
                target = place / source.relative_to(CACHE)
                target.parent.mkdir(parents=True, exist_ok=True)
                output("cp", "-a", source, target)
        self.env["GCBENCH_CACHE"] = str(place)

    def relay_to_engine(self):
        def connect(_):
            engine = socket.socket(socket.AF_UNIX)
            engine.connect("/var/run/docker.sock")
            return engine

        path = self.folder / "engine.sock"
        path.unlink(missing_ok=True)
        relay = Relay(socket.create_server(str(path), family=socket.AF_UNIX), connect)
        self.addCleanup(relay.cut)
        return relay, f"unix://{path}"
