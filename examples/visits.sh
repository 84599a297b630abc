#!/usr/bin/env bash
# Writes a made-up log of visits as CSV files, the same every time. Usage: visits.sh FOLDER [ROWS]
set -euo pipefail
mkdir -p "$1" && cd "$1"
awk -v rows="${2:-1000000}" 'BEGIN {
  split("Firefox Safari Chrome Googlebot curl", agents, " ")
  for (row = 0; row < rows; row++) {
    state = (state * 48271 + 1) % 2147483647
    file = "day-" row % 4 ".csv"
    print "user-" state % 200003 ",/page/" state % 997 "," agents[state % 5 + 1] "," state % 4999 > file
  }
}'
