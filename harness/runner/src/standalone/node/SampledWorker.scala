package gcbench.agent

import java.io.{File, FileInputStream, FileOutputStream, IOException}
import java.nio.charset.StandardCharsets.ISO_8859_1

import scala.collection.mutable

/** Spark's worker daemon, with a thread that samples its executors from outside their JVMs, and watches their disk. */
object SampledWorker {
  private val IntervalMs = 50L
  private val LeastFreeBytes = 16L << 20

  def main(args: Array[String]): Unit = {
    val thread = new Thread("gcbench-sampler") {
      override def run(): Unit = {
        val sampler = if (new File("/proc/self/stat").exists) Some(new Sampler) else None
        val disk = new File(".")
        while (true) {
          sampler.foreach(_.sample())
          // Some file systems report no size at all.
          if (disk.getUsableSpace < LeastFreeBytes && disk.getTotalSpace > 0) println("gcbench: the disk is full")
          Thread.sleep(IntervalMs)
        }
      }
    }
    thread.setDaemon(true)
    thread.start()
    Class.forName("org.apache.spark.deploy.worker.Worker").getMethod("main", classOf[Array[String]]).invoke(null, args)
  }
}

/** Appends a line to `samples.jsonl` in each executor's folder. */
private final class Sampler {
  private val worker = new File("/proc/self").getCanonicalFile.getName.toInt
  private val parents = mutable.HashMap.empty[Int, Int]
  private val executors = mutable.HashMap.empty[Int, Executor]
  private val machine = new Machine
  private var ticks = 0L

  def sample(): Unit = {
    val alive = new File("/proc").list().filter(_.head.isDigit).map(_.toInt).toSet
    parents --= parents.keys.filterNot(alive).toList
    for (pid <- alive if !parents.contains(pid); stat <- Proc.stat(pid)) parents(pid) = stat.parent
    for (pid <- executors.keys.filterNot(alive).toList) executors.remove(pid).foreach(_.close())
    for (pid <- children(worker) if !executors.contains(pid); id <- executorId(pid)) {
      Proc.attempt(executors(pid) = new Executor(pid, id))
    }
    ticks += 1
    // The worker's parent is gcbench itself or, in containers that share their process ids, 0.
    def own = parents.get(worker).toList.flatMap(parent => parent :: descendants(parent))
    val counters = if (executors.nonEmpty && ticks % 4 == 0) machine.counters(own) else None
    for ((pid, executor) <- executors) Proc.attempt(executor.sample(descendants(pid), counters))
  }

  private def children(pid: Int): List[Int] = parents.iterator.filter(_._2 == pid).map(_._1).toList

  private def descendants(pid: Int): List[Int] = children(pid).flatMap(child => child :: descendants(child))

  private def executorId(pid: Int): Option[String] =
    Proc.read(pid, "cmdline").flatMap(_.split('\u0000').dropWhile(_ != "--executor-id").drop(1).headOption)
}

private final class Executor(pid: Int, id: String) {
  private val file = new FileOutputStream(s"/proc/$pid/cwd/samples.jsonl", true)

  private val cpu = new CpuTally

  def sample(descendants: List[Int], machine: Option[String]): Unit = {
    val atMs = System.currentTimeMillis()
    val cpuMs = cpu.totalMs(pid :: descendants)
    for (jvmBytes <- jvmMemoryBytes) {
      val bytes = jvmBytes + descendants.flatMap(proportionalBytes).sum
      val counters = machine.fold("")(""","machine":""" + _)
      val line = s"""{"at_ms":$atMs,"executor":"$id","cpu_ms":$cpuMs,"memory_bytes":$bytes$counters}\n"""
      file.write(line.getBytes(ISO_8859_1))
    }
  }

  def close(): Unit = Proc.attempt(file.close())

  /** From counters, since walking a large heap's page tables would disturb it. But the counters take ZGC's heap,
    * which is shared memory mapped up to three times, as three heaps. That part is walked, and only now and then.
    */
  private def jvmMemoryBytes: Option[Long] =
    for (status <- Proc.read(pid, "status"); anonymous <- Proc.bytes(status, "RssAnon:")) yield {
      val shared = Proc.bytes(status, "RssShmem:").getOrElse(0L)
      anonymous + (if (shared > 0) sharedBytes() else 0L)
    }

  private var nextWalkAtMs = 0L
  private var lastSharedBytes = 0L

  private def sharedBytes(): Long = {
    val startMs = System.currentTimeMillis()
    if (startMs >= nextWalkAtMs) {
      Proc.read(pid, "smaps_rollup").flatMap(Proc.bytes(_, "Pss_Shmem:")).foreach(lastSharedBytes = _)
      // Keeps the walks to 2% of one CPU.
      nextWalkAtMs = startMs + 50 * (System.currentTimeMillis() - startMs)
    }
    lastSharedBytes
  }

  /** Forked Python workers share pages, which this counts once. */
  private def proportionalBytes(process: Int): Option[Long] =
    Proc.read(process, "smaps_rollup").flatMap(text => Proc.bytes(text, "Pss_Anon:").orElse(Proc.bytes(text, "Pss:")))
}

/** The CPU time of processes that come and go. PySpark's daemon ignores its workers' deaths, so the kernel would
  * forget theirs.
  */
private final class CpuTally {
  private var lastMs = Map.empty[Int, Long]
  private var sumMs = 0L

  def totalMs(processes: List[Int]): Long = {
    val nowMs = processes.flatMap(pid => Proc.stat(pid).map(pid -> _.cpuMs)).toMap
    for ((pid, ms) <- nowMs) sumMs += math.max(0L, ms - lastMs.getOrElse(pid, 0L))
    lastMs = nowMs
    sumMs
  }
}

/** The counters that tell how noisy the machine is. */
private final class Machine {
  private val PageBytes = 4096L
  private val cpu = new CpuTally

  /** Under cgroup v1, or else v2. */
  private val quotaFile = List("/sys/fs/cgroup/cpu/cpu.stat", "/sys/fs/cgroup/cpu.stat").find(new File(_).exists)

  def counters(own: List[Int]): Option[String] =
    for (stat <- Proc.read("/proc/stat"); vmstat <- Proc.read("/proc/vmstat")) yield {
      // User, nice, system, idle, I/O wait, interrupts, soft interrupts, steal.
      val ms = stat.substring(0, stat.indexOf('\n')).split(" +").slice(1, 9).map(_.toLong * Proc.MsPerTick)
      val quota = quotaFile.flatMap(Proc.read(_))
      val figures = List(
        "total_ms" -> Some(ms.sum),
        "busy_ms" -> Some(ms(0) + ms(1) + ms(2)),
        "steal_ms" -> Some(ms(7)),
        "own_ms" -> Some(cpu.totalMs(own)),
        "swapped_bytes" -> Some(List("pswpin ", "pswpout ").flatMap(Proc.count(vmstat, _)).sum * PageBytes),
        "periods" -> quota.flatMap(Proc.count(_, "nr_periods ")),
        "throttled_periods" -> quota.flatMap(Proc.count(_, "nr_throttled "))
      )
      figures.collect { case (name, Some(figure)) => s""""$name":$figure""" }.mkString("{", ",", "}")
    }
}

private object Proc {
  val MsPerTick = 10L
  private val buffer = new Array[Byte](1 << 20)

  final case class Stat(parent: Int, cpuMs: Long)

  /** A process may end at any moment. */
  def attempt[A](action: => A): Option[A] =
    try Some(action)
    catch { case _: IOException => None }

  def read(pid: Int, name: String): Option[String] = read(s"/proc/$pid/$name")

  def read(path: String): Option[String] = attempt {
    val input = new FileInputStream(path)
    try {
      var length = 0
      var count = 1
      while (count > 0) {
        count = input.read(buffer, length, math.min(8192, buffer.length - length))
        length += math.max(count, 0)
      }
      new String(buffer, 0, length, ISO_8859_1)
    } finally input.close()
  }.filter(_.nonEmpty)

  def stat(pid: Int): Option[Stat] = read(pid, "stat").map { text =>
    // The fields after the command's name, which may itself hold spaces and brackets.
    val fields = text.substring(text.lastIndexOf(')') + 2).split(' ')
    Stat(fields(1).toInt, (fields(11).toLong + fields(12).toLong) * MsPerTick)
  }

  /** The number after `label` at the start of a line. */
  def count(text: String, label: String): Option[Long] =
    Some(("\n" + text).indexOf("\n" + label)).filter(_ >= 0).map { at =>
      text.substring(at + label.length, text.indexOf('\n', at)).trim.takeWhile(_.isDigit).toLong
    }

  def bytes(text: String, label: String): Option[Long] = count(text, label).map(_ * 1024)
}
