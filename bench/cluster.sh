#!/usr/bin/env bash
# Runs the caching scenario on a standalone cluster of two workers, each in a container with a disk of its own.
# Usage: bench/cluster.sh GCBENCH IMAGE OUT_FOLDER [OPTION_OF_RUN...]   IMAGE is one that `docker images gcbench` lists.
set -euo pipefail
gcbench=$1 image=$2 out=$3 master=spark://127.0.0.1:17077 containers=()
shift 3
trap 'docker rm --force "${containers[@]}" >/dev/null' EXIT

start() {
  containers+=("$(docker run --detach --network host --env SPARK_LOCAL_IP="$2" \
    --env SPARK_MASTER_OPTS=-Dspark.master.rest.enabled=false "$image" \
    bash /opt/spark/bin/spark-class "org.apache.spark.deploy.$1" --host "$2" --webui-port 0 "${@:3}")")
}

start master.Master 127.0.0.1 --port "${master##*:}"
for host in 127.0.0.2 127.0.0.3; do
  start worker.Worker "$host" --cores 2 --memory 2g --work-dir /tmp/work "$master"
done
timeout 120 bash -c 'until [ "$(docker logs "$0" 2>&1 | grep -c "Registering worker")" = 2 ]; do sleep 1; done' "${containers[0]}"

SPARK_LOCAL_IP=127.0.0.1 "$gcbench" run caching --master "$master" --out "$out" "$@"
