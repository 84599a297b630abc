package gcbench.guard

import java.io.File
import java.lang.instrument.Instrumentation
import java.nio.charset.StandardCharsets.UTF_8
import java.nio.file.{Files, Paths}
import java.util.function.Consumer

/** Starts the write guard in a JVM. It is a Java agent because a job's code can override any setting of Spark's. */
object Agent {
  @volatile private var json: String = _

  /** The argument is `driver:FILE` or `executor:FILE`, where the file holds the [[Config]]. */
  def premain(argument: String, instrumentation: Instrumentation): Unit = if (json == null) {
    try {
      val Array(role, file) = argument.split(":", 2)
      val text = new String(Files.readAllBytes(Paths.get(file)), UTF_8)
      Patcher.instrumentation = instrumentation
      Config.current = Config.parse(text)
      // Hadoop's settings refer to this one, for the buffers of uploads among others.
      System.setProperty("hadoop.tmp.dir", new File(Places.temporary, "hadoop").getPath)
      FileGuard.install()
      JdbcGuard.install()
      if (role == "driver") installOnDriver()
      json = text
    } catch {
      case error: Throwable =>
        // A failure that left premain would end the JVM with a crash report.
        System.err.println(s"gcbench cannot guard this job's writes: $error")
        error.printStackTrace()
        Runtime.getRuntime.halt(1)
    }
  }

  /** [[Plugin]] loads the agent into a running executor, and then calls [[startLate]]. */
  def agentmain(argument: String, instrumentation: Instrumentation): Unit = Patcher.instrumentation = instrumentation

  /** Null until the guard has started. */
  def configuration(): String = json

  def record(line: String): Unit = Stop.append(line)

  def startLate(text: String, ownFolders: Array[String], report: Consumer[String]): Unit = {
    if (Patcher.instrumentation == null) throw new IllegalStateException("the JVM did not load the agent")
    val config = Config.parse(text)
    Config.current = config.copy(own = ownFolders.toList ++ config.own)
    Stop.report = line => report.accept(line)
    FileGuard.install()
    JdbcGuard.install()
    for (loaded <- Patcher.instrumentation.getAllLoadedClasses if !loaded.isInterface) {
      if (classOf[org.apache.hadoop.fs.FileSystem].isAssignableFrom(loaded)) FileGuard.patchFileSystem(loaded)
      if (classOf[java.sql.Driver].isAssignableFrom(loaded)) JdbcGuard.patchDriver(loaded)
    }
    json = text
  }

  private def installOnDriver(): Unit = {
    RequiredProperties.install()
    CatalogGuard.install()
    PlanGuard.install()
    SinkGuard.install()
    if (Config.current.outputs.nonEmpty) StandIns.install()
    Stop.endDriverAfterFirst()
  }
}
