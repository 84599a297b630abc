// /// gcbench
// about = "Enriches visits from a broadcast map of customers"
// [params]
// rows = { default = 4_000_000, min = 1, about = "Visits to enrich" }
// customers = { default = 1_500_000, min = 1, about = "Entries in the broadcast map" }
// partitions = { default = 16, min = 1, lever = true, about = "Partitions of the visits" }
// seed = { default = 1, about = "Seeds the data" }
// ///
package gcbench.workloads

import org.apache.spark.SparkContext

object Lookup extends Workload {
  protected def run(spark: SparkContext, params: Params): String = {
    val (rows, count, seed) = (params.scaled("rows"), params.scaled("customers"), params.long("seed"))
    Scan.of(Visits(spark, WarmUpRows, spark.defaultParallelism, seed))(_.digest)

    val segments = new java.util.HashMap[Long, String]
    for (customer <- 0L until count) segments.put(customer, "segment-" + Seeded.below(100000, Seeded.bits(seed, customer)))
    val shared = spark.broadcast(segments)
    val visits = Visits(spark, rows, params.int("partitions"), seed)
    measured(spark)(Scan.of(visits)(visit => visit.digest + shared.value.get(visit.id % count).hashCode)).answer(rows)
  }
}
