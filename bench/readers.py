#!/usr/bin/env python3
"""Measures `gcbench analyze` side by side with Spark's History Server on an event log, and with grep on GC logs.

Needs `java` on the PATH, and GNU time. docs/benchmarks.md has the figures.
"""

import argparse
import json
import os
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

RUNS = 5
SERVER_STARTS_WITHIN_S = 300


def seconds(command: list[str], check: bool = True) -> float:
    """The median, with the file in the page cache. The output is read, or grep would stop at the first match."""
    times = []
    for _ in range(1 + RUNS):
        started = time.perf_counter()
        subprocess.run(command, capture_output=True, check=check)
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def peak_mib(command: list[str]) -> float:
    timed = subprocess.run(["/usr/bin/time", "--format=%M", *command], capture_output=True, check=True, text=True)
    return int(timed.stderr.split()[-1]) / 1024


def ask(port: int, path: str) -> Any:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}/api/v1/{path}", timeout=1800) as response:
        return json.load(response)


def first_application(port: int) -> str:
    deadline = time.monotonic() + SERVER_STARTS_WITHIN_S
    while time.monotonic() < deadline:
        try:
            return str(ask(port, "applications")[0]["id"])
        except (OSError, IndexError):
            time.sleep(0.5)
    raise SystemExit("the History Server lists no application")


def replay_seconds(spark_home: Path, event_log: Path) -> float:
    """Only the replay that the first request for the stages sets off, without the server's start and its scan."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(dir=event_log.parent) as folder:
        os.link(event_log, Path(folder) / event_log.name)
        environment = {
            **os.environ,
            "SPARK_HOME": str(spark_home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_DAEMON_MEMORY": "2g",
            "SPARK_HISTORY_OPTS": f"-Dspark.history.fs.logDirectory={Path(folder).as_uri()} "
            f"-Dspark.history.ui.port={port}",
        }
        command = [str(spark_home / "bin" / "spark-class"), "org.apache.spark.deploy.history.HistoryServer"]
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
            try:
                application = first_application(port)
                started = time.perf_counter()
                ask(port, f"applications/{application}/stages")
                return time.perf_counter() - started
            finally:
                server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcbench", type=Path)
    parser.add_argument("spark_home", type=Path)
    parser.add_argument("event_log", type=Path, help="one plain file")
    parser.add_argument("gc_logs", type=Path, nargs="*", help="large plain files")
    arguments = parser.parse_args()

    def analyze(log: Path) -> list[str]:
        return [str(arguments.gcbench), "analyze", "--format=json", str(log)]

    log = arguments.event_log.resolve()
    ours, theirs = seconds(analyze(log)), replay_seconds(arguments.spark_home.resolve(), log)
    print(f"{log.stat().st_size / 1e6:.0f} MB event log: {ours:.3f} s in {peak_mib(analyze(log)):.0f} MiB", end="")
    print(f" against {theirs:.1f} s, {theirs / ours:.1f} times as fast")
    for log in arguments.gc_logs:
        ours, theirs = seconds(analyze(log)), seconds(["grep", "-c", "Pause", str(log)], check=False)
        print(f"{log.stat().st_size / 1e6:.0f} MB {log.name}: {ours:.3f} s against {theirs:.3f} s, {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
