#!/usr/bin/env bash
# Counts the exit codes of gates with a tolerance of 15%: on an identical build, and on one that is 40% slower.
# Usage: bench/gate.sh GCBENCH OUT_FOLDER [OPTION_OF_AB...]   Needs java on the PATH and a Spark 4 in SPARK_HOME. Resumes.
set -euo pipefail
gcbench=$(realpath "$1") source=$(realpath "$(dirname "$0")/Gate.scala")
mkdir -p "$2" && cd "$2" && shift 2
[ -e released.jar ] || java -cp "$SPARK_HOME/jars/*" scala.tools.nsc.Main -usejavacp -d released.jar "$source"
cp released.jar new.jar

# On two cores, two JVMs' optimising compilers and verifiers would take longer than the job.
quick="-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
for gate in $(seq 10); do
  for class in Gate SlowerGate; do
    code=0
    "$gcbench" ab --candidate workload.app=new.jar workload.class="$class" --tolerance 15% --check --runner native \
      --seed "$gate" --out "$class-$gate" --resume --junit "$class-$gate.xml" "$@" \
      -- --master spark://cluster:7077 --driver-java-options "$quick" --conf spark.executor.extraJavaOptions="$quick" \
      --class Gate released.jar >"$class-$gate.log" 2>&1 || code=$?
    echo "$class exit $code"
  done
done | tee /dev/stderr | sort | uniq -c
