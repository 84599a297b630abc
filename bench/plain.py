"""Launches a trial again as a hand-written loop would: hyperfine around spark-submit, with no help from gcbench."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import zipfile
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path

# What a hand-written loop has no reason to set.
ONLY_FOR_GCBENCH = (
    "spark.master=",
    "spark.ui.",
    "spark.driver.extraJavaOptions=",
    "spark.executor.extraJavaOptions=",
    "spark.eventLog.",
    "spark.scheduler.listenerbus.",
)
PAUSE = re.compile(r"^\[([^]]+)\].* Pause .* ([\d.]+)ms$")


@dataclass(frozen=True)
class Launch:
    seconds: float
    wall_ms: float
    pause_total_ms: float


@dataclass(frozen=True)
class Plain:
    """The same Spark, JDK and Python that gcbench has put into `cache`, in gcbench's image if there is one."""

    cache: Path
    image: str | None

    def launch(self, trial: Path) -> Launch:
        arguments = json.loads((trial / "launch.json").read_text())["arguments"]
        with tempfile.TemporaryDirectory(dir=self.cache) as name:
            folder = Path(name)
            (folder / "events").mkdir()
            shutil.copy(self.workload_jar(), folder / "cache.jar")
            shutil.copy(Path(__file__).with_name("trivial_job.py"), folder)
            command = shlex.join(self.spark_submit(folder) + by_hand(arguments, folder))
            timing = folder / "timing.json"
            hyperfine = ["hyperfine", "--shell=none", "--runs=1", "--style=none", f"--export-json={timing}", command]
            subprocess.run(hyperfine, cwd=folder, check=True)
            start_ms, end_ms = span(next((folder / "events").glob("app-*")))
            seconds = json.loads(timing.read_text())["results"][0]["mean"]
            return Launch(seconds, end_ms - start_ms, pause_total_ms(folder / "gc.log", start_ms, end_ms))

    def workload_jar(self) -> Path:
        jars = sorted(self.cache.glob("compiled/*/classes.jar"), key=os.path.getmtime, reverse=True)
        return next(jar for jar in jars if "gcbench/workloads/Cache.class" in zipfile.ZipFile(jar).namelist())

    def spark_submit(self, folder: Path) -> list[str]:
        loopback = "SPARK_LOCAL_IP=127.0.0.1"
        if self.image:
            container = ["--rm", "--network=none", "--hostname=localhost", f"--volume={folder}:{folder}"]
            container += [f"--workdir={folder}", f"--env={loopback}"]
            return ["docker", "run", *container, self.image, "/opt/spark/bin/spark-submit"]
        runtimes = self.cache / "runtimes"
        programs = [*map(str, runtimes.glob("jdk-17-*/bin")), *map(str, runtimes.glob("python-*/bin"))]
        path = os.pathsep.join([*programs, os.environ["PATH"]])
        spark = runtimes / "spark-4.1"
        return ["env", "-u", "JAVA_HOME", f"PATH={path}", f"SPARK_HOME={spark}", loopback, f"{spark}/bin/spark-submit"]


def by_hand(arguments: list[str], folder: Path) -> list[str]:
    """gcbench's arguments with only the cell's own settings, and the two logs that any GC experiment needs."""
    settings = [value for flag, value in pairwise(arguments) if flag == "--conf"]
    job = arguments[2 * len(settings) :]
    options = next(setting for setting in settings if setting.startswith("spark.executor.extraJavaOptions="))
    kept = [setting for setting in settings if not setting.startswith(ONLY_FOR_GCBENCH)] + [
        options.replace("file=gc.log", f"file={folder}/gc.log"),
        "spark.eventLog.enabled=true",
        f"spark.eventLog.dir={folder}/events",
        "spark.eventLog.compress=false",
        "spark.eventLog.rolling.enabled=false",
    ]
    return ["--master", "local-cluster[1,2,1024]", *(word for setting in kept for word in ("--conf", setting)), *job]


def span(event_log: Path) -> tuple[float, float]:
    events = [json.loads(line) for line in event_log.read_text().splitlines() if '"SparkListenerJob' in line[:30]]
    starts = [event for event in events if event["Event"] == "SparkListenerJobStart"]
    measured = [job for job in starts if job["Properties"].get("spark.jobGroup.id") == "gcbench-measured"] or starts
    ends = {event["Job ID"]: event["Completion Time"] for event in events if event["Event"] == "SparkListenerJobEnd"}
    return measured[0]["Submission Time"], ends[measured[-1]["Job ID"]]


def pause_total_ms(gc_log: Path, start_ms: float, end_ms: float) -> float:
    total_ms = 0.0
    for match in filter(None, map(PAUSE.match, gc_log.read_text().splitlines())):
        ended_ms = datetime.strptime(match[1], "%Y-%m-%dT%H:%M:%S.%f%z").timestamp() * 1000
        if start_ms < ended_ms < end_ms + float(match[2]):
            total_ms += float(match[2])
    return total_ms
