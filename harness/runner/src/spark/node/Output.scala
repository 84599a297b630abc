package gcbench.agent

import java.io.{BufferedReader, File, FileInputStream, InputStreamReader}
import java.nio.charset.StandardCharsets.{ISO_8859_1, UTF_8}
import java.nio.file.{Files, Paths}
import java.util.zip.GZIPInputStream

import scala.util.hashing.MurmurHash3.stringHash

import org.apache.spark.sql.SparkSession

/** Prints a digest of a job's output that depends on its rows, not on their order or on how they lie in files. */
object Output {
  private val Columnar = Set("parquet", "orc")

  /** The one argument is a file of paths, each ended by a zero byte. */
  def main(args: Array[String]): Unit = {
    val files = new String(Files.readAllBytes(Paths.get(args(0))), UTF_8).split(0.toChar).map(new File(_)).toSeq
    val (columnar, text) = files.partition(file => Columnar(extension(file)))
    val tables = columnar.groupBy(file => (tableOf(file.getParentFile), extension(file))).toSeq.map {
      case ((table, format), parts) => rows(table, format, parts)
    }
    val folders = text.groupBy(_.getParentFile).toSeq.map { case (folder, parts) => lines(folder, parts) }
    println("gcbench-output: " + (tables ++ folders).sum.toHexString)
  }

  private def extension(file: File): String = file.getName.split('.').last

  /** The folder above those that `partitionBy` made. */
  private def tableOf(folder: File): File = if (folder.getName.contains("=")) tableOf(folder.getParentFile) else folder

  private def rows(table: File, format: String, parts: Seq[File]): Long = {
    val reader = SparkSession.builder().getOrCreate().read.format(format).option("basePath", table.getPath)
    val hashes = reader.load(parts.map(_.getPath): _*).selectExpr("xxhash64(to_json(struct(*))) AS hash")
    hashes.selectExpr("coalesce(sum(cast(hash AS decimal(38, 0))), 0)").head().getDecimal(0).longValue
  }

  private def lines(folder: File, parts: Seq[File]): Long = {
    val partition = folder.getPath.stripPrefix(tableOf(folder).getPath).hashCode
    def hash(line: String): Long = (stringHash(line, partition).toLong << 32) + stringHash(line, ~partition)

    val read = parts.flatMap { file =>
      val bytes = new FileInputStream(file)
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
