package gcbench.guard

import java.io.File
import java.lang.reflect.{InvocationHandler, Method, Proxy}

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.catalog._
import org.apache.spark.sql.catalyst.catalog.CatalogTypes.TablePartitionSpec

/** Stands between Spark and its catalog. It serves outputs from [[PrivateTables]], and stops other changes to a
  * catalog that outlasts the trial.
  */
final class CatalogGuard(val real: ExternalCatalog, isLasting: Boolean, tables: PrivateTables)
    extends InvocationHandler {

  override def invoke(proxy: AnyRef, method: Method, passed: Array[AnyRef]): AnyRef = {
    val arguments = if (passed == null) Array.empty[AnyRef] else passed
    val name = method.getName
    def onReal(): AnyRef =
      if (!isLasting || isRead(name)) Reflect.invoke(method, real, arguments)
      else if (changesNothing(name, arguments.toList)) null
      else stop(name, arguments.toList)
    def onPrivate(): AnyRef = tables.invoke(method, arguments)

    (name, arguments.toList) match {
      case _ if Config.current.outputs.isEmpty => onReal()
      case ("listDatabases", _) => (names(onReal()) ++ names(onPrivate())).distinct.sorted
      case ("listTables" | "listViews", (database: String) :: _) if tables.knowsDatabase(database) =>
        val others = if (tables.ownsDatabase(database)) Nil else names(onReal()).filterNot(tables.holds(database, _))
        (others ++ names(onPrivate())).sorted
      case ("getTablesByName", List(database: String, wanted: Seq[_])) =>
        val (own, others) = names(wanted).partition(tables.serves(real, database, _))
        val ownTables = own.filter(tables.catalog.tableExists(database, _)).map(tables.catalog.getTable(database, _))
        ownTables ++ (if (others.isEmpty) Nil else real.getTablesByName(database, others))
      case ("renameTable", List(database: String, from: String, to: String)) if tables.serves(real, database, from) =>
        if (tables.serves(real, database, to)) onPrivate() else CatalogGuard.stopTable(database, to)
      case ("createDatabase", (database: CatalogDatabase) :: _) if tables.takesDatabase(real, database) => onPrivate()
      case ("dropDatabase", List(database: String, _, cascade)) if !isLasting && !tables.ownsDatabase(database) =>
        if (cascade == true) tables.dropTablesOf(database)
        onReal()
      case (_, (table: CatalogTable) :: _) => if (tables.serves(real, table)) onPrivate() else onReal()
      case (_, (database: String) :: (table: String) :: _) if isAboutOneTable(name) =>
        if (tables.serves(real, database, table)) onPrivate() else onReal()
      case (_, (database: String) :: _) if tables.ownsDatabase(database) => onPrivate()
      case (_, (database: CatalogDatabase) :: _) if tables.ownsDatabase(database.name) => onPrivate()
      case _ => onReal()
    }
  }

  /** For a command that writes a table's files before it tells the catalog. */
  def checkWrite(table: CatalogTable, conf: Configuration): Unit = if (!tables.serves(real, table)) {
    def location = new Path(table.storage.locationUri.getOrElse(tables.defaultLocation(real, table)))
    if (isLasting || !FileGuard.mayWrite(FileGuard.qualify(location, conf))) {
      CatalogGuard.stopTable(table.database, table.identifier.table)
    }
  }

  private def names(list: AnyRef): List[String] = list.asInstanceOf[Seq[String]].toList

  /** A method that a later Spark adds counts as a change, unless it is named like a read. */
  private def isRead(name: String): Boolean =
    name.matches("(get|list|require).*|.*Exists|setCurrentDatabase|toString|hashCode|equals")

  private def isAboutOneTable(name: String): Boolean =
    name == "tableExists" || (name != "listTables" && name.matches(".*(Table|Partition).*"))

  private def changesNothing(name: String, arguments: List[Any]): Boolean = (name, arguments) match {
    case ("createDatabase", List(database: CatalogDatabase, true)) => real.databaseExists(database.name)
    case ("dropDatabase", (database: String) :: true :: _) => !real.databaseExists(database)
    case ("createTable", List(table: CatalogTable, true)) => real.tableExists(table.database, table.identifier.table)
    case ("dropTable", (database: String) :: (table: String) :: true :: _) => !real.tableExists(database, table)
    case (_, _ :: _ :: Seq() :: _) if name.endsWith("Partitions") => true
    case ("createPartitions", List(database: String, table: String, partitions: Seq[_], true)) =>
      val specs = partitions.map(_.asInstanceOf[CatalogTablePartition].spec)
      specs.forall(real.getPartitionOption(database, table, _).nonEmpty)
    case ("dropPartitions", (database: String) :: (table: String) :: (specs: Seq[_]) :: true :: _) =>
      specs.forall(spec => real.listPartitions(database, table, Some(spec.asInstanceOf[TablePartitionSpec])).isEmpty)
    case _ => false
  }

  private def stop(name: String, arguments: List[Any]): Nothing = arguments match {
    case (table: CatalogTable) :: _ => CatalogGuard.stopTable(table.database, table.identifier.table)
    case (database: String) :: (table: String) :: _ if isAboutOneTable(name) => CatalogGuard.stopTable(database, table)
    case (database: CatalogDatabase) :: _ =>
      Stop("table", s"database ${database.name}", if (name == "createDatabase") Some(database.name + ".*") else None)
    case List(_, function: CatalogFunction) => Stop("table", s"function ${function.identifier.unquotedString}", None)
    case database :: (function: String) :: _ => Stop("table", s"function $database.$function", None)
    case _ => Stop("table", s"database ${arguments.headOption.getOrElse("")}", None)
  }
}

object CatalogGuard {
  private val Package = "org.apache.spark.sql.catalyst.catalog"

  /** Settings of which any one points Hive's client at a metastore that is not embedded. */
  private val RemoteMetastore =
    List("hive.metastore.uris", "hive.metastore.client.factory.class", "hive.imetastoreclient.factory.class")

  /** What the job wrote to a lasting catalog is still there when it starts a second SparkContext. */
  private lazy val lastingTables = new PrivateTables

  def install(): Unit = {
    val wrap = Patch.before(_.isConstructor)(call => call(0) = guarded(call(0).asInstanceOf[ExternalCatalog]))
    // Spark casts this to Hive's catalog, to add jars and to ask for its version.
    val unwrap = Patch.after(_.name == "unwrapped")(call => call.answer(behind(call.result).real))
    Patcher.patch(Patcher.named(s"$Package.ExternalCatalogWithListener"), wrap, unwrap)
    for (hive <- Patcher.find("org.apache.spark.sql.hive.HiveExternalCatalog")) {
      Patcher.patch(hive, Patch.before(_.isConstructor)(call => moveHivesFolders(call(1).asInstanceOf[Configuration])))
    }
  }

  def of(session: SparkSession): CatalogGuard =
    behind(Reflect.field[AnyRef](session.sharedState.externalCatalog, "delegate"))

  def stopTable(database: String, table: String): Nothing =
    Stop("table", s"$database.$table", Some(s"$database.$table"))

  private def behind(proxy: AnyRef): CatalogGuard = Proxy.getInvocationHandler(proxy).asInstanceOf[CatalogGuard]

  private def guarded(real: ExternalCatalog): AnyRef = {
    val lasts = isLasting(real)
    val guard = new CatalogGuard(real, lasts, if (lasts) lastingTables else new PrivateTables)
    Proxy.newProxyInstance(getClass.getClassLoader, Array[Class[_]](classOf[ExternalCatalog]), guard)
  }

  private def isLasting(catalog: ExternalCatalog): Boolean = catalog.getClass.getName match {
    case "org.apache.spark.sql.hive.HiveExternalCatalog" =>
      val client = catalog.getClass.getMethod("client").invoke(catalog)
      val getConf = client.getClass.getMethod("getConf", classOf[String], classOf[String])
      def setting(name: String): String = getConf.invoke(client, name, "").toString.trim
      RemoteMetastore.exists(setting(_).nonEmpty) || !Databases.isOwn(setting("javax.jdo.option.ConnectionURL"))
    case name => name != s"$Package.InMemoryCatalog"
  }

  /** Hive's client makes these when it starts, also for a job that only reads. */
  private def moveHivesFolders(conf: Configuration): Unit = {
    val folder = new File(Places.temporary, "hive")
    conf.set("hive.exec.scratchdir", s"file:$folder/scratch")
    conf.set("hive.exec.local.scratchdir", s"$folder/local")
    conf.set("hive.downloaded.resources.dir", s"$folder/resources")
    conf.set("hive.querylog.location", s"$folder/log")
  }
}
