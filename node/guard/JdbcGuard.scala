package gcbench.guard

import java.sql.{Connection, DriverManager, Statement}
import java.util.Properties

import scala.util.Try

/** Stops SQL that would change a real database. Each class is patched when the one before first hands one out: driver,
  * connection, statement. Wrappers would break the jobs that cast a connection to its vendor's type.
  */
object JdbcGuard {

  /** Callers whose SQL passes. A metastore's writes are judged by [[CatalogGuard]], and drivers use SQL of their own
    * to describe a database and to connect.
    */
  @volatile private var trusted = Set("org.apache.hadoop.hive.metastore.", "org.datanucleus.", "DatabaseMetaData")

  private val Executes = Set("execute", "executeQuery", "executeUpdate", "executeLargeUpdate", "addBatch")
  private val Prepares = Set("prepareStatement", "prepareCall")

  private def takesText(method: Signature) = !method.isStatic && method.descriptor.startsWith("(Ljava/lang/String;")

  private def isConnect(method: Signature) =
    method.name == "connect" && takesText(method) && method.descriptor.contains("String;Ljava/util/Properties;)")

  private val statementPatches = List(
    Patch.before(method => Executes(method.name) && takesText(method)) { call =>
      check(call(0), call.self.asInstanceOf[Statement].getConnection)
    }
  )

  private val connectionPatches = List(
    Patch.before(method => Prepares(method.name) && takesText(method)) { call =>
      check(call(0), call.self.asInstanceOf[Connection])
    },
    Patch.after(_.name == "createStatement")(call => patchResult(call, statementPatches))
  )

  private val driverPatches = List(
    Patch.before(isConnect) { call =>
      if (call(0) != null) call(0) = Databases.safeToOpen(call(0).toString, call(1).asInstanceOf[Properties])
    },
    Patch.after(isConnect)(call => patchResult(call, connectionPatches))
  )

  def install(): Unit = {
    val onRegister = Patch.before(_.name == "registerDriver") { call =>
      if (call(0) != null) patchDriver(call(0).getClass)
    }
    Patcher.patch(classOf[DriverManager], onRegister)
  }

  def patchDriver(kind: Class[_]): Unit = {
    synchronized(trusted ++= Reflect.lineage(kind).map(_.getName + ".connect"))
    Patcher.patchHierarchy(kind, driverPatches)
  }

  /** `canRedirect` says whether `--output` with the table's name would help. */
  def checkTable(url: String, table: Option[String], canRedirect: Boolean): Unit = if (!Databases.isOwn(url)) {
    val database = Databases.shown(url)
    Stop("jdbc", table.fold(database)(name => s"$name in $database"), table.filter(_ => canRedirect))
  }

  private def patchResult(call: Call, patches: List[Patch]): Unit =
    if (call.result != null) Patcher.patchHierarchy(call.result.getClass, patches)

  private def check(sql: AnyRef, connection: => Connection): Unit =
    if (sql != null && !Sql.onlyReads(sql.toString) && !Unguarded.isOn) {
      // A driver may run SQL to find its URL.
      val url = Unguarded(Try(connection.getMetaData.getURL)).toOption.flatMap(Option(_)).getOrElse("a JDBC database")
      if (!Databases.isOwn(url) && !Reflect.isCalledFrom(trusted.toList: _*)) {
        checkTable(url, Sql.tableOf(sql.toString), canRedirect = false)
      }
    }
}
