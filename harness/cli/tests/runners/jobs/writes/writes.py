"""Writes to targets that only its code names: writes.py KIND..., writes.py all, or writes.py seed.

The targets lie in the folder that target.txt, beside this file, names. `seed` makes them, and is run without gcbench.
Each kind reads its result back and checks it, so it passes only if the write was real or well redirected.
"""

import shutil
import sys
from pathlib import Path

from pyspark.sql import SparkSession

BASE = Path(__file__).with_name("target.txt").read_text(encoding="utf-8").strip()
FILES = f"{BASE}/files"
DATABASE = f"jdbc:derby:{BASE}/database"
SCHEMA = "id int, day string"
OLD = [(1, "mon"), (2, "tue")]
NEW = [(3, "tue"), (4, "wed")]
NEED_HIVE = {"seed", "save-as-table", "insert-into", "drop-table"}


def query(rows):
    """Plain SQL, so that no Python worker has to start."""
    values = ", ".join(f"({number}, '{day}')" for number, day in rows)
    return f"SELECT /*+ COALESCE(1) */ * FROM VALUES {values} AS rows(id, day)"


def frame(rows):
    return spark.sql(query(rows))


def expect(found, rows):
    found = sorted(tuple(row) for row in found.select("id", "day").collect())
    assert found == sorted(rows), found


def read(name):
    return spark.read.schema(SCHEMA).json(f"{FILES}/{name}")


def hadoop_path(name):
    return spark._jvm.org.apache.hadoop.fs.Path(f"{FILES}/{name}")


def run_stream(writer):
    writer.trigger(once=True).start().awaitTermination()


def stream():
    return spark.readStream.schema(SCHEMA).json(f"{BASE}/input").writeStream


def seed():
    frame(OLD).write.json(f"{BASE}/input")
    for name in ["overwrite", "append", "directory", "delete", "swallowed"]:
        shutil.copytree(f"{BASE}/input", f"{FILES}/{name}")
    frame(OLD).write.partitionBy("day").json(f"{FILES}/dynamic")
    Path(f"{FILES}/python.txt").write_text("old\n")
    spark.sql("CREATE DATABASE sales")
    frame(OLD).write.format("json").saveAsTable("sales.saved")
    frame(OLD).write.format("json").saveAsTable("sales.dropped")
    spark.sql("CREATE TABLE sales.inserted (id int) PARTITIONED BY (day string) STORED AS TEXTFILE")
    frame(OLD).write.insertInto("sales.inserted")
    frame(OLD).write.jdbc(f"{DATABASE};create=true", "totals")


def nothing():
    """Only reads."""
    expect(spark.read.schema(SCHEMA).json(f"{BASE}/input"), OLD)


def overwrite():
    frame(NEW).write.mode("overwrite").json(f"{FILES}/overwrite")
    expect(read("overwrite"), NEW)


def append():
    frame(NEW).write.mode("append").json(f"{FILES}/append")
    expect(read("append"), OLD + NEW)


def dynamic():
    writer = frame(NEW).write.mode("overwrite").option("partitionOverwriteMode", "dynamic")
    writer.partitionBy("day").json(f"{FILES}/dynamic")
    expect(read("dynamic"), OLD[:1] + NEW)


def directory():
    spark.sql(f"INSERT OVERWRITE DIRECTORY '{FILES}/directory' USING json {query(NEW)}")
    expect(read("directory"), NEW)


def save_as_table():
    frame(NEW).write.mode("overwrite").format("parquet").saveAsTable("sales.saved")
    expect(spark.table("sales.saved"), NEW)


def insert_into():
    frame(NEW).write.insertInto("sales.inserted", overwrite=True)
    expect(spark.table("sales.inserted"), OLD[:1] + NEW)


def drop_table():
    spark.sql("DROP TABLE sales.dropped")
    assert spark.sql("SHOW TABLES IN sales LIKE 'dropped'").collect() == []


def jdbc():
    frame(NEW).write.jdbc(DATABASE, "totals", mode="append")
    expect(spark.read.jdbc(DATABASE, "totals"), OLD + NEW)


def stream_sink():
    # The checkpoint lies in the job's own folder, under a name that is not taken for output.
    run_stream(stream().format("json").options(path=f"{FILES}/stream-sink", checkpointLocation="_checkpoint"))
    expect(read("stream-sink"), OLD)


def stream_checkpoint():
    run_stream(stream().format("memory").queryName("seen").option("checkpointLocation", f"{FILES}/stream-checkpoint"))
    expect(spark.table("seen"), OLD)


def rdd_save():
    frame(NEW).toJSON().saveAsTextFile(f"{FILES}/rdd-save")
    expect(read("rdd-save"), NEW)


def rdd_checkpoint():
    spark.sparkContext.setCheckpointDir(f"{FILES}/rdd-checkpoint")
    expect(frame(NEW).checkpoint(), NEW)


def delete():
    files = spark._jvm.org.apache.hadoop.fs.FileSystem.get(spark._jsc.hadoopConfiguration())
    assert files.delete(hadoop_path("delete"), True)
    assert not files.exists(hadoop_path("delete"))


def python():
    with open(f"{FILES}/python.txt", "a") as file:
        file.write("new\n")
    assert Path(f"{FILES}/python.txt").read_text() == "old\nnew\n"


def swallowed():
    try:
        frame(NEW).write.mode("overwrite").json(f"{FILES}/swallowed")
    except Exception:  # noqa: BLE001
        return
    expect(read("swallowed"), NEW)


def task():
    """The driver sees only a read. Each task runs the session's first statement, which here is a write."""
    table = spark.read.option("sessionInitStatement", "DELETE FROM totals").jdbc(DATABASE, "totals")
    expect(table, [])


# Those of `all`. No --output can redirect `task`.
KINDS = [overwrite, append, dynamic, directory, save_as_table, insert_into, drop_table, jdbc, stream_sink]
KINDS += [stream_checkpoint, rdd_save, rdd_checkpoint, delete, python, swallowed]
BY_NAME = {kind.__name__.replace("_", "-"): kind for kind in [seed, nothing, task, *KINDS]}

names = [name for name, kind in BY_NAME.items() if kind in KINDS] if sys.argv[1:] == ["all"] else sys.argv[1:]
builder = SparkSession.builder.config("spark.sql.shuffle.partitions", 1)
if NEED_HIVE.intersection(names):
    builder.enableHiveSupport().config("spark.sql.warehouse.dir", f"{BASE}/warehouse")
    builder.config("spark.hadoop.javax.jdo.option.ConnectionURL", f"jdbc:derby:{BASE}/metastore;create=true")
    builder.config("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict")
spark = builder.getOrCreate()
for name in names:
    BY_NAME[name]()
    print(name, "done")
spark.stop()
