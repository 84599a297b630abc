package gcbench.agent

import java.io.{BufferedReader, File, InputStreamReader}
import java.nio.charset.StandardCharsets.{ISO_8859_1, UTF_8}
import java.nio.file.{Files, Paths}
import java.util.zip.GZIPInputStream

import scala.util.hashing.MurmurHash3.stringHash

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileStatus, FileSystem, LocalFileSystem, Path}
import org.apache.spark.SparkConf
import org.apache.spark.sql.SparkSession

/** Prints a digest of a job's output that depends on its rows, not on their order or on how they lie in files. */
object Output {
  private val Columnar = Set("parquet", "orc")

  /** A file of data. Its format is one of [[Columnar]], or else it is read as lines. */
  private final case class Part(path: Path, format: String)

  /** The first argument is a file of paths, each ended by a zero byte. The second, if any, is the scratch place. */
  def main(args: Array[String]): Unit = {
    val names = new String(Files.readAllBytes(Paths.get(args(0))), UTF_8).split(0.toChar).filter(_.nonEmpty).toList
    val listed = names.map(name => new Path("file", null, new File(name).getAbsolutePath))
    val inScratch = args.drop(1).toList.flatMap(place => Scratch.dataFiles(new Path(place)))
    val parts = listed.map(path => Part(path, extension(path))) ++ inScratch.map(path => Part(path, formatOf(path)))
    if (parts.isEmpty) return

    val (columnar, text) = parts.partition(part => Columnar(part.format))
    val tables = columnar.groupBy(part => (tableOf(part.path.getParent), part.format)).toSeq.map {
      case ((table, format), files) => rows(table, format, files.map(_.path))
    }
    val folders = text.map(_.path).groupBy(_.getParent).toSeq.map { case (folder, files) => lines(folder, files) }
    println("gcbench-output: " + (tables ++ folders).sum.toHexString)
  }

  private def extension(file: Path): String = file.getName.split('.').last

  /** The files of a Hive table have no extension. */
  private def formatOf(file: Path): String = {
    val stream = Scratch.fileSystem(file).open(file)
    val start =
      try Iterator.continually(stream.read()).take(5).takeWhile(_ >= 0).map(_.toChar).mkString
      finally stream.close()
    val isText = start.forall(letter => letter >= ' ' || "\t\r".contains(letter))
    if (start.startsWith("PAR1") && !isText) "parquet"
    else if (start.startsWith("ORC") && (!isText || file.getName.startsWith("part-"))) "orc"
    else extension(file)
  }

  /** The folder above those that `partitionBy` made. */
  private def tableOf(folder: Path): Path = if (folder.getName.contains("=")) tableOf(folder.getParent) else folder

  private def rows(table: Path, format: String, parts: Seq[Path]): Long = {
    val reader = SparkSession.builder().getOrCreate().read.format(format).option("basePath", table.toString)
    val hashes = reader.load(parts.map(_.toString): _*).selectExpr("xxhash64(to_json(struct(*))) AS hash")
    hashes.selectExpr("coalesce(sum(cast(hash AS decimal(38, 0))), 0)").head().getDecimal(0).longValue
  }

  private def lines(folder: Path, parts: Seq[Path]): Long = {
    val partition = folder.toString.stripPrefix(tableOf(folder).toString).hashCode
    def hash(line: String): Long = (stringHash(line, partition).toLong << 32) + stringHash(line, ~partition)

    val read = parts.flatMap { file =>
      val bytes = Scratch.fileSystem(file).open(file)
      val plain = if (extension(file) == "gz") new GZIPInputStream(bytes) else bytes
      val reader = new BufferedReader(new InputStreamReader(plain, ISO_8859_1))
      val hashes = Iterator.continually(reader.readLine()).takeWhile(_ != null).map(hash).buffered
      try hashes.headOption.map(first => (first, hashes.sum))
      finally reader.close()
    }
    // Each part of a CSV table repeats the header, which counts once.
    val (firsts, sums) = read.unzip
    val hasHeader = parts.forall(_.getName.contains(".csv")) && firsts.distinct.size == 1
    sums.sum - (if (hasHeader) firsts.tail.sum else 0L)
  }
}

/** The place where the write guard puts what a job writes to its outputs. */
private object Scratch {
  private val WorkingFolder = "_(temporary|spark_metadata|delta_log|metadata)|\\.(spark|hive)-staging.*"
  private val RddCheckpoints = "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}/rdd-\\d+"

  private lazy val conf = {
    val conf = new Configuration
    for ((name, value) <- new SparkConf().getAllWithPrefix("spark.hadoop.")) conf.set(name, value)
    conf
  }

  /** Local files are read without their checksums, which a job's plain writes do not keep up to date. */
  def fileSystem(path: Path): FileSystem = path.getFileSystem(conf) match {
    case local: LocalFileSystem => local.getRawFileSystem
    case other => other
  }

  def dataFiles(scratch: Path): List[Path] =
    if (!fileSystem(scratch).exists(scratch)) Nil
    else list(scratch).filter(entry => entry.isDirectory && !isHidden(entry)).flatMap(area => below(area.getPath))

  private def list(folder: Path): List[FileStatus] = fileSystem(folder).listStatus(folder).toList

  private def isHidden(entry: FileStatus): Boolean =
    entry.getPath.getName.matches(if (entry.isDirectory) "\\..*|_[^=]*" else "[._].*")

  private def below(folder: Path): List[Path] = {
    val entries = list(folder)
    val (folders, files) = entries.partition(_.isDirectory)
    if (isCheckpoint(folder, entries.map(_.getPath.getName).toSet)) return Nil
    val data = files.filterNot(isHidden).map(_.getPath)
    // Scratch repeats an output's whole path, and a hidden name in that, as in /home/me/.data/out, hides nothing.
    val holdsData = data.nonEmpty || folders.exists(_.getPath.getName.contains("="))
    def isSkipped(entry: FileStatus) = isHidden(entry) && (holdsData || entry.getPath.getName.matches(WorkingFolder))
    data ++ folders.filterNot(isSkipped).flatMap(entry => below(entry.getPath))
  }

  /** Of a streaming query, a DStream or an RDD. */
  private def isCheckpoint(folder: Path, names: Set[String]): Boolean =
    (names("offsets") && (names("commits") || names("metadata"))) ||
      names("receivedBlockMetadata") ||
      s"${folder.getParent.getName}/${folder.getName}".matches(RddCheckpoints)
}

/** Deletes the scratch place that its one argument names. */
object DropScratch {
  def main(args: Array[String]): Unit = {
    val scratch = new Path(args(0))
    def fail(reason: String): Unit = {
      System.err.println(s"$scratch was not deleted: $reason")
      System.exit(1)
    }
    if (!scratch.getName.startsWith("gcbench-")) fail("its name does not start with gcbench-")
    val fs = Scratch.fileSystem(scratch)
    if (!fs.delete(scratch, true) && fs.exists(scratch)) fail("its file system refused")
  }
}
