#!/usr/bin/env python3
"""Holds what `gcbench tune` recommends against brute force, on the native runner.

`matrix` runs every cell of a matrix as often as every other. `heap` launches the recommended heap with a plain
spark-submit, and sweeps a fixed list of heaps. Both go on from the runs that the output folder already has.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plain import Plain

Summary = dict[str, Any]

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("GCBENCH_CACHE") or Path.home() / ".cache/gcbench")
EXHAUSTIVE_ROUNDS = 6
SWEEP_ROUNDS = 5
SWEPT_MIB = (512, 576, 640, 704, 768, 896, 1024, 1280, 1536, 2048)
PLAIN_LAUNCHES = 10
MIB = 1 << 20


@dataclass(frozen=True)
class Bench:
    gcbench: Path
    out: Path

    def summary(self, name: str, *arguments: str | Path) -> Summary:
        options = ["--runner=native", f"--out={self.out / name}", "--resume"]
        subprocess.run([self.gcbench, *arguments, *options], check=True)
        summary: Summary = json.loads((self.out / name / "summary.json").read_text())
        return summary


def wall_ms(summary: Summary) -> dict[str, float]:
    """Each cell's geometric mean, which is infinite if it ever failed."""
    times = defaultdict(list)
    for trial in summary["trials"]:
        is_clean = trial["outcome"] == "ok" and not trial["metrics"]["lost_executors"]
        times[trial["cell_name"]].append(trial["metrics"]["wall_ms"] if is_clean else float("inf"))
    return {cell: statistics.geometric_mean(own) for cell, own in times.items()}


def trial_count(tuned: Summary) -> int:
    return len(tuned["trials"]) + len(tuned["tuning"]["trials"])


def matrix(bench: Bench) -> list[str]:
    scenario = HERE / "tune-matrix.toml"
    tuned = bench.summary("minimize", "tune", scenario, "--minimize=wall_ms")
    exhaustive = bench.summary("exhaustive", "run", scenario, f"--rounds={EXHAUSTIVE_ROUNDS}")
    times = wall_ms(exhaustive)
    chosen = next(cell for cell in tuned["cells"] if cell["name"] == tuned["tuning"]["recommended"])
    twin = next(cell["name"] for cell in exhaustive["cells"] if cell["settings"] == chosen["settings"])
    return [
        *(f"{time / min(times.values()):.3f} {cell}" for cell, time in sorted(times.items(), key=lambda it: it[1])),
        f"tune chose {twin}: {times[twin] / min(times.values()):.3f} of the best",
        f"{trial_count(tuned)} trials against {len(exhaustive['trials'])}",
    ]


def passes_plainly(run: Path, heap_mib: int) -> bool:
    arguments = json.loads((run / "trials/0001/launch.json").read_text())["arguments"]
    plain = Plain(CACHE, None)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(plain.workload_jar(), Path(folder, "cache.jar"))
        cluster = ["--master", f"local-cluster[1,2,{heap_mib}]", "--properties-file", str(run / "recommended.conf")]
        # recommended.conf holds only the changes.
        current = json.loads((run / "summary.json").read_text())["cells"][0]["settings"]
        cluster += [f"--conf={name}={value}" for name, value in current.items() if name.startswith("spark.")]
        command = [*plain.spark_submit(Path(folder)), *cluster, *arguments[arguments.index("--class") :]]
        ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    # Spark gets over a lost executor by running its tasks again.
    return ended.returncode == 0 and not any(sign in ended.stderr for sign in ("OutOfMemoryError", "Lost executor"))


def heap(bench: Bench, tolerance: float) -> list[str]:
    scenario = HERE / "tune-heap.toml"
    tuned = bench.summary("smallest-heap", "tune", scenario, "--smallest-heap", f"--tolerance={tolerance}%")
    heaps_mib = {cell["name"]: cell["heap_bytes"] // MIB for cell in tuned["tuning"]["searched"]}
    current_mib, chosen_mib = max(heaps_mib.values()), heaps_mib[tuned["tuning"]["recommended"]]
    passed = sum(passes_plainly(bench.out / "smallest-heap", chosen_mib) for _ in range(PLAIN_LAUNCHES))

    cells = (f'{mib} = {{ cluster.heap = "{mib}m", jvm.options = ["-Xms{mib}m"] }}\n' for mib in SWEPT_MIB)
    (bench.out / "sweep.toml").write_text(f"{scenario.read_text()}\n[matrix.heap_mib]\n{''.join(cells)}")
    options = [f"--rounds={SWEEP_ROUNDS}", "--set=workload.timeout=45s"]
    times = wall_ms(bench.summary("sweep", "run", bench.out / "sweep.toml", *options))
    ratios = {mib: times[str(mib)] / times[str(current_mib)] for mib in SWEPT_MIB}
    least_mib = min(mib for mib, ratio in ratios.items() if ratio <= 1 + tolerance / 100)
    return [
        *(f"{mib}m: {ratio:.2f} of the current time" for mib, ratio in ratios.items()),
        f"tune chose {chosen_mib}m in {trial_count(tuned)} trials: {chosen_mib / least_mib:.2f} of the sweep's least",
        f"{passed} of {PLAIN_LAUNCHES} plain launches passed",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gcbench", type=Path)
    parser.add_argument("part", choices=["matrix", "heap"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--tolerance", type=float, default=10, help="for the heap, in percent (default 10)")
    arguments = parser.parse_args()
    bench = Bench(arguments.gcbench.resolve(), arguments.out.resolve())
    print(*(matrix(bench) if arguments.part == "matrix" else heap(bench, arguments.tolerance)), sep="\n")


if __name__ == "__main__":
    main()
