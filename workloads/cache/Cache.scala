// /// gcbench
// about = "Caches an RDD of small objects, then scans it several times"
// [params]
// rows = { default = 3_000_000, min = 1, about = "Rows to cache" }
// partitions = { default = 24, min = 1, lever = true, about = "Partitions of the cached RDD" }
// passes = { default = 3, min = 1, lever = true, about = "Scans after the one that fills the cache" }
// hold = { default = 0, min = 0, about = "100-byte entries of a lookup table that each task builds for itself" }
// seed = { default = 1, about = "Seeds the data" }
// [params.level]
// default = "MEMORY_ONLY"
// choices = ["NONE", "MEMORY_ONLY", "MEMORY_ONLY_SER", "MEMORY_AND_DISK", "MEMORY_AND_DISK_SER", "DISK_ONLY", "OFF_HEAP"]
// lever = true
// about = "The storage level"
// ///
package gcbench.workloads

import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.storage.StorageLevel

object Cache extends Workload {
  protected def run(spark: SparkContext, params: Params): String = {
    val level = StorageLevel.fromString(params.text("level"))
    val (rows, hold, seed) = (params.scaled("rows"), params.scaled("hold"), params.long("seed"))

    val warmUp = Visits(spark, WarmUpRows, spark.defaultParallelism, seed).persist(level)
    scan(warmUp, hold min WarmUpRows)
    warmUp.unpersist(blocking = true)

    val cached = Visits(spark, rows, params.int("partitions"), seed).setName("visits").persist(level)
    Scan.agreed(measured(spark)(List.fill(1 + params.int("passes"))(scan(cached, hold)))).answer(rows)
  }

  private def scan(visits: RDD[Visit], hold: Long): Scan =
    if (hold == 0) Scan.of(visits)(_.digest)
    else {
      val priced = visits.mapPartitions { rows =>
        val prices = priceList(hold)
        rows.map(visit => visit.digest + prices.get(visit.id % hold)(0))
      }
      Scan.of(priced)(identity)
    }

  /** User memory: Spark knows nothing of it. */
  private def priceList(entries: Long): java.util.HashMap[Long, Array[Long]] = {
    val prices = new java.util.HashMap[Long, Array[Long]]
    var item = 0L
    while (item < entries) {
      prices.put(item, Array(Seeded.bits(0, item), item, 0L))
      item += 1
    }
    prices
  }
}
