#!/usr/bin/env bash
# Prints the claims that a feature shifts no metric by more than 10%, for the end of a scenario.
# Usage: bench/no_shift.sh AXIS BASELINE_LEVEL CANDIDATE_LEVEL
set -euo pipefail
axis=$1 baseline=$2 candidate=$3

for metric in wall_ms cpu_ms pause_total_ms live_heap_bytes peak_memory_bytes; do
  cat <<TOML
[[claim]]
id = "${metric//_/-}"
metric = "$metric"
baseline.$axis = "$baseline"
candidate.$axis = "$candidate"
expect = "same"
by = "10%"
TOML
done
