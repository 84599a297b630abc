#!/usr/bin/env bash
# Stands for your sbt or Maven build. It uses the Scala compiler inside Spark.
# Without SPARK_HOME and JAVA_HOME it takes those that an earlier `gcbench run` installed.
set -euo pipefail
runtimes=${GCBENCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gcbench}/runtimes
jdks=("$runtimes"/jdk-17-*)
"${JAVA_HOME:-${jdks[0]}}/bin/java" -cp "${SPARK_HOME:-$runtimes/spark-4.1}/jars/*" scala.tools.nsc.Main \
  -usejavacp -d spending.jar Spending.scala
