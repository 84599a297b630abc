"""A job that does what its first argument names."""

import os
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

MIB = 1 << 20
spark = SparkSession.builder.appName("moods").getOrCreate()
mood, context = sys.argv[1], spark.sparkContext


def hold(_):
    held = b"x" * (900 * MIB)
    time.sleep(1)
    return len(held)


def variables():
    marked = Path(os.getenv("SPARK_CONF_DIR", "/"), "marker")
    return os.getenv("ROLE"), marked.read_text() if marked.exists() else None


if mood == "count":
    print(context.parallelize(range(10), 2).map(abs).sum())
elif mood == "overrun":
    print(context.parallelize([0], 1).map(hold).collect())
elif mood == "overrun-driver":
    print(spark.range(1).count(), len(b"x" * (3000 * MIB)))
elif mood == "heap":
    print(spark.range(1, numPartitions=1).selectExpr(f"length(repeat(string(id), {600 * MIB}))").collect())
elif mood == "sleep":
    context.parallelize([600], 1).foreach(time.sleep)
elif mood == "nap":
    context.parallelize([5], 1).foreach(time.sleep)
    print(spark.range(3).count())
elif mood == "burst":
    context.parallelize([3] * 10, 10).foreach(time.sleep)
    print(spark.range(3).count())
elif mood == "write":
    spark.range(5).write.mode("overwrite").parquet(sys.argv[2])
elif mood == "remove":
    context.parallelize([f"{sys.argv[2]}/precious"], 1).foreach(os.remove)
elif mood == "save":
    Path("count.csv").write_text(f"rows\n{spark.range(int(spark.conf.get('spark.test.rows'))).count()}\n")
elif mood == "variables":
    in_a_task = context.parallelize([0], 1).map(lambda _: variables()).first()
    print("gcbench-answer:", *variables(), *in_a_task)
spark.stop()
