// /// gcbench
// about = "Prepares visits, by caching or shuffling them, and reads them again while a fault is injected"
// [params]
// rows = { default = 400_000, min = 1, about = "Rows" }
// partitions = { default = 8, min = 1, lever = true, about = "Partitions before and after the shuffle" }
// prepare = { default = "cache", choices = ["cache", "shuffle"], lever = true, about = "What the second job builds on" }
// attempts = { default = 1, min = 1, lever = true, about = "How many attempts at the first partition meet the fault" }
// nodes = { default = 48_000_000, min = 1, lever = true, about = "Objects that the collection in `pause` must trace" }
// seed = { default = 1, about = "Seeds the data" }
// [params.fault]
// default = "none"
// choices = ["none", "exception", "crash", "hang", "pause"]
// lever = true
// about = "A task throws, halts its executor, sleeps for 30 s, or sets off a long full GC"
// ///
package gcbench.workloads

import org.apache.spark.{SparkContext, SparkException, TaskContext}

object Faults extends Workload {
  private final class Node(val next: Node, val value: Long)

  private val Injected = "an injected failure"
  private val HangMs = 30000L

  protected def run(spark: SparkContext, params: Params): String = {
    val (rows, partitions, seed) = (params.scaled("rows"), params.int("partitions"), params.long("seed"))
    val (fault, attempts, nodes) = (params.text("fault"), params.int("attempts"), params.scaled("nodes"))
    val visits = Visits(spark, rows, partitions, seed)
    val prepared = if (params.text("prepare") == "cache") visits.cache() else visits.repartition(partitions)
    val expected = Scan.of(prepared)(_.digest)

    val faulty = prepared.mapPartitionsWithIndex { (partition, rows) =>
      val task = TaskContext.get()
      // A stage that is run again counts its tasks' attempts from 0.
      if (partition == 0 && task.stageAttemptNumber == 0 && task.attemptNumber < attempts) inject(fault, nodes)
      rows
    }
    val scans = measured(spark) {
      val survived =
        try Some(Scan.of(faulty)(_.digest))
        catch { case failure: SparkException if failure.getMessage.contains(Injected) => None }
      // Shows that the application goes on, and reads what the fault destroyed after its task had passed.
      survived.toList :+ Scan.of(prepared)(_.digest)
    }
    Scan.agreed(expected :: scans).answer(rows)
  }

  private def inject(fault: String, nodes: Long): Unit = fault match {
    case "exception" => throw new IllegalStateException(Injected)
    case "crash"     => Runtime.getRuntime.halt(1)
    case "hang"      => Thread.sleep(HangMs)
    case "pause" =>
      var list: Node = null
      var count = 0L
      while (count < nodes) {
        list = new Node(list, count)
        count += 1
      }
      System.gc()
      require(list.value == nodes - 1, "the list did not survive")
    case _ =>
  }
}
