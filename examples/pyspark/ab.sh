#!/usr/bin/env bash
# Would Arrow make this job's Python UDF faster? Run it in this folder; its arguments go to gcbench.
set -euo pipefail
[ -e visits ] || ../visits.sh visits

gcbench ab --python-package pyyaml \
  --baseline spark.sql.execution.pythonUDF.arrow.enabled=false \
  --candidate spark.sql.execution.pythonUDF.arrow.enabled=true "$@" -- \
  LEAST_VISITS=2 spark-submit --properties-file job.conf --py-files bots.py --files bots.yaml \
  top_pages.py visits top-pages
