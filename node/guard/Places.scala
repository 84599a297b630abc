package gcbench.guard

import java.io.File
import java.net.URI
import java.util.Locale

import org.apache.hadoop.fs.Path

/** A file or folder, without the differences between ways to write its URI. An empty scheme or host matches any. */
final case class Place(scheme: String, host: String, path: String) {
  def isLocal: Boolean = scheme == "file"

  /** True of itself too. */
  def contains(other: Place): Boolean = sharesFileSystem(other) && Place.isBelow(other.path, path)

  def isAbove(other: Place): Boolean = sharesFileSystem(other) && path != other.path && Place.isBelow(other.path, path)

  def parent: Option[Place] = if (path == "/") None else Some(copy(path = path.take(path.lastIndexOf('/') max 1)))

  def name: String = path.drop(path.lastIndexOf('/') + 1)

  /** With symbolic links resolved, if it is local. */
  def canonical: Place = if (isLocal || scheme.isEmpty) copy(path = new File(path).getCanonicalPath) else this

  private def sharesFileSystem(other: Place): Boolean =
    (scheme.isEmpty || other.scheme.isEmpty || scheme == other.scheme) &&
      (host.isEmpty || other.host.isEmpty || host == other.host)
}

object Place {

  /** For a path of the [[Overlay]], the real place that it stands for. */
  def of(uri: URI): Place = {
    val scheme = Option(uri.getScheme).getOrElse("").stripPrefix(Overlay.Prefix).toLowerCase(Locale.ROOT) match {
      case "s3a" | "s3n" => "s3"
      case other => other
    }
    val host = if (scheme == "file" || uri.getAuthority == null) "" else hostIn(uri.getAuthority)
    Place(scheme, host, if (uri.getPath.length > 1) uri.getPath.stripSuffix("/") else "/")
  }

  def local(file: File): Place = Place("file", "", file.getAbsolutePath)

  /** Drops a port, and the keys that an S3 URI may hold. Azure's container@account stays whole. */
  private def hostIn(authority: String): String = {
    val colon = authority.indexOf(':')
    if (colon < 0) authority
    else if (colon < authority.lastIndexOf('@')) hostIn(authority.drop(authority.lastIndexOf('@') + 1))
    else authority.take(colon)
  }

  private def isBelow(path: String, folder: String): Boolean =
    path.startsWith(folder) && (path.length == folder.length || folder == "/" || path.charAt(folder.length) == '/')
}

/** Sorts places into the trial's own, those that `--output` redirects, and the rest. */
object Places {
  private val config = Config.current

  private def parse(path: String): Place = Place.of(new Path(path).toUri)

  private def withCanonical(place: Place): List[Place] = List(place, place.canonical).distinct

  private val scratch = parse(config.scratch)
  private val own = (scratch :: config.own.map(folder => Place.local(new File(folder)))).flatMap(withCanonical)

  /** A table's locations are added when the job first names the table. */
  @volatile private var outputs = config.outputs.flatMap(_.path).map(parse).map(tableRoot).flatMap(withCanonical)

  private val copies = for {
    output <- config.outputs
    path <- output.path.toList
    copy <- output.copy.toList
    place <- withCanonical(parse(path))
  } yield (place, copy)

  /** For the guard's own files in this JVM. */
  lazy val temporary: File = {
    val usual = new File(System.getProperty("java.io.tmpdir")).getCanonicalFile
    if (isOwn(Place.local(usual))) usual else new File(config.own.head, "local")
  }

  /** Spark finds a table's partitions by the paths of its files, so all must be on one file system. */
  private def tableRoot(place: Place): Place = if (place.name.contains("=")) tableRoot(place.parent.get) else place

  def isOwn(place: Place): Boolean = looksOwn(place.canonical)

  /** Does not follow links, and so needs no system call. */
  def looksOwn(place: Place): Boolean = own.exists(_.contains(place)) || isScratchByAnotherName(place)

  /** A mount table such as viewfs hands a write to scratch on to another file system. */
  private def isScratchByAnotherName(place: Place): Boolean =
    !scratch.isLocal && scratch.name.startsWith("gcbench-") && place.path.split('/').contains(scratch.name)

  def isOutput(place: Place): Boolean = outputs.exists(_.contains(place)) && !looksOwn(place)

  def isAboveOutput(place: Place): Boolean = outputs.exists(place.isAbove) && !looksOwn(place)

  def addOutput(place: Place): Unit = synchronized {
    if (!isOutput(place) && !looksOwn(place)) outputs ::= place
  }

  /** Where to read a real local place that this JVM cannot see. */
  def copyOf(place: Place): Option[String] = copies.collectFirst {
    case (output, copy) if place.isLocal && output.contains(place) => copy + place.path.drop(output.path.length)
  }
}
