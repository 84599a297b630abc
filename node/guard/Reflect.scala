package gcbench.guard

import java.lang.reflect.{InvocationTargetException, Method}

/** Reaches what Spark keeps private, or has moved between versions. */
object Reflect {

  /** The first of these fields that the object has. The arguments of a case class are fields too. */
  def find[T](owner: AnyRef, names: String*): Option[T] = {
    val declared = lineage(owner.getClass).flatMap(_.getDeclaredFields)
    // Scala puts the class's name before that of a private field which another class uses.
    val fields = names.flatMap(name => declared.find(field => field.getName.split("\\$\\$").last == name))
    fields.headOption.map { field =>
      field.setAccessible(true)
      field.get(owner).asInstanceOf[T]
    }
  }

  def field[T](owner: AnyRef, names: String*): T = find[T](owner, names: _*).getOrElse {
    throw new IllegalStateException(s"gcbench's write guard finds no ${names.head} in ${owner.getClass.getName}")
  }

  /** Throws what the method throws, without a wrapper. */
  def invoke(method: Method, owner: AnyRef, arguments: Array[AnyRef]): AnyRef =
    try method.invoke(owner, arguments: _*)
    catch { case wrapper: InvocationTargetException => throw wrapper.getCause }

  def lineage(start: Class[_]): List[Class[_]] = if (start == null) Nil else start :: lineage(start.getSuperclass)

  /** Whether a method on this thread's stack has one of these in its `package.Class.method`. It is slow. */
  def isCalledFrom(parts: String*): Boolean = new Throwable().getStackTrace.exists { frame =>
    val method = frame.getClassName + "." + frame.getMethodName
    parts.exists(method.contains(_))
  }
}
