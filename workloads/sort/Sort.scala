// /// gcbench
// about = "Shuffles an RDD of visits, and sorts each partition by user"
// [params]
// rows = { default = 2_500_000, min = 1, about = "Rows to sort" }
// partitions = { default = 16, min = 1, lever = true, about = "Partitions after the shuffle" }
// seed = { default = 1, about = "Seeds the data" }
// ///
package gcbench.workloads

import org.apache.spark.{HashPartitioner, SparkContext}

object Sort extends Workload {
  private val InputPartitions = 8

  protected def run(spark: SparkContext, params: Params): String = {
    val (rows, seed) = (params.scaled("rows"), params.long("seed"))
    sort(spark, WarmUpRows, spark.defaultParallelism, seed)
    measured(spark)(sort(spark, rows, params.int("partitions"), seed)).answer(rows)
  }

  private def sort(spark: SparkContext, rows: Long, partitions: Int, seed: Long): Scan = {
    val byUser = Visits(spark, rows, InputPartitions, seed).keyBy(_.user.hashCode)
    val checked = byUser.repartitionAndSortWithinPartitions(new HashPartitioner(partitions)).mapPartitions { sorted =>
      var last = Int.MinValue
      sorted.map { case (user, visit) =>
        require(last <= user, "a partition is out of order")
        last = user
        visit
      }
    }
    Scan.of(checked)(_.digest)
  }
}
