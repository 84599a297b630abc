package gcbench.guard

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.connector.catalog.Table

/** Judges where a batch write, a stream or an RDD sends its rows. What is not known to be safe is stopped. */
object SinkGuard {

  /** They keep nothing, or run the job's own code, or write only through Hadoop. */
  private val Safe = (
    "org\\.apache\\.spark\\.sql\\.execution\\..*\\.(Noop|Console|Memory|Foreach|FileStreamSink)[^.]*|" +
      "org\\.apache\\.spark\\.sql\\.connector\\.catalog\\.V1Table|" +
      "org\\.apache\\.spark\\.sql\\.execution\\.datasources\\.v2\\.FileTable|" +
      "(org\\.apache\\.spark\\.sql\\.delta|io\\.delta|com\\.databricks\\.spark\\.xml)\\..*"
  ).r.pattern

  private val FileOutputFormats = "org\\.apache\\.hadoop\\.(mapred|mapreduce\\.lib\\.output|mapred\\.lib)\\." +
    "(File|Null|Lazy)OutputFormat"

  def install(): Unit = {
    val manager = Patcher.named(
      "org.apache.spark.sql.classic.StreamingQueryManager",
      "org.apache.spark.sql.streaming.StreamingQueryManager"
    )
    Patcher.patch(manager, Patch.before(_.name == "startQuery")(checkStream))
    Patcher.patch(
      Patcher.named("org.apache.spark.rdd.PairRDDFunctions"),
      Patch.before(_.name == "saveAsHadoopDataset")(checkRdd(_, "mapred.output.format.class")),
      Patch.before(_.name == "saveAsNewAPIHadoopDataset")(checkRdd(_, "mapreduce.job.outputformat.class"))
    )
  }

  /** `canRedirect` says whether the write came by a way that [[StandIns]] covers. */
  def checkProvider(kind: Class[_], anyCase: Map[String, String], canRedirect: Boolean): Unit = if (!isSafe(kind)) {
    val options = CaseInsensitiveMap(anyCase)
    if (kind.getName == "org.apache.spark.sql.execution.datasources.jdbc.JdbcRelationProvider") {
      JdbcGuard.checkTable(options.getOrElse("url", ""), options.get("dbtable"), canRedirect)
    } else if (kind.getName.startsWith("org.apache.spark.sql.kafka010.")) {
      val topic = options.get("topic")
      Stop("sink", topic.fold("Kafka")("Kafka topic " + _), topic.filter(_ => canRedirect))
    } else Stop("sink", kind.getName, None)
  }

  def checkRelation(relation: AnyRef): Unit =
    if (!checkedAsJdbc(relation)) checkProvider(relation.getClass, Map.empty, canRedirect = false)

  def checkTable(table: Table, options: Map[String, String], canRedirect: Boolean): Unit =
    if (!isSafe(table.getClass) && !checkedAsJdbc(table)) {
      if (table.getClass.getName.contains(".kafka010.")) checkProvider(table.getClass, options, canRedirect)
      else Stop("sink", s"${table.name} (${table.getClass.getName})", None)
    }

  private def isSafe(kind: Class[_]): Boolean = Reflect.lineage(kind).exists(own => Safe.matcher(own.getName).matches)

  private def checkedAsJdbc(target: AnyRef): Boolean = {
    val isJdbc = target.getClass.getName.matches("org\\.apache\\.spark\\.sql\\.execution\\..*\\.JDBC(Relation|Table)")
    if (isJdbc) {
      val options = Reflect.field[AnyRef](target, "jdbcOptions")
      val table = Reflect.field[String](options, "tableOrQuery")
      JdbcGuard.checkTable(Reflect.field[String](options, "url"), Some(table), canRedirect = false)
    }
    isJdbc
  }

  private def checkStream(call: Call): Unit = {
    val session = Reflect.field[SparkSession](call.self, "sparkSession")
    val conf = session.sessionState.newHadoopConf()
    def checkPath(path: String): Unit = FileGuard.check(FileGuard.qualify(new Path(path), conf))
    val (options, sink) = (call(3).asInstanceOf[Map[String, String]], call(4).asInstanceOf[Table])
    checkTable(sink, options, canRedirect = true)
    if (sink.getClass.getSimpleName == "FileStreamSink") checkPath(Reflect.field[String](sink, "path"))
    val checkpoint = call(1).asInstanceOf[Option[String]]
    checkpoint.orElse(session.sessionState.conf.checkpointLocation).foreach(checkPath)
  }

  private def checkRdd(call: Call, formatProperty: String): Unit = {
    val conf = call(0).asInstanceOf[Configuration]
    // The default is a text file.
    for (format <- Option(conf.getClass(formatProperty, null))) {
      if (!Reflect.lineage(format).exists(_.getName.matches(FileOutputFormats))) Stop("sink", format.getName, None)
    }
    for (folder <- Option(conf.get("mapreduce.output.fileoutputformat.outputdir"))) {
      FileGuard.check(FileGuard.qualify(new Path(folder), conf))
    }
  }
}
