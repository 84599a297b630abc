"""Prints its Spark properties, and the flags of its driver's JVM and of the JVM that runs its tasks."""

import json
import os
from pathlib import Path

from pyspark import SparkContext


def flags_of_the_jvm(_):
    process = os.getpid()
    while True:
        words = Path(f"/proc/{process}/cmdline").read_text().split("\0")
        if words[0].endswith("java"):
            return words[: next(at for at, word in enumerate(words) if word.startswith("org.apache.spark."))]
        process = Path(f"/proc/{process}/stat").read_text().rsplit(")")[-1].split()[1]


spark = SparkContext()
found = {
    "properties": dict(spark.getConf().getAll()),
    "driver": flags_of_the_jvm(None),
    "tasks": spark.parallelize([0], 1).map(flags_of_the_jvm).first(),
    "spark": spark.version,
    "java": spark._jvm.System.getProperty("java.specification.version"),
    "user": spark.sparkUser(),
}
print("probe:", json.dumps(found))
print("gcbench-answer: probed")
spark.stop()
