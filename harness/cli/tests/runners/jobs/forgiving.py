"""Looks keys up in its helper's table, and carries on if that fails."""

import helper
from pyspark import SparkContext

spark = SparkContext()
table = spark.broadcast(helper.table())
try:
    print("rows:", spark.parallelize(range(2), 2).map(lambda key: helper.look_up(table.value, key)).count())
except Exception:  # noqa: BLE001
    print("rows: none today")
spark.stop()
