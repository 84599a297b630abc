package gcbench.guard

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileStatus, FileUtil, Path}
import org.apache.spark.sql.catalyst.catalog._
import org.apache.spark.sql.catalyst.catalog.CatalogTypes.TablePartitionSpec

/** Does for a private table what Hive does at the end of an INSERT or LOAD: moves the staged files into place. */
final class HiveLoader(catalog: ExternalCatalog, table: CatalogTable, conf: Configuration) {
  private val name = table.identifier.table

  def loadTable(source: Path, replaces: Boolean, keepsSource: Boolean): Unit =
    load(source, new Path(table.location), replaces, keepsSource)

  def loadPartition(source: Path, spec: TablePartitionSpec, replaces: Boolean, keepsSource: Boolean): Unit = {
    val whole = table.partitionColumnNames.map(column => column -> valueIn(spec, column)).toMap
    if (catalog.getPartitionOption(table.database, name, whole).isEmpty) {
      val root = new Path(table.location)
      val folder = ExternalCatalogUtils.generatePartitionPath(whole, table.partitionColumnNames, root)
      val partition = CatalogTablePartition(whole, table.storage.copy(locationUri = Some(folder.toUri)))
      catalog.createPartitions(table.database, name, Seq(partition), true)
    }
    load(source, new Path(catalog.getPartition(table.database, name, whole).location), replaces, keepsSource)
  }

  /** A column with an empty value in `spec` takes its values from the `column=value` folders in `source`. */
  def loadDynamicPartitions(source: Path, spec: TablePartitionSpec, replaces: Boolean): Unit =
    table.partitionColumnNames.find(valueIn(spec, _).isEmpty) match {
      case None => loadPartition(source, spec, replaces, keepsSource = false)
      case Some(column) =>
        for (folder <- visible(source) if folder.isDirectory) {
          val value = ExternalCatalogUtils.unescapePathName(folder.getPath.getName.split("=", 2).last)
          val others = spec.filterNot(_._1.equalsIgnoreCase(column))
          loadDynamicPartitions(folder.getPath, others + (column -> value), replaces)
        }
    }

  private def valueIn(spec: TablePartitionSpec, column: String): String =
    spec.find(_._1.equalsIgnoreCase(column)).fold("") { case (_, value) =>
      if (value == null) ExternalCatalogUtils.DEFAULT_PARTITION_NAME else value
    }

  /** Hidden names are left alone: the staging folder, which lies inside the table's, is one. */
  private def visible(folder: Path): Seq[FileStatus] = {
    val fs = folder.getFileSystem(conf)
    val entries = if (fs.exists(folder)) fs.listStatus(folder).toList else Nil
    entries.filterNot(entry => entry.getPath.getName.matches("\\..*|_[^=]*"))
  }

  private def load(source: Path, folder: Path, replaces: Boolean, keepsSource: Boolean): Unit = {
    val (sourceFs, fs) = (source.getFileSystem(conf), folder.getFileSystem(conf))
    val matches = if (sourceFs.exists(source)) List(source) else sourceFs.globStatus(source).toList.map(_.getPath)
    val files = matches.flatMap(visible).map(_.getPath)
    if (replaces) for (old <- visible(folder)) fs.delete(old.getPath, true)
    fs.mkdirs(folder)
    for (file <- files) {
      val names = Iterator(file.getName) ++ Iterator.from(1).map(number => s"copy_${number}_${file.getName}")
      val target = names.map(new Path(folder, _)).find(!fs.exists(_)).get
      val isMoved = !keepsSource && sourceFs.getUri == fs.getUri && fs.rename(file, target)
      if (!isMoved) FileUtil.copy(sourceFs, file, fs, target, !keepsSource, conf)
    }
  }
}
