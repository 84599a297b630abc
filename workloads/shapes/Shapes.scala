// /// gcbench
// about = "Caches batches of numbers, boxed or in primitive arrays, and scans them"
// [params]
// values = { default = 12_000_000, min = 1, about = "Numbers to cache" }
// boxed = { default = false, lever = true, about = "Whether each number is an object of its own" }
// partitions = { default = 24, min = 1, lever = true, about = "Partitions of the cached RDD" }
// passes = { default = 2, min = 1, lever = true, about = "Scans after the one that fills the cache" }
// pages = { default = 0, min = 0, lever = true, about = "MiB that then pass through a read-ahead buffer of 96 MiB" }
// seed = { default = 1, about = "Seeds the data" }
// ///
package gcbench.workloads

import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

object Shapes extends Workload {
  private val BatchLength = 1024L
  private val PageBytes = 64 << 10
  private val BufferedPages = (96 << 20) / PageBytes

  protected def run(spark: SparkContext, params: Params): String = {
    val (values, seed) = (params.scaled("values"), params.long("seed"))

    def load(values: Long, partitions: Int): (RDD[_], () => Scan) = {
      val batches = spark.range(0, values, BatchLength, partitions).map { first =>
        val batch = new Array[Long](math.min(BatchLength, values - first).toInt)
        for (at <- batch.indices) batch(at) = Seeded.bits(seed, first + at)
        batch
      }
      if (params.flag("boxed")) {
        val cached = batches.map(_.map(Long.box)).cache()
        (cached, () => cached.map(batch => total(batch.length, batch(_).longValue)).reduce(_ + _))
      } else (batches.cache(), () => batches.map(batch => total(batch.length, batch(_))).reduce(_ + _))
    }

    val (warmUp, warmUpScan) = load(WarmUpRows, spark.defaultParallelism)
    warmUpScan()
    warmUp.unpersist(blocking = true)

    val (_, scan) = load(values, params.int("partitions"))
    val pages = params.scaled("pages") * ((1 << 20) / PageBytes)
    val scans = measured(spark) {
      val scans = List.fill(1 + params.int("passes"))(scan())
      if (pages > 0) require(readAhead(spark, pages) == pages, "the buffer lost pages")
      scans
    }
    Scan.agreed(scans).answer(values)
  }

  private def total(length: Int, value: Int => Long): Scan = {
    var sum = 0L
    for (at <- 0 until length) sum += value(at)
    Scan(length, sum)
  }

  /** Pages that outlive a small young generation fill the old one, and so bring on full collections. */
  private def readAhead(spark: SparkContext, pages: Long): Long =
    spark
      .range(0, pages, 1, 1)
      .mapPartitions { numbers =>
        val buffer = new Array[Array[Byte]](BufferedPages)
        numbers.map { number =>
          buffer((number % BufferedPages).toInt) = new Array[Byte](PageBytes)
          1L
        }
      }
      .reduce(_ + _)
}
