"""Writes a table, reads it back and sums it up: guard_job.py FOLDER"""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
visits = spark.range(0, 6_000_000, 1, 8).selectExpr("id % 500000 AS user", "id % 4 AS day", "hash(id) AS amount")
visits.write.mode("overwrite").partitionBy("day").parquet(sys.argv[1])
totals = spark.read.parquet(sys.argv[1]).groupBy("user").sum("amount")
print("gcbench-answer:", totals.selectExpr("sum(hash(*))").collect()[0][0])
spark.stop()
