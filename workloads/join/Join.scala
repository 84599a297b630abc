// /// gcbench
// about = "Joins orders to customers with DataFrames: two shuffles, two sorts and a merge"
// [params]
// orders = { default = 6_000_000, min = 1, about = "Rows on the large side" }
// customers = { default = 1_000_000, min = 1, about = "Rows on the small side" }
// partitions = { default = 4, min = 1, lever = true, about = "Partitions after the shuffle" }
// seed = { default = 1, about = "Seeds the data" }
// ///
package gcbench.workloads

import org.apache.spark.SparkContext

object Join extends Workload {
  protected def run(spark: SparkContext, params: Params): String = {
    val (orders, partitions, seed) = (params.scaled("orders"), params.int("partitions"), params.long("seed"))
    // The planner drops a repartition before a join, so only these settings fix the size of its partitions.
    session.conf.set("spark.sql.shuffle.partitions", partitions.toLong)
    session.conf.set("spark.sql.adaptive.coalescePartitions.enabled", value = false)
    join(WarmUpRows, WarmUpRows, seed)
    measured(spark)(join(orders, params.scaled("customers"), seed)).answer(orders)
  }

  private def join(orderCount: Long, customerCount: Long, seed: Long): Scan = {
    val orders = session
      .range(orderCount)
      .selectExpr(s"pmod(xxhash64(id, ${seed}L), $customerCount) AS customer", "id", "concat('order-', id) AS label")
    val customers = session.range(customerCount).selectExpr("id AS customer", "concat('customer-', id) AS name")
    val joined = orders.join(customers.hint("merge"), "customer")
    val totals = joined.selectExpr("count(*)", "bit_xor(xxhash64(*))").head()
    Scan(totals.getLong(0), totals.getLong(1))
  }
}
