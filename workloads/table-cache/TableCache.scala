// /// gcbench
// about = "Caches a DataFrame, then queries it several times"
// [params]
// rows = { default = 3_000_000, min = 1, about = "Rows to cache" }
// partitions = { default = 24, min = 1, lever = true, about = "Partitions of the cached DataFrame" }
// passes = { default = 3, min = 1, lever = true, about = "Queries after the one that fills the cache" }
// seed = { default = 1, about = "Seeds the data" }
// [params.level]
// default = "MEMORY_AND_DISK"
// choices = ["MEMORY_ONLY", "MEMORY_ONLY_SER", "MEMORY_AND_DISK", "MEMORY_AND_DISK_SER", "DISK_ONLY", "OFF_HEAP"]
// lever = true
// about = "The storage level"
// ///
package gcbench.workloads

import org.apache.spark.SparkContext
import org.apache.spark.sql.DataFrame
import org.apache.spark.storage.StorageLevel

object TableCache extends Workload {
  protected def run(spark: SparkContext, params: Params): String = {
    val (rows, seed) = (params.scaled("rows"), params.long("seed"))
    val visits = session
      .range(0, rows, 1, params.int("partitions"))
      .selectExpr(
        "id",
        s"concat('user-', pmod(xxhash64(id, ${seed}L), 1000000)) AS visitor",
        s"concat('/item/', pmod(xxhash64(id, ${seed}L, 1), 50000)) AS page",
        s"cast(pmod(xxhash64(id, ${seed}L, 2), 3600) AS int) AS seconds",
        s"pmod(xxhash64(id, ${seed}L, 3), 20000) / 100 AS spent"
      )
    query(visits.limit(WarmUpRows.toInt))

    visits.persist(StorageLevel.fromString(params.text("level")))
    Scan.agreed(measured(spark)(List.fill(1 + params.int("passes"))(query(visits)))).answer(rows)
  }

  private def query(visits: DataFrame): Scan = {
    val totals = visits.selectExpr("count(*)", "bit_xor(xxhash64(*))").head()
    Scan(totals.getLong(0), totals.getLong(1))
  }
}
