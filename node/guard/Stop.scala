package gcbench.guard

import java.io.{File, FileOutputStream}
import java.nio.charset.StandardCharsets.UTF_8
import java.util.concurrent.ConcurrentHashMap

import com.fasterxml.jackson.core.io.JsonStringEncoder

/** Not an IOException or an SQLException, which libraries answer by trying again. */
final class WriteStopped(target: String) extends RuntimeException(s"gcbench stopped a write to $target")

/** Stops a write. It is recorded first, since the job may swallow the exception. */
object Stop {
  private val PollMs = 500L
  private val GraceMs = 2000L
  private val ExitMs = 10000L

  private val reported = ConcurrentHashMap.newKeySet[String]()

  /** An executor that shares no disk with the driver sends its lines there instead. */
  @volatile var report: String => Unit = append

  /** `output` is the value for `--output` that would redirect the write, if there is one. */
  def apply(kind: String, target: String, output: Option[String]): Nothing = {
    val line = s"""{"kind": ${quote(kind)}, "target": ${quote(target)}, "output": ${output.fold("null")(quote)}}"""
    if (!reported.contains(line)) report(line)
    reported.add(line)
    throw new WriteStopped(target)
  }

  def append(line: String): Unit = {
    val record = new File(Config.current.record)
    record.getParentFile.mkdirs()
    val stream = new FileOutputStream(record, true)
    try stream.write((line + "\n").getBytes(UTF_8))
    finally stream.close()
  }

  /** Keeps a job that retries from running on. It watches the record, to which Python and executors write too. */
  def endDriverAfterFirst(): Unit = {
    val record = new File(Config.current.record)
    val startLength = record.length
    inBackground("gcbench-guard") {
      while (record.length <= startLength) Thread.sleep(PollMs)
      Thread.sleep(GraceMs)
      inBackground("gcbench-guard-halt") {
        Thread.sleep(ExitMs)
        Runtime.getRuntime.halt(1)
      }
      System.exit(1)
    }
  }

  private def inBackground(name: String)(work: => Unit): Unit = {
    val thread = new Thread(name) { override def run(): Unit = work }
    thread.setDaemon(true)
    thread.start()
  }

  private def quote(text: String): String = "\"" + new String(JsonStringEncoder.getInstance.quoteAsString(text)) + "\""
}
