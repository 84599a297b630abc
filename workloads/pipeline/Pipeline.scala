// /// gcbench
// about = "Processes one day of visits after another, and caches each though it is read only once"
// [params]
// days = { default = 20, min = 1, about = "Batches to process" }
// rows = { default = 400_000, min = 1, about = "Rows in each day" }
// unpersist = { default = false, lever = true, about = "Whether a day is dropped from the cache when it is done" }
// seed = { default = 1, about = "Seeds the data" }
// ///
package gcbench.workloads

import org.apache.spark.SparkContext

object Pipeline extends Workload {
  private val PartitionsInDay = 4

  protected def run(spark: SparkContext, params: Params): String = {
    val (days, rows, seed) = (params.int("days"), params.scaled("rows"), params.long("seed"))
    Scan.of(Visits(spark, WarmUpRows, spark.defaultParallelism, seed))(_.digest)

    // Spark would unpersist a day by itself once the driver had lost its last reference to it.
    val batches = (0 until days).map(day => Visits(spark, rows, PartitionsInDay, seed + day).setName(s"day $day"))
    val totals = measured(spark) {
      batches.map { day =>
        val total = Scan.of(day.cache())(_.digest)
        if (params.flag("unpersist")) day.unpersist(blocking = true)
        total
      }
    }
    totals.reduce(_ + _).answer(rows * batches.size)
  }
}
