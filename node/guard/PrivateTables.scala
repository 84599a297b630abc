package gcbench.guard

import java.lang.reflect.Method
import java.net.URI

import scala.collection.mutable

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.sql.catalyst.catalog._
import org.apache.spark.sql.catalyst.catalog.CatalogTypes.TablePartitionSpec

/** The trial's own catalog of the tables that are outputs. A table is copied here from the real catalog when the job
  * first names it, and its locations become outputs, so that its files are those of the [[Overlay]].
  */
final class PrivateTables {
  private lazy val conf: Configuration = SparkContext.getOrCreate().hadoopConfiguration
  lazy val catalog = new InMemoryCatalog(new SparkConf, conf)

  /** Whether each table that has been looked at is served here. It stays so after the job has dropped it. */
  private val isServed = mutable.Map.empty[(String, String), Boolean]

  /** Those that the job made, and which the real catalog lacks. */
  private val ownDatabases = mutable.Set.empty[String]

  def ownsDatabase(database: String): Boolean = synchronized(ownDatabases(database))

  def knowsDatabase(database: String): Boolean = catalog.databaseExists(database)

  def holds(database: String, table: String): Boolean = synchronized(isServed.getOrElse((database, table), false))

  /** Whether a database that the job creates is to exist only here. */
  def takesDatabase(real: ExternalCatalog, database: CatalogDatabase): Boolean = synchronized {
    val isOutput = Names.hasTableIn(database.name) || isInOutput(database.locationUri)
    if (isOutput && !real.databaseExists(database.name)) {
      redirect(database.locationUri)
      ownDatabases += database.name
    }
    ownDatabases(database.name)
  }

  def serves(real: ExternalCatalog, database: String, table: String): Boolean = synchronized {
    isServed.getOrElse((database, table), decide(real, database, table, None))
  }

  /** For a table that the job is about to create or change. */
  def serves(real: ExternalCatalog, table: CatalogTable): Boolean = Config.current.outputs.nonEmpty && synchronized {
    val (database, name) = (table.database, table.identifier.table)
    val served = isServed.getOrElse((database, name), decide(real, database, name, table.storage.locationUri))
    if (served) table.storage.locationUri.foreach(redirect)
    served
  }

  def defaultLocation(real: ExternalCatalog, table: CatalogTable): URI =
    defaultLocation(real, table.database, table.identifier.table)

  def dropTablesOf(database: String): Unit = if (knowsDatabase(database)) {
    for (table <- catalog.listTables(database)) catalog.dropTable(database, table, true, false)
  }

  /** Runs a method of ExternalCatalog, with what Hive's catalog can do and the one in memory cannot. */
  def invoke(method: Method, arguments: Array[AnyRef]): AnyRef = {
    def text(index: Int) = arguments(index).asInstanceOf[String]
    def flag(index: Int) = arguments(index) == java.lang.Boolean.TRUE
    def spec = arguments(3).asInstanceOf[TablePartitionSpec]
    def loader = new HiveLoader(catalog, catalog.getTable(text(0), text(1)), conf)
    method.getName match {
      case "loadTable" => loader.loadTable(new Path(text(2)), replaces = flag(3), keepsSource = flag(4))
      case "loadPartition" => loader.loadPartition(new Path(text(2)), spec, replaces = flag(4), keepsSource = flag(6))
      case "loadDynamicPartitions" => loader.loadDynamicPartitions(new Path(text(2)), spec, replaces = flag(4))
      case "dropPartitions" =>
        val specs = arguments(2).asInstanceOf[Seq[TablePartitionSpec]].flatMap(wholeSpecs(text(0), text(1), _))
        catalog.dropPartitions(text(0), text(1), specs.distinct, flag(3), flag(4), flag(5))
      case _ => return Reflect.invoke(method, catalog, arguments.map(redirectArgument))
    }
    null
  }

  private def wholeSpecs(database: String, table: String, partial: TablePartitionSpec): Seq[TablePartitionSpec] = {
    val matching = catalog.listPartitions(database, table, Some(partial)).map(_.spec)
    if (matching.isEmpty) Seq(partial) else matching
  }

  private def decide(real: ExternalCatalog, database: String, name: String, planned: Option[URI]): Boolean = {
    val isOwn = ownDatabases(database)
    if (!(if (isOwn) knowsDatabase(database) else real.databaseExists(database))) return false
    val existing = if (!isOwn && real.tableExists(database, name)) Some(real.getTable(database, name)) else None
    val usual = defaultLocation(real, database, name)
    val location = existing.fold(planned.orElse(Some(usual)))(_.storage.locationUri)
    val served = isOwn || Names.hasTable(database, name) || location.exists(isInOutput)
    if (served) {
      if (!knowsDatabase(database)) catalog.createDatabase(real.getDatabase(database), true)
      redirect(usual)
      existing.foreach(copyFrom(real, _))
    }
    // A table that does not exist may yet be created inside an output.
    if (served || existing.nonEmpty) isServed((database, name)) = served
    served
  }

  private def defaultLocation(real: ExternalCatalog, database: String, table: String): URI =
    new Path(new Path((if (ownsDatabase(database)) catalog else real).getDatabase(database).locationUri), table).toUri

  private def copyFrom(real: ExternalCatalog, table: CatalogTable): Unit = {
    val (database, name) = (table.database, table.identifier.table)
    catalog.createTable(redirectTable(table), false)
    if (table.partitionColumnNames.nonEmpty && table.tracksPartitionsInCatalog) {
      catalog.createPartitions(database, name, real.listPartitions(database, name, None).map(redirectPartition), true)
    }
  }

  private def qualified(location: URI): URI =
    if (location.getScheme == null) FileGuard.qualify(new Path(location), conf).toUri else location

  private def isInOutput(location: URI): Boolean = Overlay.owns(new Path(qualified(location)))

  private def redirect(location: URI): URI = {
    val whole = qualified(location)
    Places.addOutput(Place.of(whole))
    new Path(whole).toUri
  }

  private def redirectStorage(storage: CatalogStorageFormat): CatalogStorageFormat =
    storage.copy(locationUri = storage.locationUri.map(redirect))

  private def redirectTable(table: CatalogTable): CatalogTable = {
    // Hive's catalog says so of every table in Hive's own formats.
    val tracksPartitions = table.tracksPartitionsInCatalog || table.provider.exists(_.equalsIgnoreCase("hive"))
    table.copy(storage = redirectStorage(table.storage), tracksPartitionsInCatalog = tracksPartitions)
  }

  private def redirectPartition(partition: CatalogTablePartition): CatalogTablePartition =
    partition.copy(storage = redirectStorage(partition.storage))

  private def redirectArgument(argument: AnyRef): AnyRef = argument match {
    case table: CatalogTable => redirectTable(table)
    case partition: CatalogTablePartition => redirectPartition(partition)
    case list: Seq[_] if list.exists(_.isInstanceOf[CatalogTablePartition]) =>
      list.toList.map(partition => redirectPartition(partition.asInstanceOf[CatalogTablePartition]))
    case other => other
  }
}
