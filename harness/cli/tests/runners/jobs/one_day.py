"""Overwrites one day of a table, and says which days it then has."""

import sys
import time

import doubling
from pyspark.sql import SparkSession


def slowly(number):
    """A stage has to run for ten seconds to be judged."""
    time.sleep(5.5)
    return (doubling.double(number), "tue")


spark = SparkSession.builder.getOrCreate()
rows = spark.createDataFrame(spark.sparkContext.parallelize([1, 2], 2).map(slowly), "id long, day string")
rows.write.mode("overwrite").partitionBy("day").json(sys.argv[1])
print("gcbench-answer:", sorted({row.day for row in spark.read.json(sys.argv[1]).collect()}))
spark.stop()
