# /// gcbench
# about = "Caches visits from PySpark, as an RDD of dicts or as a DataFrame, then scans them several times"
# [params]
# rows = { default = 1_500_000, min = 1, about = "Rows to cache" }
# partitions = { default = 8, min = 1, lever = true, about = "Partitions of the cached data" }
# passes = { default = 1, min = 1, lever = true, about = "Scans after the one that fills the cache" }
# api = { default = "rdd", choices = ["rdd", "dataframe"], lever = true, about = "The API that the job is written in" }
# serialized = { default = true, lever = true, about = "Whether the storage level is a serialized one" }
# seed = { default = 1, about = "Seeds the data" }
# ///
from typing import Any

from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame, SparkSession
from workload import WARM_UP_ROWS, Params, answer, main, measured

# Scatters ids by arithmetic that Python and SQL do alike.
STRIDE = 7919


def visits_as_rdd(spark: SparkSession, rows: int, partitions: int, offset: int) -> RDD:
    def visit(number: int) -> dict[str, Any]:
        bits = number * STRIDE + offset
        return {"id": number, "visitor": f"user-{bits % 1000003}", "page": f"/item/{bits % 50021}", "ms": bits % 3607}

    return spark.sparkContext.range(rows, numSlices=partitions).map(visit)


def visits_as_dataframe(spark: SparkSession, rows: int, partitions: int, offset: int) -> DataFrame:
    bits = f"(id * {STRIDE} + {offset})"
    return spark.range(0, rows, 1, partitions).selectExpr(
        "id",
        f"concat('user-', {bits} % 1000003) AS visitor",
        f"concat('/item/', {bits} % 50021) AS page",
        f"{bits} % 3607 AS ms",
    )


def scan_rdd(visits: RDD) -> tuple[int, int]:
    digests = visits.map(lambda visit: visit["id"] + len(visit["visitor"]) * len(visit["page"]) * visit["ms"])
    rows, checksum = digests.aggregate(
        (0, 0), lambda scan, digest: (scan[0] + 1, scan[1] + digest), lambda a, b: (a[0] + b[0], a[1] + b[1])
    )
    return rows, checksum


def scan_dataframe(visits: DataFrame) -> tuple[int, int]:
    rows, checksum = visits.selectExpr("count(*)", "sum(id + length(visitor) * length(page) * ms)").head()
    return rows, checksum


def run(spark: SparkSession, params: Params) -> str:
    load, scan = (visits_as_rdd, scan_rdd) if params.text("api") == "rdd" else (visits_as_dataframe, scan_dataframe)
    rows, offset = params.scaled("rows"), params.integer("seed") % 1000003
    # PySpark has no name for a deserialized level in memory alone.
    level = StorageLevel(useDisk=False, useMemory=True, useOffHeap=False, deserialized=not params.flag("serialized"))
    scan(load(spark, WARM_UP_ROWS, spark.sparkContext.defaultParallelism, offset))

    visits = load(spark, rows, params.integer("partitions"), offset).persist(level)
    with measured(spark):
        scans = [scan(visits) for _ in range(1 + params.integer("passes"))]
    return answer(scans, rows)


if __name__ == "__main__":
    main(run)
