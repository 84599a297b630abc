#!/usr/bin/env bash
# Does the write guard shift the metrics? One side writes for real, and the other is guarded and redirected.
# Usage: bench/guard.sh GCBENCH OUT_FOLDER OPTION_OF_RUN...   For example --runner native, or --master URL --scratch URI.
set -euo pipefail
mkdir -p "$2"
gcbench=$1 out=$(realpath "$2") && shift 2

{
  cat <<TOML
workload = { app = "$(realpath "$(dirname "$0")/guard_job.py")", args = ["$out/table"] }
jvm.options = ["-Xms1g", "-Xmn128m"]
matrix.guard.off = { workload.allow_real_writes = true }
matrix.guard.on = { workload.outputs = ["$out/table"] }
TOML
  "$(dirname "$0")/no_shift.sh" guard off on
} >"$out/guard.toml"
"$gcbench" run "$out/guard.toml" --rounds 12 --out "$out/run" "$@"
