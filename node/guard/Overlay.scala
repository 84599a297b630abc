package gcbench.guard

import java.io.{FileNotFoundException, IOException}
import java.net.URI
import java.util.EnumSet

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs._
import org.apache.hadoop.fs.permission.FsPermission
import org.apache.hadoop.util.Progressable

/** A copy-on-write view of a real file system: `gcbench-hdfs://host/a` shows `hdfs://host/a` as the job has left it.
  *
  * What the job writes lies in `SCRATCH/files/SCHEME/HOST/a`. Deleting something real leaves a marker below
  * `SCRATCH/_deleted`, which hides it and all below it for good. There is no other state, so all JVMs agree, and so
  * does sitecustomize.py. Under a scheme of its own, a store's special committer cannot find the real place.
  */
final class Overlay extends FileSystem {
  private val MarkerSuffix = ".gcbench-deleted"

  private var uri: URI = _
  private var scratch: FileSystem = _
  private var scratchRoot: URI = _

  /** This class only ever reads from it. */
  var real: FileSystem = _

  override def initialize(name: URI, conf: Configuration): Unit = Unguarded {
    super.initialize(name, conf)
    setConf(conf)
    // Instances of its own, since a job may close the shared ones.
    val realScheme = name.getScheme.stripPrefix(Overlay.Prefix)
    real = FileSystem.newInstance(new URI(realScheme, name.getAuthority, "/", null, null), conf)
    uri = new URI(name.getScheme, real.getUri.getAuthority, "/", null, null)
    scratchRoot = new Path(Config.current.scratch).toUri
    scratch = FileSystem.newInstance(scratchRoot, conf) match {
      // Python's writes would leave checksum files out of date.
      case local: LocalFileSystem => local.getRawFileSystem
      case other => other
    }
  }

  override def getUri: URI = uri
  override def getScheme: String = uri.getScheme
  override def getWorkingDirectory: Path = real.getWorkingDirectory
  override def setWorkingDirectory(folder: Path): Unit = real.setWorkingDirectory(folder)
  override def getHomeDirectory: Path = real.getHomeDirectory
  override def getCanonicalServiceName: String = null
  override def getDefaultBlockSize: Long = scratch.getDefaultBlockSize(new Path(scratchRoot))
  override def getDefaultReplication: Short = scratch.getDefaultReplication(new Path(scratchRoot))

  /** Real paths are welcome: [[FileGuard]] passes those on to their own file system. */
  override protected def checkPath(path: Path): Unit = ()

  override def getFileStatus(path: Path): FileStatus = {
    val place = placeOf(path)
    val status = Unguarded {
      // A folder above an output keeps its real owner and permissions.
      if (Overlay.owns(path)) writtenStatus(place).orElse(realStatus(place))
      else realStatus(place).orElse(writtenStatus(place))
    }
    status match {
      case Some(found) if !Overlay.owns(path) && Place.of(found.getPath.toUri) == place => found
      case Some(found) => renamed(found, qualified(path))
      case None => throw new FileNotFoundException(s"File $path does not exist")
    }
  }

  override def listStatus(path: Path): Array[FileStatus] = {
    val status = getFileStatus(path)
    if (!status.isDirectory) return Array(status)
    val folder = qualified(path).toUri
    for (child <- Unguarded(children(placeOf(path)))) yield {
      renamed(child, new Path(folder.getScheme, folder.getAuthority, folder.getPath + "/" + child.getPath.getName))
    }
  }

  override def open(path: Path, bufferSize: Int): FSDataInputStream = Unguarded {
    val place = placeOf(path)
    if (scratch.exists(written(place))) scratch.open(written(place), bufferSize)
    else if (isDeleted(place)) throw new FileNotFoundException(s"File $path does not exist")
    else real.open(original(place), bufferSize)
  }

  override def getFileBlockLocations(file: FileStatus, start: Long, length: Long): Array[BlockLocation] = Unguarded {
    val place = placeOf(file.getPath)
    if (scratch.exists(written(place))) scratch.getFileBlockLocations(written(place), start, length)
    else real.getFileBlockLocations(original(place), start, length)
  }

  override def create(
      path: Path,
      permission: FsPermission,
      overwrite: Boolean,
      bufferSize: Int,
      replication: Short,
      blockSize: Long,
      progress: Progressable
  ): FSDataOutputStream = Unguarded {
    val place = placeOf(path)
    if (realStatus(place).exists(_.isDirectory || !overwrite)) throw new FileAlreadyExistsException(s"$path exists")
    scratch.create(written(place), overwrite, bufferSize, replication, blockSize, progress)
  }

  override def createNonRecursive(
      path: Path,
      permission: FsPermission,
      flags: EnumSet[CreateFlag],
      bufferSize: Int,
      replication: Short,
      blockSize: Long,
      progress: Progressable
  ): FSDataOutputStream =
    create(path, permission, flags.contains(CreateFlag.OVERWRITE), bufferSize, replication, blockSize, progress)

  override def append(path: Path, bufferSize: Int, progress: Progressable): FSDataOutputStream = Unguarded {
    copyToScratch(placeOf(path))
    scratch.append(written(placeOf(path)), bufferSize, progress)
  }

  override def truncate(path: Path, length: Long): Boolean = Unguarded {
    copyToScratch(placeOf(path))
    scratch.truncate(written(placeOf(path)), length)
  }

  override def mkdirs(path: Path, permission: FsPermission): Boolean = Unguarded {
    realStatus(placeOf(path)) match {
      case Some(status) if status.isDirectory => true
      case Some(_) => throw new FileAlreadyExistsException(s"$path is a file")
      case None => scratch.mkdirs(written(placeOf(path)))
    }
  }

  override def delete(path: Path, recursive: Boolean): Boolean = Unguarded {
    val place = placeOf(path)
    if (!recursive && children(place).nonEmpty) throw new IOException(s"Directory $path is not empty")
    val wasReal = hideReal(place)
    scratch.delete(written(place), true) || wasReal
  }

  override def rename(source: Path, destination: Path): Boolean = {
    if (!exists(source)) return false
    // The local file system replaces a file or an empty folder, as rename(2) does. The others never replace.
    val replaces = placeOf(destination).isLocal
    val isFolder = exists(destination) && getFileStatus(destination).isDirectory
    val takesItsPlace = isFolder && replaces && getFileStatus(source).isDirectory && listStatus(destination).isEmpty
    val target = if (isFolder && !takesItsPlace) new Path(destination, source.getName) else destination
    val (from, to) = (placeOf(source), placeOf(target))
    if (from == to || source == destination) return true
    if (from.contains(to)) return false
    if (exists(target)) {
      if (!replaces || (getFileStatus(target).isDirectory && !takesItsPlace)) return false
      delete(target, true)
    }
    if (!Overlay.owns(source) || !Overlay.owns(target)) FileUtil.copy(this, source, this, target, true, getConf)
    else Unguarded {
      copyToScratch(from)
      hideReal(from)
      scratch.mkdirs(written(to).getParent)
      scratch.rename(written(from), written(to))
    }
  }

  private def qualified(path: Path): Path =
    path.makeQualified(if (Overlay.owns(path)) uri else real.getUri, getWorkingDirectory)

  private def placeOf(path: Path): Place = Place.of(uri).copy(path = Place.of(qualified(path).toUri).path)

  /** The local file system's statuses would start a process for each file, if asked for permissions. */
  private def renamed(status: FileStatus, path: Path): FileStatus = {
    val (user, time) = (System.getProperty("user.name"), status.getModificationTime)
    val (length, blockSize) = (status.getLen, status.getBlockSize)
    new FileStatus(length, status.isDirectory, status.getReplication, blockSize, time, time, null, user, user, path)
  }

  // All that follows must run unguarded.

  private def original(place: Place): Path =
    new Path(real.getUri.getScheme, real.getUri.getAuthority, Places.copyOf(place).getOrElse(place.path))

  private def inScratch(area: String, place: Place, suffix: String = ""): Path = {
    val host = if (place.host.isEmpty) "-" else place.host
    val path = s"${scratchRoot.getPath}/$area/${place.scheme}/$host${place.path}$suffix"
    new Path(scratchRoot.getScheme, scratchRoot.getAuthority, path)
  }

  private def written(place: Place): Path = inScratch("files", place)

  private def marker(place: Place): Path = inScratch("_deleted", place, MarkerSuffix)

  private def isDeleted(place: Place): Boolean = {
    def isMarked(place: Place): Boolean = scratch.exists(marker(place)) || place.parent.exists(isMarked)
    scratch.exists(inScratch("_deleted", place.copy(path = "/"))) && isMarked(place)
  }

  private def ifFound[T](lookUp: => T): Option[T] =
    try Some(lookUp)
    catch { case _: FileNotFoundException => None }

  private def writtenStatus(place: Place): Option[FileStatus] = ifFound(scratch.getFileStatus(written(place)))

  private def realStatus(place: Place): Option[FileStatus] =
    ifFound(real.getFileStatus(original(place))).filter(_ => !isDeleted(place))

  private def listInScratch(folder: Path): Array[FileStatus] =
    ifFound(scratch.listStatus(folder)).getOrElse(Array.empty[FileStatus])

  private def realChildren(place: Place): Array[FileStatus] =
    if (!realStatus(place).exists(_.isDirectory)) Array.empty
    else {
      val markers = listInScratch(inScratch("_deleted", place)).map(_.getPath.getName).toSet
      real.listStatus(original(place)).filterNot(child => markers(child.getPath.getName + MarkerSuffix))
    }

  private def children(place: Place): Array[FileStatus] = {
    val isWrittenFolder = writtenStatus(place).exists(_.isDirectory)
    val own = if (isWrittenFolder) listInScratch(written(place)) else Array.empty[FileStatus]
    val names = own.map(_.getPath.getName).toSet
    (own ++ realChildren(place).filterNot(child => names(child.getPath.getName))).sortBy(_.getPath.getName)
  }

  /** False if there was nothing real to hide. */
  private def hideReal(place: Place): Boolean = {
    val isThere = realStatus(place).nonEmpty
    if (isThere) scratch.create(marker(place), true).close()
    isThere
  }

  private def copyToScratch(place: Place): Unit = for (status <- realStatus(place)) {
    if (status.isDirectory) {
      scratch.mkdirs(written(place))
      for (child <- realChildren(place)) copyToScratch(place.copy(path = place.path + "/" + child.getPath.getName))
    } else if (writtenStatus(place).isEmpty) {
      FileUtil.copy(real, original(place), scratch, written(place), false, getConf)
    }
  }
}

object Overlay {
  final val Prefix = "gcbench-"

  def hasScheme(scheme: String): Boolean = scheme != null && scheme.startsWith(Prefix)

  def owns(path: Path): Boolean = hasScheme(path.toUri.getScheme)

  def uriFor(uri: URI): URI = if (hasScheme(uri.getScheme)) uri else new URI(Prefix + uri)

  def serving(qualified: Path, conf: Configuration): FileSystem =
    FileSystem.get(uriFor(qualified.toUri), if (conf == null) new Configuration else conf)
}

/** The overlay for Hadoop's other file API, FileContext, which streaming checkpoints use. */
final class OverlayForContext(uri: URI, conf: Configuration)
    extends DelegateToFileSystem(uri, new Overlay, conf, uri.getScheme, false) {
  override def getUriDefaultPort: Int = -1

  /** Hadoop's rule is that of HDFS, which allows no colon. */
  override def isValidName(name: String): Boolean = true
}
