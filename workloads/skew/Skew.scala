// /// gcbench
// about = "Groups visits by account, where one account may have most of them"
// [params]
// rows = { default = 3_000_000, min = 1, about = "Rows to group" }
// accounts = { default = 1000, min = 1, about = "Keys to group them by" }
// hot_share = { default = 0.0, min = 0, about = "The share of the rows that belong to one account" }
// salts = { default = 1, min = 1, lever = true, about = "Groups that each account is split into, to be merged later" }
// partitions = { default = 24, min = 1, lever = true, about = "Partitions before and after the shuffle" }
// seed = { default = 1, about = "Seeds the data" }
// ///
package gcbench.workloads

import org.apache.spark.SparkContext

object Skew extends Workload {
  protected def run(spark: SparkContext, params: Params): String = {
    val (hotShare, salts, seed) = (params.double("hot_share"), params.int("salts"), params.long("seed"))
    val accountCount = params.int("accounts")

    def totalByAccount(rows: Long, partitions: Int): Scan = {
      val salted = Visits(spark, rows, partitions, seed).keyBy { visit =>
        val bits = Seeded.bits(seed + 1, visit.id)
        val account = if (Seeded.below(1000000, bits) < hotShare * 1e6) 0 else Seeded.below(accountCount, bits >>> 24)
        account * salts + (visit.id % salts).toInt
      }
      val parts = salted.groupByKey(partitions).map { case (key, visits) =>
        (key / salts, Scan(visits.size, visits.iterator.map(_.digest).sum))
      }
      val accounts = parts.collect().groupBy(_._1).map { case (account, own) => (account, own.map(_._2).reduce(_ + _)) }
      accounts.toSeq.map { case (account, total) => Scan(total.rows, Seeded.bits(account, total.checksum)) }.reduce(_ + _)
    }

    val rows = params.scaled("rows")
    totalByAccount(WarmUpRows, spark.defaultParallelism)
    measured(spark)(totalByAccount(rows, params.int("partitions"))).answer(rows)
  }
}
