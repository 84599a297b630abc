package gcbench.guard

import java.io.File
import java.nio.file.Files
import java.util.Properties

import scala.collection.mutable

import org.apache.commons.io.FileUtils

/** What a JDBC URL tells about its database. */
object Databases {
  private val InMemory = "jdbc:(derby:memory:|h2:mem:|hsqldb:mem:|sqlite:(file:)?:memory:|sqlite:$|duckdb:$).*".r
  private val InFile = "jdbc:(?:sqlite|duckdb|h2|hsqldb):(?:file:)?([^:;?~]+)(?:[;?].*)?".r
  private val EmbeddedDerby = "jdbc:derby:(?!//|memory:|classpath:|jar:|net:)(?:directory:)?([^;]*)(.*)".r
  private val DerbyName = ";\\s*databaseName=([^;]*)".r

  /** From the folder of a real Derby database to that of this JVM's copy. */
  private val copies = mutable.Map.empty[File, File]

  /** Whether it is in memory or in the trial's own folders. A copy of a real database counts as real. */
  def isOwn(url: String): Boolean = url match {
    case InMemory(_*) => true
    case InFile(path) => Places.isOwn(Place.local(new File(path)))
    case _ => derbyFolder(url, null).exists(folder => Places.isOwn(Place.local(original(folder))))
  }

  /** Without the user, the password and all other properties. */
  def shown(url: String): String = derbyFolder(url, null) match {
    case Some(folder) => "jdbc:derby:" + original(folder)
    case None =>
      val withoutLogin = url.replaceFirst("//[^/;?]*@", "//").replaceFirst("(?i)^(jdbc:oracle:\\w+:)[^@]*@", "$1@")
      withoutLogin.replaceFirst("(?s)([;?]|[:,(/](?i:user|password|pwd|uid)=).*", "")
  }

  /** Derby writes to a database merely to open it, so a real one is opened as a copy. */
  def safeToOpen(url: String, properties: Properties): String = derbyFolder(url, properties) match {
    case Some(folder) if !Places.isOwn(Place.local(folder)) =>
      val attributes = DerbyName.replaceAllIn(url.dropWhile(_ != ';'), "")
      s"jdbc:derby:${copyOf(folder)}$attributes"
    case _ => url
  }

  private def derbyFolder(url: String, properties: Properties): Option[File] = url match {
    case EmbeddedDerby(path, attributes) =>
      val inAttributes = DerbyName.findFirstMatchIn(attributes).map(_.group(1))
      val inProperties = Option(properties).flatMap(all => Option(all.getProperty("databaseName")))
      val name = Some(path.trim).filter(_.nonEmpty).orElse(inAttributes).orElse(inProperties)
      val home = new File(System.getProperty("derby.system.home", "")).getAbsoluteFile.toPath
      // "memory:x" as an attribute names a database in memory, and resolves to a folder of the trial's.
      name.map(home.resolve(_).toFile.getCanonicalFile)
    case _ => None
  }

  private def original(folder: File): File = synchronized {
    copies.collectFirst { case (real, copy) if copy == folder => real }.getOrElse(folder)
  }

  private def copyOf(real: File): File = synchronized {
    copies.getOrElseUpdate(real, makeCopy(real))
  }

  private def makeCopy(real: File): File = {
    Places.temporary.mkdirs()
    val holder = Files.createTempDirectory(Places.temporary.toPath, "gcbench-derby-").toFile.getCanonicalFile
    val copy = new File(holder, "database")
    val source = Places.copyOf(Place.local(real)).fold(real)(new File(_))
    if (source.exists) copyFolder(source, copy)
    Runtime.getRuntime.addShutdownHook(new Thread(() => FileUtils.deleteQuietly(holder)))
    copy
  }

  /** Leaves out Derby's locks, and the permissions of a source that is read-only. */
  private def copyFolder(source: File, copy: File): Unit = {
    copy.mkdir()
    for (entry <- source.listFiles if !entry.getName.endsWith(".lck")) {
      val target = new File(copy, entry.getName)
      if (entry.isDirectory) copyFolder(entry, target)
      else Files.copy(entry.toPath, target.toPath).toFile.setWritable(true)
    }
  }
}
