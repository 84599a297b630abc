package gcbench.guard

import java.io.{ByteArrayOutputStream, InputStream}
import java.lang.instrument.{ClassDefinition, Instrumentation}
import java.net.URLClassLoader
import java.util.concurrent.{ConcurrentHashMap, CopyOnWriteArrayList}
import java.util.function.ObjIntConsumer

import scala.tools.asm.Opcodes

/** A method as a class file declares it. */
final case class Signature(name: String, descriptor: String, access: Int) {
  def isStatic: Boolean = (access & Opcodes.ACC_STATIC) != 0
  def isConstructor: Boolean = name == "<init>"
  def isPublicOrProtected: Boolean = (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0
  def takes(internalName: String): Boolean = descriptor.take(descriptor.indexOf(')')).contains(s"L$internalName;")
}

/** One call of a patched method. The patched code fills `slots`, and reads them back afterwards. */
final class Call(val method: Signature, slots: Array[AnyRef]) {

  /** Null in a static method, and before a constructor. */
  def self: AnyRef = slots(Call.Self)

  def apply(index: Int): AnyRef = slots(Call.FirstArgument + index)

  /** Replaces an argument, which must not be a primitive. */
  def update(index: Int, value: AnyRef): Unit = slots(Call.FirstArgument + index) = value

  def arguments: Array[AnyRef] = java.util.Arrays.copyOfRange(slots, Call.FirstArgument, slots.length)

  def result: AnyRef = slots(Call.Result)

  /** Makes the method return this value. Before a method, its own code is then skipped. */
  def answer(value: Any): Unit = {
    slots(Call.Result) = value.asInstanceOf[AnyRef]
    slots(Call.IsAnswered) = java.lang.Boolean.TRUE
  }
}

object Call {
  final val Self = 0
  final val Result = 1
  final val IsAnswered = 2
  final val FirstArgument = 3
}

/** Code to run before or after the methods that `matches` picks. After a method, its arguments are not at hand. */
final class Patch(val isBefore: Boolean, val matches: Signature => Boolean, val run: Call => Unit)

object Patch {
  def before(matches: Signature => Boolean)(run: Call => Unit): Patch = new Patch(true, matches, run)
  def after(matches: Signature => Boolean)(run: Call => Unit): Patch = new Patch(false, matches, run)
}

/** What patched code calls. It finds this class by name and knows only its JDK interface, so any loader will do. */
final class Hook extends ObjIntConsumer[Array[AnyRef]] {
  override def accept(slots: Array[AnyRef], site: Int): Unit = {
    val (method, patch) = Patcher.sites.get(site)
    patch.run(new Call(method, slots))
  }
}

/** Redefines single classes. A ClassFileTransformer would copy every class that the JVM loads to the measured heap. */
object Patcher {
  @volatile var instrumentation: Instrumentation = _

  /** Each patched method passes its index in this list to [[Hook]]. */
  val sites = new CopyOnWriteArrayList[(Signature, Patch)]

  private val applied = new ConcurrentHashMap[Class[_], List[Patch]]

  /** The first of these classes that exists, since some have moved between Spark's versions. */
  def find(names: String*): Option[Class[_]] = {
    def load(name: String): Option[Class[_]] =
      try Some(Class.forName(name, false, ClassLoader.getSystemClassLoader))
      catch { case _: ClassNotFoundException => None }
    names.flatMap(load(_)).headOption
  }

  def named(names: String*): Class[_] = find(names: _*).getOrElse(fail(s"there is no class ${names.last}"))

  /** Fails unless each patch finds a method. */
  def patch(target: Class[_], patches: Patch*): Unit = {
    val used = redefine(target, patches.toList)
    if (!patches.forall(used.contains)) fail(s"${target.getName} lacks a method that the guard must watch")
  }

  /** Patches whichever of the methods a class and its superclasses have, once. */
  def patchHierarchy(target: Class[_], patches: List[Patch]): Unit =
    if (target != null && target != classOf[Object] && !has(target, patches.head)) synchronized {
      patchHierarchy(target.getSuperclass, patches)
      if (!has(target, patches.head)) redefine(target, patches)
    }

  def has(target: Class[_], patch: Patch): Boolean = applied.getOrDefault(target, Nil).contains(patch)

  /** Returns the patches that found a method. It starts from the class file, so earlier patches are applied again. */
  private def redefine(target: Class[_], added: List[Patch]): List[Patch] = synchronized {
    val patches = applied.getOrDefault(target, Nil) ++ added
    var used = List.empty[Patch]
    def addSite(method: Signature, patch: Patch): Int = {
      used ::= patch
      sites.add((method, patch))
      sites.size - 1
    }
    val bytes = Bytecode.rewrite(classFile(target), patches, addSite)
    if (added.exists(used.contains)) instrumentation.redefineClasses(new ClassDefinition(target, bytes))
    applied.put(target, patches)
    used
  }

  private def classFile(target: Class[_]): Array[Byte] = {
    val name = target.getName.replace('.', '/') + ".class"
    // A loader that prefers its own jars may have a parent with another version of the class.
    val inOwnJars = target.getClassLoader match {
      case loader: URLClassLoader => Option(loader.findResource(name))
      case _ => None
    }
    val url = inOwnJars.orElse(Option(target.getResource("/" + name)))
    readAll(url.getOrElse(fail(s"${target.getName} has no class file")).openStream())
  }

  private def readAll(stream: InputStream): Array[Byte] =
    try {
      val bytes = new ByteArrayOutputStream(stream.available())
      val buffer = new Array[Byte](4096)
      var count = stream.read(buffer)
      while (count >= 0) {
        bytes.write(buffer, 0, count)
        count = stream.read(buffer)
      }
      bytes.toByteArray
    } finally stream.close()

  private def fail(reason: String): Nothing = throw new IllegalStateException(
    s"gcbench's write guard does not fit this job: $reason. Pass --allow-real-writes to run without the guard."
  )
}
