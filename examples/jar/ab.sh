#!/usr/bin/env bash
# Would the Parallel collector run this jar faster than G1? Run it in this folder; its arguments go to gcbench.
set -euo pipefail
[ -e spending.jar ] || ./build.sh
[ -e visits ] || ../visits.sh visits

gcbench ab --candidate jvm.collector=parallel "$@" -- \
  spark-submit --master yarn --deploy-mode cluster --class com.example.Spending \
  --executor-memory 1g --executor-cores 2 --conf spark.executor.extraJavaOptions=-Xms1g \
  spending.jar visits spending
