# /// gcbench
# about = "Cleans a text column with a built-in function, a Python UDF or a pandas UDF"
# [params]
# rows = { default = 3_000_000, min = 1, about = "Rows to clean" }
# partitions = { default = 4, min = 1, lever = true, about = "Partitions of the input" }
# kind = { default = "built-in", choices = ["built-in", "python", "pandas"], lever = true, about = "What cleans it" }
# seed = { default = 1, about = "Seeds the data" }
# ///
from collections.abc import Callable

from pyspark.sql import Column, SparkSession, functions
from workload import WARM_UP_ROWS, Params, answer, main, measured


def cleaner(kind: str) -> Callable[[Column], Column]:
    if kind == "built-in":
        return lambda email: functions.lower(functions.trim(email))
    if kind == "python":
        by_row = functions.udf(lambda email: email.strip().lower(), "string", useArrow=False)
        return lambda email: by_row(email)
    by_batch = functions.pandas_udf(lambda emails: emails.str.strip().str.lower(), "string")
    return lambda email: by_batch(email)


def run(spark: SparkSession, params: Params) -> str:
    clean, rows = cleaner(params.text("kind")), params.scaled("rows")

    def scan(rows: int, partitions: int) -> tuple[int, int]:
        typed = f"concat(' User.', pmod(xxhash64(id, {params.integer('seed')}L), 1000000), '@Example.COM ') AS email"
        users = spark.range(0, rows, 1, partitions).selectExpr("id", typed)
        cleaned = users.withColumn("email", clean(users["email"]))
        count, checksum = cleaned.selectExpr("count(*)", "bit_xor(xxhash64(id, email))").head()
        return count, checksum

    scan(WARM_UP_ROWS, spark.sparkContext.defaultParallelism)
    with measured(spark):
        result = scan(rows, params.integer("partitions"))
    return answer([result], rows)


if __name__ == "__main__":
    main(run)
