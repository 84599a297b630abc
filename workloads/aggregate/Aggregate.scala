// /// gcbench
// about = "Totals sales by customer, with an RDD or with a DataFrame"
// [params]
// rows = { default = 6_000_000, min = 1, about = "Sales" }
// keys = { default = 600_000, min = 1, about = "Customers" }
// partitions = { default = 4, min = 1, lever = true, about = "Partitions before and after the shuffle" }
// api = { default = "rdd", choices = ["rdd", "dataframe"], lever = true, about = "The API that the job is written in" }
// seed = { default = 1, about = "Seeds the data" }
// ///
package gcbench.workloads

import org.apache.spark.SparkContext
import org.apache.spark.sql.functions.expr

object Aggregate extends Workload {

  /** Scatters ids over customers by arithmetic that Scala and SQL do alike. */
  private val Stride = 7919L

  protected def run(spark: SparkContext, params: Params): String = {
    val (rows, keys, partitions) = (params.scaled("rows"), params.scaled("keys"), params.int("partitions"))
    val offset = Seeded.below(1000000, Seeded.bits(params.long("seed"), 0)).toLong

    def withRdd(rows: Long): Scan = {
      val sales = spark.range(0, rows, 1, partitions).map(id => ((id * Stride + offset) % keys, (1L, id % 100)))
      val totals = sales.reduceByKey((a, b) => (a._1 + b._1, a._2 + b._2))
      totals.map { case (customer, (count, cents)) => Scan(count, customer % 1000 * cents) }.reduce(_ + _)
    }

    def withDataFrame(rows: Long): Scan = {
      session.conf.set("spark.sql.shuffle.partitions", partitions.toLong)
      val sales = session
        .range(0, rows, 1, partitions)
        .selectExpr(s"(id * $Stride + $offset) % $keys AS customer", "id % 100 AS cents")
      val totals = sales.groupBy("customer").agg(expr("count(*) AS sales"), expr("sum(cents) AS cents"))
      val sums = totals.selectExpr("sum(sales)", "sum(customer % 1000 * cents)").head()
      Scan(sums.getLong(0), sums.getLong(1))
    }

    val total: Long => Scan = if (params.text("api") == "rdd") withRdd else withDataFrame
    total(WarmUpRows)
    measured(spark)(total(rows)).answer(rows)
  }
}
