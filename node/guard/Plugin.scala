package gcbench.guard

import java.io.File
import java.lang.management.ManagementFactory
import java.net.URLClassLoader
import java.util.{Collections, Map => JavaMap}
import java.util.function.Consumer
import javax.management.ObjectName

import org.apache.spark.SparkContext
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext, SparkPlugin}

/** Brings the guard to the executors of a cluster that shares no disk with the driver, where `-javaagent` would find
  * no jar. Spark may load this file's classes with the job's class loader, so they reach [[Agent]] only by reflection.
  */
final class Plugin extends SparkPlugin {
  override def driverPlugin(): DriverPlugin = new OnDriver
  override def executorPlugin(): ExecutorPlugin = new OnExecutor
}

final class OnDriver extends DriverPlugin {
  override def init(spark: SparkContext, context: PluginContext): JavaMap[String, String] = {
    if (!SystemAgent.hasStarted) throw new IllegalStateException("gcbench's write guard is not loaded in the driver")
    Collections.singletonMap("json", SystemAgent.call("configuration").toString)
  }

  override def receive(line: Any): AnyRef = {
    SystemAgent.call("record", line.toString)
    java.lang.Boolean.TRUE
  }
}

final class OnExecutor extends ExecutorPlugin {

  /** An exception here ends the executor before it has run a task. */
  override def init(context: PluginContext, fromDriver: JavaMap[String, String]): Unit = if (!SystemAgent.hasStarted) {
    val report = new Consumer[String] { override def accept(line: String): Unit = context.ask(line) }
    try {
      if (System.getProperty("java.specification.version") == "1.8") attach() else loadByCommand()
      SystemAgent.call("startLate", fromDriver.get("json"), ownFolders, report)
    } catch {
      case error: Exception =>
        val cause = Option(error.getCause).getOrElse(error)
        val message = s"gcbench cannot load its write guard into this executor: $cause. It needs a JVM that allows " +
          "agents, and on Java 8 a whole JDK. Pass --allow-real-writes to run without the guard."
        throw new IllegalStateException(message, error)
    }
  }

  private def jar: String = new File(getClass.getProtectionDomain.getCodeSource.getLocation.toURI).getPath

  /** The working folder, and the local folders that YARN, a standalone worker or Kubernetes gave to this executor. */
  private def ownFolders: Array[String] = {
    val lists = List("LOCAL_DIRS", "SPARK_EXECUTOR_DIRS", "SPARK_LOCAL_DIRS").flatMap(sys.env.get)
    (new File("").getAbsolutePath :: lists.take(1).flatMap(_.split("[,:]")).filter(_.nonEmpty)).toArray
  }

  /** From Java 9 on, a JVM may not attach to itself. */
  private def loadByCommand(): Unit = {
    val commands = new ObjectName("com.sun.management:type=DiagnosticCommand")
    val arguments = Array[AnyRef](Array("\"" + jar + "\""))
    val types = Array(classOf[Array[String]].getName)
    ManagementFactory.getPlatformMBeanServer.invoke(commands, "jvmtiAgentLoad", arguments, types)
  }

  private def attach(): Unit = {
    val tools = new File(System.getProperty("java.home"), "../lib/tools.jar")
    val machines = new URLClassLoader(Array(tools.toURI.toURL)).loadClass("com.sun.tools.attach.VirtualMachine")
    val processId = ManagementFactory.getRuntimeMXBean.getName.takeWhile(_ != '@')
    val self = machines.getMethod("attach", classOf[String]).invoke(null, processId)
    try machines.getMethod("loadAgent", classOf[String]).invoke(self, jar)
    finally machines.getMethod("detach").invoke(self)
  }
}

/** The [[Agent]] of the system class loader. */
object SystemAgent {
  def call(name: String, arguments: AnyRef*): AnyRef = {
    val agent = Class.forName("gcbench.guard.Agent", true, ClassLoader.getSystemClassLoader)
    agent.getMethods.find(_.getName == name).get.invoke(null, arguments: _*)
  }

  def hasStarted: Boolean =
    try call("configuration") != null
    catch { case _: ClassNotFoundException => false }
}
