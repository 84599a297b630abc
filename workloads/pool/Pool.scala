// /// gcbench
// about = "Caches simulated prices and sorts documents, in amounts of MiB that can be set against Spark's memory pool"
// [params]
// cache = { default = 0, min = 0, about = "MiB of prices to cache, in blocks of 8" }
// sort = { default = 0, min = 0, about = "MiB of documents that one task then sorts" }
// passes = { default = 0, min = 0, lever = true, about = "Scans of the cache after that" }
// overlap = { default = false, lever = true, about = "Whether the cache fills while the sort holds its memory, not before" }
// sorter = { default = "spark", choices = ["spark", "user"], lever = true, about = "Whose code sorts" }
// late_conf = { default = "", lever = true, about = "`name=value;...`, given to `spark.conf.set` once the job runs" }
// seed = { default = 1, about = "Seeds the data" }
// [params.level]
// default = "MEMORY_ONLY"
// choices = ["MEMORY_ONLY", "MEMORY_AND_DISK", "OFF_HEAP"]
// lever = true
// about = "The storage level"
// ///
package gcbench.workloads

import java.util.concurrent.CountDownLatch

import scala.concurrent.Await
import scala.concurrent.duration.Duration

import org.apache.spark.{HashPartitioner, SparkContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.AnalysisException
import org.apache.spark.storage.StorageLevel

object Pool extends Workload {
  private val BlockMib = 8

  /** A little under a block, so that an array with its header fills whole G1 regions. */
  private val PricesInBlock = (BlockMib << 17) - 512
  private val DocumentBytes = 1000
  private val DocumentsInMib = 1000

  /** These live in the executor, and make a sort wait with its memory while another task caches. */
  private lazy val sortIsFull = new CountDownLatch(1)
  private lazy val cacheIsFull = new CountDownLatch(1)

  protected def run(spark: SparkContext, params: Params): String = {
    val (seed, overlap) = (params.long("seed"), params.flag("overlap"))
    val blocks = ((params.scaled("cache") + BlockMib - 1) / BlockMib).toInt
    val documents = params.scaled("sort") * DocumentsInMib
    require(!overlap || documents > 0 && spark.defaultParallelism > 1, "an overlap needs a sort and two task slots")
    params.text("late_conf").split(";").filter(_.nonEmpty).map(_.split("=", 2)).foreach(pair => trySet(pair(0), pair(1)))

    val prices = simulate(spark, blocks, seed).persist(StorageLevel.fromString(params.text("level")))
    val sorted = sort(spark, documents, params.text("sorter") == "user", overlap, seed)
    def scan(): Scan = prices.map(block => Scan(1, sum(block).round)).fold(Scan(0, 0))(_ + _)
    def inExecutor(action: () => Unit): Unit = spark.range(0, 1, 1, 1).foreach(_ => action())

    val (scans, sortTotals) = measured(spark) {
      val (first, sortTotals) = if (overlap) {
        val sorting = sorted.collectAsync()
        inExecutor(() => sortIsFull.await())
        val first = scan()
        inExecutor(() => cacheIsFull.countDown())
        (first, Await.result(sorting, Duration.Inf))
      } else (scan(), sorted.collect().toSeq)
      (first :: List.fill(params.int("passes"))(scan()), sortTotals)
    }
    Scan.agreed(scans).answer(blocks) + "-" + sortTotals.head.answer(documents)
  }

  private def trySet(name: String, value: String): Unit =
    try session.conf.set(name, value)
    catch { case refusal: AnalysisException => println(s"Spark refused $name: ${refusal.getMessage}") }

  private def simulate(spark: SparkContext, blocks: Int, seed: Long): RDD[Array[Double]] =
    spark.range(0, blocks, 1, blocks max 1).setName("prices").map { block =>
      val prices = new Array[Double](PricesInBlock)
      for (at <- prices.indices) prices(at) = StrictMath.log1p((Seeded.bits(seed + block, at) >>> 44).toDouble)
      prices
    }

  private def sum(prices: Array[Double]): Double = {
    var total = 0.0
    for (at <- prices.indices) total += prices(at)
    total
  }

  private def sort(spark: SparkContext, documents: Long, inUserCode: Boolean, waits: Boolean, seed: Long): RDD[Scan] = {
    val keyed = spark.range(0, documents, 1, 1).map(id => (Seeded.bits(seed, id), new Array[Byte](DocumentBytes)))
    val sorted =
      if (inUserCode) keyed.mapPartitions(_.toArray.sortBy(_._1).iterator)
      else keyed.repartitionAndSortWithinPartitions(new HashPartitioner(1))
    sorted.mapPartitions { inOrder =>
      if (waits) {
        sortIsFull.countDown()
        cacheIsFull.await()
      }
      Iterator(inOrder.foldLeft(Scan(0, 0)) { case (scan, (key, _)) => Scan(scan.rows + 1, scan.checksum * 31 + key) })
    }
  }
}
