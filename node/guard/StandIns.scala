package gcbench.guard

import java.net.URLEncoder
import java.util.concurrent.ConcurrentHashMap

import scala.util.Try

import org.apache.spark.sql.{DataFrame, Dataset, SaveMode, SparkSession}
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.functions.{col, lit}

/** Lets Parquet files in scratch stand in for a JDBC table or a Kafka topic that is an output. */
object StandIns {

  /** For the folder of each stand-in that has been written, whether the real rows still count. */
  private val keepsRealRows = new ConcurrentHashMap[String, java.lang.Boolean]

  /** Set while the real table is read. */
  private val readsReal = new ThreadLocal[AnyRef]

  /** What a reader or writer of Spark's has been told. */
  private final class Request(owner: AnyRef) {
    val format: String = Names.plain(Option(Reflect.field[String](owner, "source")).getOrElse(""))
    val options: Map[String, String] = CaseInsensitiveMap(Reflect.field[Map[String, String]](owner, "extraOptions"))
    val isKafka: Boolean = format == "kafka"
    val topic: Option[String] = options.get("topic").orElse(options.get("subscribe"))

    /** Where the stand-in lies, if the request is about an output. */
    val folder: Option[String] =
      if (isKafka) topic.filter(Names.hasTopic).map(inScratch("kafka", _))
      else if (format != "jdbc") None
      else for {
        url <- options.get("url")
        table <- options.get("dbtable") if Names.hasJdbcTable(url, table) && !Databases.isOwn(url)
      } yield inScratch("jdbc", Databases.shown(url) + " " + Names.plain(table))
  }

  def install(): Unit = {
    def named(name: String, oldPackage: String) =
      Patcher.named(s"org.apache.spark.sql.classic.$name", s"org.apache.spark.$oldPackage.$name")
    def isPlain(method: Signature, name: String) = method.name == name && method.descriptor.startsWith("()")
    Patcher.patch(named("DataFrameWriter", "sql"), Patch.before(isPlain(_, "save"))(save))
    Patcher.patch(named("DataStreamWriter", "sql.streaming"), Patch.before(isPlain(_, "start"))(start))
    val isLoad = (method: Signature) => method.name == "load" && method.descriptor.startsWith("(Lscala/")
    Patcher.patch(named("DataFrameReader", "sql"), Patch.before(isLoad)(load))
  }

  private def inScratch(kind: String, name: String): String =
    s"${Config.current.scratch}/$kind/to-${URLEncoder.encode(name, "UTF-8").replaceAll("[%*]", "-")}"

  private def save(call: Call): Unit = {
    val request = new Request(call.self)
    for (folder <- request.folder) {
      val rows = Reflect.field[Dataset[_]](call.self, "df", "ds").toDF()
      val mode = Reflect.field[SaveMode](call.self, "curmode", "mode")
      lazy val exists = keepsRealRows.containsKey(folder) || realTable(rows.sparkSession, request).nonEmpty
      if (request.isKafka) write(asMessages(rows), folder, SaveMode.Append)
      else if (mode == SaveMode.Append || mode == SaveMode.Overwrite) write(rows, folder, mode)
      else if (!exists) write(rows, folder, SaveMode.Overwrite)
      else if (mode == SaveMode.ErrorIfExists) {
        throw new IllegalStateException(s"Table ${request.options("dbtable")} already exists. SaveMode: ErrorIfExists.")
      }
      call.answer(null)
    }
  }

  /** Spark's own Parquet sink would refuse the output modes that Kafka's takes. */
  private def start(call: Call): Unit = {
    val request = new Request(call.self)
    for (folder <- request.folder if request.isKafka) {
      val writeBatch = (rows: Dataset[_], _: Any) => write(asMessages(rows.toDF()), folder, SaveMode.Append)
      call.self.getClass.getMethod("foreachBatch", classOf[(_, _) => _]).invoke(call.self, writeBatch)
    }
  }

  private def load(call: Call): Unit = if (!keepsRealRows.isEmpty && readsReal.get == null) {
    val request = new Request(call.self)
    for (folder <- request.folder if keepsRealRows.containsKey(folder)) {
      val session = Reflect.field[SparkSession](call.self, "sparkSession")
      val written = session.read.parquet(folder)
      if (request.isKafka) call.answer(asRecords(written, request.topic.get))
      else {
        val real = if (keepsRealRows.get(folder)) realTable(session, request) else None
        call.answer(real.fold(written)(_.unionByName(written, true)))
      }
    }
  }

  private def write(rows: DataFrame, folder: String, mode: SaveMode): Unit = {
    rows.write.mode(mode).parquet(folder)
    if (mode == SaveMode.Overwrite) keepsRealRows.put(folder, false) else keepsRealRows.putIfAbsent(folder, true)
  }

  /** Like Spark, this takes a table that cannot be queried for one that does not exist. */
  private def realTable(session: SparkSession, request: Request): Option[DataFrame] = {
    readsReal.set(this)
    val options = Reflect.field[Map[String, String]](request.options, "originalMap")
    try Try(session.read.format("jdbc").options(options).load()).toOption
    finally readsReal.remove()
  }

  private def asMessages(rows: DataFrame): DataFrame = {
    val key = if (rows.columns.exists(_.equalsIgnoreCase("key"))) col("key") else lit(null)
    rows.select(key.cast("binary").as("key"), col("value").cast("binary").as("value"))
  }

  /** The columns of Spark's Kafka source. Only a broker could fill the last four. */
  private def asRecords(messages: DataFrame, topic: String): DataFrame = {
    val unknown = List("partition" -> "int", "offset" -> "long", "timestamp" -> "timestamp", "timestampType" -> "int")
    val columns = List(col("key"), col("value"), lit(topic).as("topic"))
    messages.select(columns ++ unknown.map { case (name, kind) => lit(null).cast(kind).as(name) }: _*)
  }
}
