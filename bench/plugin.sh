#!/usr/bin/env bash
# Does the cluster runner's plugin shift the metrics? The native runner measures a job with and without it.
# Usage: bench/plugin.sh GCBENCH OUT_FOLDER   Needs a run with --master before, which compiles the plugin.
set -euo pipefail
cache=${GCBENCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gcbench}
mkdir -p "$2"
cp "$(grep -l gcbench/agent/Courier.class "$cache"/compiled/*/classes.jar | head -n 1)" "$2/courier.jar"

{
  cat <<TOML
workload.name = "cache"
conf.spark.jars = "$(realpath "$2/courier.jar")"
jvm.options = ["-Xms1g"]
conf.spark.memory.fraction = 0.8
matrix.plugin = { without = {}, with = { spark.plugins = "gcbench.agent.Courier" } }
TOML
  "$(dirname "$0")/no_shift.sh" plugin without with
} >"$2/plugin.toml"
"$1" run "$2/plugin.toml" --runner native --rounds 12 --out "$2/run"
