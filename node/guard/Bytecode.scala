package gcbench.guard

import scala.tools.asm.{ClassReader, ClassVisitor, ClassWriter, Label, MethodVisitor, Opcodes, Type}
import scala.tools.asm.Opcodes._

/** Adds calls of [[Hook]] to a class file, with the copy of ASM that Spark's Scala compiler holds. */
object Bytecode {
  private val NewestApi = classOf[Opcodes].getFields.filter(_.getName.matches("ASM\\d")).map(_.getInt(null)).max
  private val MajorVersionOffset = 7
  private val AddedStack = 6

  /** `addSite` gives the number by which a method names itself and its patch to the hook. */
  def rewrite(original: Array[Byte], patches: List[Patch], addSite: (Signature, Patch) => Int): Array[Byte] = {
    // ASM refuses a class of a JDK that is newer than itself, though it can copy one.
    val version = original(MajorVersionOffset)
    original(MajorVersionOffset) = math.min(version.toInt, V11).toByte
    val reader = new ClassReader(original)
    val writer = new ClassWriter(reader, 0)
    val visitor = new ClassVisitor(NewestApi, writer) {
      override def visitMethod(
          access: Int,
          name: String,
          descriptor: String,
          generics: String,
          exceptions: Array[String]
      ): MethodVisitor = {
        val plain = super.visitMethod(access, name, descriptor, generics, exceptions)
        val method = Signature(name, descriptor, access)
        val hasOwnCode = (access & (ACC_ABSTRACT | ACC_NATIVE | ACC_BRIDGE)) == 0
        val matching = if (hasOwnCode) patches.filter(_.matches(method)) else Nil
        val (before, after) = matching.partition(_.isBefore)
        if (matching.isEmpty) plain
        else new Patched(plain, method, before.map(addSite(method, _)), after.map(addSite(method, _)), version >= V1_6)
      }
    }
    reader.accept(visitor, 0)
    val bytes = writer.toByteArray
    bytes(MajorVersionOffset) = version
    bytes
  }

  /** The added code keeps the slots of a [[Call]] on the stack, so the method's own locals and frames stay valid. */
  private final class Patched(
      out: MethodVisitor,
      method: Signature,
      before: List[Int],
      after: List[Int],
      hasFrames: Boolean
  ) extends MethodVisitor(NewestApi, out) {
    private val parameters = Type.getArgumentTypes(method.descriptor)
    private val locals = parameters.scanLeft(if (method.isStatic) 0 else 1)(_ + _.getSize)
    private val returned = Type.getReturnType(method.descriptor)

    override def visitCode(): Unit = {
      out.visitCode()
      for (site <- before) {
        newSlots(parameters.length)
        if (!method.isStatic && !method.isConstructor) storeLocal(Call.Self, Type.getType(classOf[Object]), 0)
        for (index <- parameters.indices) storeLocal(Call.FirstArgument + index, parameters(index), locals(index))
        callHook(site)
        for (index <- parameters.indices if !isPrimitive(parameters(index))) {
          out.visitInsn(DUP)
          load(Call.FirstArgument + index, parameters(index))
          out.visitVarInsn(ASTORE, locals(index))
        }
        if (!method.isConstructor) returnIfAnswered()
        out.visitInsn(POP)
      }
    }

    override def visitInsn(opcode: Int): Unit = {
      if (opcode == ARETURN || opcode == RETURN) for (site <- after) {
        if (opcode == RETURN) out.visitInsn(ACONST_NULL)
        storeResultInNewSlots()
        if (!method.isStatic) storeLocal(Call.Self, Type.getType(classOf[Object]), 0)
        callHook(site)
        load(Call.Result, returned)
      }
      out.visitInsn(opcode)
    }

    override def visitMaxs(stack: Int, localCount: Int): Unit = out.visitMaxs(stack + AddedStack, localCount)

    private def push(number: Int): Unit = out.visitLdcInsn(Int.box(number))

    private def newSlots(argumentCount: Int): Unit = {
      push(Call.FirstArgument + argumentCount)
      out.visitTypeInsn(ANEWARRAY, "java/lang/Object")
    }

    private def storeResultInNewSlots(): Unit = {
      newSlots(0)
      out.visitInsn(DUP_X1)
      out.visitInsn(SWAP)
      push(Call.Result)
      out.visitInsn(SWAP)
      out.visitInsn(AASTORE)
    }

    private def storeLocal(slot: Int, kind: Type, local: Int): Unit = {
      out.visitInsn(DUP)
      push(slot)
      out.visitVarInsn(kind.getOpcode(ILOAD), local)
      if (isPrimitive(kind)) out.visitMethodInsn(INVOKESTATIC, box(kind), "valueOf", s"($kind)L${box(kind)};", false)
      out.visitInsn(AASTORE)
    }

    /** Replaces the slots on the stack by the value of one. */
    private def load(slot: Int, kind: Type): Unit = {
      push(slot)
      out.visitInsn(AALOAD)
      if (kind.getSort == Type.VOID) out.visitInsn(POP)
      else if (!isPrimitive(kind)) out.visitTypeInsn(CHECKCAST, kind.getInternalName)
      else {
        out.visitTypeInsn(CHECKCAST, box(kind))
        out.visitMethodInsn(INVOKEVIRTUAL, box(kind), kind.getClassName + "Value", s"()$kind", false)
      }
    }

    /** `((ObjIntConsumer) Class.forName(hook, true, systemLoader).newInstance()).accept(slots, site)` */
    private def callHook(site: Int): Unit = {
      val (loader, consumer) = ("java/lang/ClassLoader", "java/util/function/ObjIntConsumer")
      val forName = s"(Ljava/lang/String;ZL$loader;)Ljava/lang/Class;"
      out.visitInsn(DUP)
      out.visitLdcInsn(classOf[Hook].getName)
      out.visitInsn(ICONST_1)
      out.visitMethodInsn(INVOKESTATIC, loader, "getSystemClassLoader", s"()L$loader;", false)
      out.visitMethodInsn(INVOKESTATIC, "java/lang/Class", "forName", forName, false)
      out.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Class", "newInstance", "()Ljava/lang/Object;", false)
      out.visitTypeInsn(CHECKCAST, consumer)
      out.visitInsn(SWAP)
      push(site)
      out.visitMethodInsn(INVOKEINTERFACE, consumer, "accept", "(Ljava/lang/Object;I)V", true)
    }

    private def returnIfAnswered(): Unit = {
      val proceed = new Label
      out.visitInsn(DUP)
      push(Call.IsAnswered)
      out.visitInsn(AALOAD)
      out.visitJumpInsn(IFNULL, proceed)
      load(Call.Result, returned)
      out.visitInsn(returned.getOpcode(IRETURN))
      out.visitLabel(proceed)
      if (hasFrames) out.visitFrame(F_SAME1, 0, null, 1, Array[AnyRef]("[Ljava/lang/Object;"))
    }
  }

  private def isPrimitive(kind: Type): Boolean = kind.getSort < Type.ARRAY

  private def box(kind: Type): String = kind.getSort match {
    case Type.INT => "java/lang/Integer"
    case Type.CHAR => "java/lang/Character"
    case _ => "java/lang/" + kind.getClassName.capitalize
  }
}
