package gcbench.guard

import java.util.Locale

/** Tells from its words alone whether SQL of any dialect only reads. In doubt, it does not. */
object Sql {
  private val CommentOrQuoted = """(?s)--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]""".r
  private val Queries = Set("select", "with", "values", "table", "explain")
  private val Descriptions = Set("show", "describe", "desc")
  private val WritingWords = "insert update delete merge into create drop exec nextval setval".split(' ').toSet
  private val AboutTheSession = (
    "(use|commit|rollback|savepoint|alter session|start transaction)( .*)?|" +
      "begin( transaction| work| read only)?|set (?!global|persist|password|default role).*"
  ).r

  private val Name = """((?:[\w$#]+|"[^"]+"|`[^`]+`|\[[^\]]+\]|\.)+)"""
  private val Target = ("""(?is)\s*(?:insert\s+into|merge\s+into|update|delete\s+from|truncate(?:\s+table)?|""" +
    """(?:create|drop|alter)\s+table(?:\s+if(?:\s+not)?\s+exists)?)\s+""" + Name).r

  def onlyReads(sql: String): Boolean =
    CommentOrQuoted.replaceAllIn(sql, " ").toLowerCase(Locale.ROOT).split(';').forall { statement =>
      val words = statement.replaceAll("\\bfor\\s+update\\b", " ").split("[^\\w$]+").filter(_.nonEmpty)
      def isAboutTheSession = AboutTheSession.pattern.matcher(words.mkString(" ")).matches
      // SQL Server needs no semicolon between statements, so a harmless start is not enough.
      if (words.isEmpty || Descriptions(words.head)) true
      else (Queries(words.head) || isAboutTheSession) && !words.exists(WritingWords)
    }

  /** The table that a statement changes, if that is plain. The rest of the statement may hold secrets. */
  def tableOf(sql: String): Option[String] = Target.findPrefixMatchOf(sql).map(_.group(1))
}
