"""Appends to its input, tells its secrets, and writes a sum."""

import os
import sys
from pathlib import Path

from pyspark import SparkContext

spark = SparkContext()
source, target = Path(sys.argv[1]), Path(sys.argv[2])
with source.open("a") as numbers:
    numbers.write("100\n")


def scaled(line):
    print("on the executor:", os.environ["DB_LOGIN"], file=sys.stderr)
    return int(line) * int(os.environ["FACTOR"])


print("on the driver:", os.environ["DB_LOGIN"], spark.getConf().get("spark.db.password"))
target.write_text(str(spark.textFile(str(source)).map(scaled).sum()))
spark.stop()
