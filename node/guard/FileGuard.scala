package gcbench.guard

import java.lang.reflect.Method
import java.net.URI

import scala.tools.asm.Type

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs._

/** Marks the guard's own use of real file systems, which is neither checked nor redirected. */
object Unguarded {
  private val flag = new ThreadLocal[AnyRef]

  def isOn: Boolean = flag.get != null

  def apply[T](work: => T): T = {
    val before = flag.get
    flag.set(this)
    try work
    finally flag.set(before)
  }
}

/** Watches Hadoop's file API: stops writes to real places, and hands calls about outputs to the [[Overlay]]. */
object FileGuard {
  private val PathType = "org/apache/hadoop/fs/Path"

  private val Mkdirs = Set("mkdir", "mkdirs", "primitiveMkdir")

  /** Their first path is only read, or is deleted by another call that is watched. */
  private val Uploads = Set("copyFromLocalFile", "moveFromLocalFile")

  private val Mutators = Mkdirs ++ Uploads ++ (
    "append appendFile completeLocalOutput concat create createBulkDelete createFile createMultipartUploader " +
      "createNewFile createNonRecursive createSnapshot createSymlink delete deleteOnExit deleteSnapshot " +
      "modifyAclEntries primitiveCreate removeAcl removeAclEntries removeDefaultAcl removeXAttr rename " +
      "renameSnapshot satisfyStoragePolicy setAcl setErasureCodingPolicy setOwner setPermission setQuota " +
      "setQuotaByStorageType setReplication setStoragePolicy setTimes setXAttr truncate unsetStoragePolicy"
  ).split(' ')

  /** Asked of a folder above an output, these must show what the job wrote below it. */
  private val SeeOutputsBelow = Mkdirs ++ Set("listStatus", "getFileStatus", "exists", "isDirectory")

  /** They write only what they need to launch the job or to buffer an upload, and remove it again. */
  private val Housekeepers = List(
    "org.apache.spark.deploy.yarn.Client.",
    "org.apache.spark.deploy.k8s.KubernetesUtils",
    "org.apache.hadoop.fs.LocalDirAllocator"
  )

  /** They make a folder for a database, which nothing needs until a table is written there. */
  private val DatabaseMakers = List("InMemoryCatalog.createDatabase", ".createDefaultDB")

  private val hasOutputs = Config.current.outputs.nonEmpty

  private val fileSystemPatch = Patch.before(isWatched)(onFileSystemCall)

  private lazy val uriField = {
    val field = classOf[Path].getDeclaredField("uri")
    field.setAccessible(true)
    field
  }

  private lazy val commonMethods: Map[(String, String), Method] = {
    val methods = classOf[FileSystem].getDeclaredMethods
    methods.foreach(_.setAccessible(true))
    methods.map(method => (method.getName, Type.getMethodDescriptor(method)) -> method).toMap
  }

  def install(): Unit = {
    // Its first use makes paths, which must not happen inside the patch of Path.
    Places.temporary
    val overlayClass = Patch.before(_.name == "getFileSystemClass") { call =>
      if (Overlay.hasScheme(call(0).asInstanceOf[String])) call.answer(classOf[Overlay])
    }
    Patcher.patch(classOf[FileSystem], fileSystemPatch, Patch.after(_.isConstructor)(onNewFileSystem), overlayClass)
    patchFileSystem(classOf[LocalFileSystem])
    patchFileSystem(classOf[RawLocalFileSystem])
    Patcher.patch(classOf[FileContext], Patch.before(isWatched)(onFileContextCall))
    Patcher.patch(classOf[Trash], Patch.before(_.name == "moveToAppropriateTrash")(onTrash))
    if (hasOutputs) {
      Patcher.patch(classOf[Path], Patch.after(_.isConstructor)(onNewPath))
      Patcher.patch(classOf[AbstractFileSystem], Patch.before(_.name == "createFileSystem")(onNewContextFileSystem))
    }
  }

  def patchFileSystem(kind: Class[_]): Unit = Patcher.patchHierarchy(kind, List(fileSystemPatch))

  /** The path as the job's file systems would take it. It is the overlay's if it lies in an output. */
  def qualify(path: Path, conf: Configuration): Path = path.getFileSystem(conf).makeQualified(path)

  def mayWrite(qualified: Path): Boolean = Overlay.owns(qualified) || Places.isOwn(Place.of(qualified.toUri))

  def check(qualified: Path): Unit = if (!mayWrite(qualified)) stop(qualified)

  /** With no outputs, reads are left as they are. */
  private def isWatched(method: Signature): Boolean = {
    val takesPath = method.takes(PathType) || method.takes("org/apache/hadoop/fs/FileStatus")
    // checkPath must go on refusing the overlay's paths, for any method that is not watched.
    val isRead = hasOutputs && method.name != "checkPath" && !method.isConstructor
    (Mutators(method.name) || isRead) && takesPath && method.isPublicOrProtected && !method.isStatic
  }

  private def onNewFileSystem(call: Call): Unit = {
    val kind = call.self.getClass
    // Hadoop makes one of every kind, only to ask for its scheme.
    def isOnlyListed = Reflect.isCalledFrom("FileSystem.loadFileSystems")
    if (!Patcher.has(kind, fileSystemPatch) && !isOnlyListed) patchFileSystem(kind)
  }

  private def onNewPath(call: Call): Unit = {
    val uri = call.self.asInstanceOf[Path].toUri
    val isReal = uri.getScheme != null && !Overlay.hasScheme(uri.getScheme) && uri.getPath != null
    if (isReal && !Unguarded.isOn && Places.isOutput(Place.of(uri))) uriField.set(call.self, Overlay.uriFor(uri))
  }

  private def onNewContextFileSystem(call: Call): Unit = {
    val uri = call(0).asInstanceOf[URI]
    if (Overlay.hasScheme(uri.getScheme)) call.answer(new OverlayForContext(uri, call(1).asInstanceOf[Configuration]))
  }

  private def onTrash(call: Call): Unit = {
    val fs = call(0).asInstanceOf[FileSystem]
    val path = fs.makeQualified(call(1).asInstanceOf[Path])
    // The real trash is no place for a trial's files, and the deletion is checked like any other.
    call.answer(fs.delete(path, true))
  }

  private def onFileSystemCall(call: Call): Unit = if (!Unguarded.isOn) {
    val fs = call.self.asInstanceOf[FileSystem]
    val real = fs match {
      case overlay: Overlay => overlay.real
      case _ => fs
    }
    val name = call.method.name
    val all = qualifyArguments(call, skipsFirst = Uploads(name), path => qualifyOn(real, path))
    val paths = if (Mutators(name)) all else all.take(1)
    val forOverlay = paths.find(Overlay.owns).orElse {
      paths.find(path => SeeOutputsBelow(name) && Places.isAboveOutput(Place.of(path.toUri)))
    }
    forOverlay match {
      case Some(path) =>
        if (Mutators(name) && !Mkdirs(name)) paths.foreach(check)
        if (fs eq real) forward(call, Overlay.serving(path, fs.getConf), paths)
      case None if paths.nonEmpty && (fs ne real) => forward(call, real, paths)
      case None => if (Mutators(name)) checkMutation(call, paths, path => fs.exists(path))
    }
  }

  /** A FileContext picks the file system by each path, so it reaches the overlay without more help. */
  private def onFileContextCall(call: Call): Unit = if (!Unguarded.isOn) {
    val context = call.self.asInstanceOf[FileContext]
    def qualified(path: Path) = path.makeQualified(context.getDefaultFileSystem.getUri, context.getWorkingDirectory)
    val paths = qualifyArguments(call, skipsFirst = false, path => rewritten(qualified(path)))
    if (Mutators(call.method.name)) checkMutation(call, paths, path => context.util.exists(path))
  }

  private def qualifyOn(fs: FileSystem, path: Path): Path = {
    // A file system that is still starting may not know its URI.
    val isComplete = path.toUri.getScheme != null || fs.getUri == null
    rewritten(if (isComplete) path else path.makeQualified(fs.getUri, fs.getWorkingDirectory))
  }

  /** A path may be older than the output that it lies in. */
  private def rewritten(path: Path): Path =
    if (!Overlay.owns(path) && Places.isOutput(Place.of(path.toUri))) new Path(path.toUri) else path

  /** Returns the call's paths, qualified. Those that turn out to be the overlay's are replaced in the call. */
  private def qualifyArguments(call: Call, skipsFirst: Boolean, qualify: Path => Path): List[Path] = {
    val byArgument = call.arguments.toList.zipWithIndex.collect {
      case (path: Path, index) =>
        val qualified = qualify(path)
        if (Overlay.owns(qualified)) call(index) = qualified
        List(qualified)
      case (paths: Array[Path], _) => if (Mutators(call.method.name)) paths.toList.map(qualify) else Nil
      case (status: FileStatus, _) if status.getPath != null => List(qualify(status.getPath))
    }
    byArgument.drop(if (skipsFirst) 1 else 0).flatten
  }

  private def forward(call: Call, to: FileSystem, paths: List[Path]): Unit =
    commonMethods.get((call.method.name, call.method.descriptor)) match {
      case Some(method) => call.answer(Reflect.invoke(method, to, call.arguments))
      case None if Mutators(call.method.name) => Stop("path", shown(paths.head), None)
      case None =>
    }

  private def checkMutation(call: Call, paths: List[Path], exists: Path => Boolean): Unit = {
    val name = call.method.name
    for (path <- paths.find(!mayWrite(_)) if !Reflect.isCalledFrom(Housekeepers: _*)) {
      if (Mkdirs(name) && (Unguarded(exists(path)) || Reflect.isCalledFrom(DatabaseMakers: _*))) call.answer(true)
      else if (name == "delete" && !Unguarded(exists(path))) call.answer(false)
      else stop(path)
    }
  }

  private def stop(path: Path): Nothing = {
    val place = Place.of(path.toUri)
    // A link that leads out of the trial's folders. --output does not follow those.
    if (Places.looksOwn(place)) Stop("path", place.canonical.path, None)
    val target = withoutWorkingNames(shown(path))
    Stop("path", target, Some(target))
  }

  private def shown(path: Path): String = {
    val uri = path.toUri
    val place = Place.of(uri)
    val authority = Option(uri.getAuthority).getOrElse("").replaceFirst("^.*:.*@", "")
    if (place.isLocal || uri.getScheme == null) place.path
    else s"${uri.getScheme.stripPrefix(Overlay.Prefix)}://$authority${place.path}"
  }

  /** Cuts off what Spark adds to the path that the job gave. */
  private def withoutWorkingNames(path: String): String =
    if (Reflect.isCalledFrom("SparkContext.setCheckpointDir")) path.take(path.lastIndexOf('/'))
    else if (Reflect.isCalledFrom("org.apache.spark.ml")) path.stripSuffix("/metadata")
    else path.replaceFirst("/(_temporary|_spark_metadata|_delta_log|\\.(spark|hive)-staging[^/]*)(/.*)?$", "")
}
