"""Counts people's visits to each page. Arguments: the folder of visits, and a folder for the counts."""

import os
import sys

from bots import Bots
from pyspark import SparkFiles
from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.appName("top-pages").getOrCreate()
is_bot = functions.udf(Bots(SparkFiles.get("bots.yaml")).knows, "boolean")

visits = spark.read.csv(sys.argv[1], schema="user STRING, page STRING, agent STRING, cents LONG")
counts = visits.where(~is_bot("agent")).groupBy("page").count()
counts.where(counts["count"] >= int(os.environ["LEAST_VISITS"])).write.mode("overwrite").parquet(sys.argv[2])
spark.stop()
