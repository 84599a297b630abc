import org.apache.spark.{SparkConf, SparkContext}

/** A job of a few seconds. `Gate` is the released build, and `SlowerGate` takes 1.4 times as long. */
object Gate {
  def run(extraShare: Double): Unit = {
    val spark = new SparkContext(new SparkConf())
    val words = spark.range(0, 1000000, 1, 4).map(id => ("word-" + id * 7919 % 20000, 1L))
    val answer = words.reduceByKey(_ + _).values.max()
    // Wall time counts from the first job, and not from the driver's work before it.
    val soFarMs = System.currentTimeMillis() - spark.statusTracker.getStageInfo(0).get.submissionTime()
    val busyNs = (soFarMs * extraShare * 1e6).toLong
    // Both builds run this job, so that they differ only in how long it keeps the executor busy.
    spark.range(0, 1, 1, 1).foreach { _ =>
      val endNs = System.nanoTime() + busyNs
      while (System.nanoTime() < endNs) {}
    }
    println(s"gcbench-answer: $answer")
    spark.stop()
  }

  def main(args: Array[String]): Unit = run(0.0)
}

object SlowerGate {
  def main(args: Array[String]): Unit = Gate.run(0.4)
}
