// /// gcbench
// about = "Parses a stream of log lines, and keeps only a sliding window of them"
// [params]
// lines = { default = 12_000_000, min = 1, about = "Lines to parse" }
// partitions = { default = 8, min = 1, about = "Streams, each with a window of its own" }
// window = { default = 20_000, min = 1, lever = true, about = "Recent requests that each stream keeps" }
// backlog = { default = 0, min = 0, lever = true, about = "Further requests that the first stream alone keeps" }
// seed = { default = 1, about = "Seeds the data" }
// ///
package gcbench.workloads

import org.apache.spark.SparkContext

object Churn extends Workload {
  private final case class Request(user: String, page: String, millis: Int) {
    def digest: Long = Seeded.bits(user.hashCode, page.hashCode) + millis
  }

  protected def run(spark: SparkContext, params: Params): String = {
    val (lines, window, seed) = (params.scaled("lines"), params.scaled("window").toInt, params.long("seed"))
    parse(spark, WarmUpRows, spark.defaultParallelism, 1, 0, seed)
    measured(spark)(parse(spark, lines, params.int("partitions"), window, params.scaled("backlog").toInt, seed))
      .answer(lines)
  }

  private def parse(spark: SparkContext, lines: Long, streams: Int, window: Int, backlog: Int, seed: Long): Scan = {
    val log = spark.range(0, lines, 1, streams).map { number =>
      val bits = Seeded.bits(seed, number)
      s"user-${Seeded.below(1000000, bits)} GET /item/${Seeded.below(50000, bits >>> 20)} ${bits >>> 54}"
    }
    // A request is counted when it leaves the window, so the window's size does not change the answer.
    val expired = log.mapPartitionsWithIndex { (stream, text) =>
      val recent = new java.util.ArrayDeque[Request]
      val kept = if (stream == 0) window + backlog else window
      new Iterator[Request] {
        def hasNext: Boolean = text.hasNext || !recent.isEmpty

        def next(): Request = {
          while (recent.size <= kept && text.hasNext) {
            val fields = text.next().split(" ")
            recent.add(Request(fields(0), fields(2), fields(3).toInt))
          }
          recent.remove()
        }
      }
    }
    Scan.of(expired)(_.digest)
  }
}
