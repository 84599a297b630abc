package gcbench.guard

import scala.collection.JavaConverters._

import org.apache.hadoop.fs.{FileSystem, Path}
import org.apache.spark.sql.{SaveMode, SparkSession}
import org.apache.spark.sql.catalyst.TableIdentifier
import org.apache.spark.sql.catalyst.catalog.{CatalogStorageFormat, CatalogTable}
import org.apache.spark.sql.catalyst.plans.logical.{Command, LogicalPlan}
import org.apache.spark.sql.connector.catalog.{CatalogPlugin, Identifier, Table}
import org.apache.spark.sql.execution.datasources.{DataSource, FileFormat}
import org.apache.spark.sql.execution.datasources.v2.{DataSourceV2Relation, FileDataSourceV2}

/** A check rule of Spark SQL. It stops a write to files before any of it runs, under the name that the job gave, and
  * it stops the commands whose writes neither [[FileGuard]] nor [[CatalogGuard]] would see.
  */
final class PlanGuard(session: SparkSession) extends (LogicalPlan => Unit) {
  private lazy val conf = session.sessionState.newHadoopConf()

  override def apply(plan: LogicalPlan): Unit = plan.foreach {
    case command: Command if !Reflect.isCalledFrom("ExplainCommand.run") => check(command)
    case _ =>
  }

  private def check(command: LogicalPlan): Unit = {
    def field[T](names: String*): T = Reflect.field[T](command, names: _*)
    val className = command.getClass.getName
    command.nodeName match {
      case "InsertIntoHadoopFsRelationCommand" =>
        field[Option[CatalogTable]]("catalogTable").foreach(checkTable)
        val path = FileGuard.qualify(field[Path]("outputPath"), conf)
        val isSkipped = field[SaveMode]("mode") == SaveMode.Ignore && path.getFileSystem(conf).exists(path)
        if (!isSkipped) FileGuard.check(path)
      case "InsertIntoHiveTable" => checkTable(field[CatalogTable]("table"))
      case "InsertIntoHiveDirCommand" =>
        val path = new Path(field[CatalogStorageFormat]("storage").locationUri.get)
        val local = FileSystem.getLocal(conf)
        FileGuard.check(if (field[Boolean]("isLocal")) local.makeQualified(path) else FileGuard.qualify(path, conf))
      case "CreateDataSourceTableAsSelectCommand" | "CreateHiveTableAsSelectCommand" |
          "OptimizedCreateHiveTableAsSelectCommand" =>
        checkCreation(field[CatalogTable]("table", "tableDesc"), field[SaveMode]("mode"))
      case "TruncateTableCommand" =>
        checkTable(session.sessionState.catalog.getTableMetadata(field[TableIdentifier]("tableName")))
      case "SaveIntoDataSourceCommand" =>
        val options = field[Map[String, String]]("options")
        SinkGuard.checkProvider(field[AnyRef]("dataSource").getClass, options, canRedirect = true)
      case "InsertIntoDataSourceCommand" =>
        SinkGuard.checkRelation(Reflect.field[AnyRef](field[AnyRef]("logicalRelation"), "relation"))
      case "ExternalCommandExecutor" => Stop("sink", "a command for " + field[AnyRef]("runner").getClass.getName, None)
      case _ if PlanGuard.Watched.exists(className.startsWith) =>
      case name if className.startsWith("org.apache.spark.sql.") && name.matches(PlanGuard.Harmless) =>
      case _ => checkTargets(command)
    }
  }

  private def checkTable(table: CatalogTable): Unit = {
    val database = table.identifier.database.getOrElse(session.sessionState.catalog.getCurrentDatabase)
    val identifier = TableIdentifier(Names.plain(table.identifier.table), Some(Names.plain(database)))
    CatalogGuard.of(session).checkWrite(table.copy(identifier = identifier), conf)
  }

  private def checkCreation(table: CatalogTable, mode: SaveMode): Unit =
    if (mode != SaveMode.Ignore || !session.sessionState.catalog.tableExists(table.identifier)) {
      for (provider <- table.provider if !provider.equalsIgnoreCase("hive")) {
        val kind = DataSource.lookupDataSource(provider, session.sessionState.conf)
        val writesFiles = List(classOf[FileFormat], classOf[FileDataSourceV2]).exists(_.isAssignableFrom(kind))
        if (!writesFiles) SinkGuard.checkProvider(kind, table.storage.properties, canRedirect = false)
      }
      checkTable(table)
    }

  /** A command of the second data source API names its table or catalog. One that names neither is unknown. */
  private def checkTargets(command: LogicalPlan): Unit = {
    val written = Reflect.find[AnyRef](command, "table", "targetTable").collect { case plan: LogicalPlan => plan }
    val relation = written.flatMap(_.collectFirst { case relation: DataSourceV2Relation => relation })
    val resolved = command.productIterator.collect { case plan: LogicalPlan if isResolvedName(plan) => plan }.toList
    val parts = (command :: resolved).flatMap(_.productIterator)
    val catalogs = parts.collect { case catalog: CatalogPlugin => catalog }
    relation match {
      case Some(found) =>
        SinkGuard.checkTable(found.table, found.options.asScala.toMap, canRedirect = found.catalog.isEmpty)
      case None if catalogs.isEmpty => Stop("sink", s"the command ${command.nodeName}", None)
      case None =>
        for (catalog <- catalogs if !PlanGuard.Watched.exists(catalog.getClass.getName.startsWith) || isJdbc(catalog)) {
          val name = parts.collectFirst { case identifier: Identifier => identifier.toString }
          Stop("table", name.fold(s"catalog ${catalog.name}")(table => s"${catalog.name}.$table"), None)
        }
        // The session's catalog may hold a table whose data lies with a connector.
        if (command.nodeName.matches("Truncate.*|.*Partitions?")) {
          val tables = parts.collect { case table: Table => table }
          tables.foreach(SinkGuard.checkTable(_, Map.empty, canRedirect = false))
        }
    }
  }

  private def isResolvedName(plan: LogicalPlan): Boolean = plan.nodeName.startsWith("Resolved") && plan.children.isEmpty

  private def isJdbc(catalog: CatalogPlugin): Boolean = catalog.getClass.getSimpleName == "JDBCTableCatalog" &&
    !Databases.isOwn(Reflect.field[String](Reflect.field[AnyRef](catalog, "options"), "url"))
}

object PlanGuard {

  /** The commands and catalogs of these packages write only through Hadoop and the session's catalog. */
  private val Watched = List(
    "org.apache.spark.sql.execution.",
    "org.apache.spark.sql.hive.",
    "org.apache.spark.sql.delta.",
    "org.apache.spark.sql.catalyst.plans.logical.Delta",
    "io.delta."
  )

  /** The other commands that change nothing outside the session. */
  private val Harmless = "(Show|Desc|Explain|Cache|Uncache|Refresh|Noop|SetCatalog|ExecuteImmediate).*|" +
    ".*(Variable|Cursor|TempView).*|CompoundBody"

  def install(): Unit = {
    val noteSession = Patch.before(_.name == "buildCheckRules")(call => session.set(call(0).asInstanceOf[SparkSession]))
    val addRule = Patch.after(_.name == "buildCheckRules") { call =>
      call.answer(call.result.asInstanceOf[Seq[LogicalPlan => Unit]].toList :+ new PlanGuard(session.get))
      session.remove()
    }
    Patcher.patch(Patcher.named("org.apache.spark.sql.SparkSessionExtensions"), noteSession, addRule)
    // Spark 4 runs a procedure while it analyzes the plan, before any check rule.
    for (rule <- Patcher.find("org.apache.spark.sql.catalyst.analysis.InvokeProcedures")) {
      def isInvoke(method: Signature) = method.name == "invoke" || method.name.endsWith("$$invoke")
      Patcher.patch(rule, Patch.before(isInvoke)(_ => Stop("sink", "a stored procedure", None)))
    }
  }

  /** Carries the argument of buildCheckRules to the patch that follows it. */
  private val session = new ThreadLocal[SparkSession]
}
