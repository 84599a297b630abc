package gcbench.guard

import java.util.Locale

/** Tells from its words alone whether SQL of any dialect only reads. In doubt, it does not. */
object Sql {
  private val CommentOrQuoted = """(?s)--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]""".r
  private val Queries = Set("select", "with", "values", "table", "explain")
  private val WritingWords = Set("insert", "update", "delete", "merge", "into", "create", "drop", "nextval", "setval")
  private val AboutTheSession = (
    "(show|describe|desc|use|commit|rollback|savepoint|alter session|start transaction)( .*)?|" +
      "begin( transaction| work| read only)?|set (?!global|persist|password|default role).*"
  ).r

  private val Name = """((?:[\w$#]+|"[^"]+"|`[^`]+`|\[[^\]]+\]|\.)+)"""
  private val Target = ("""(?is)\s*(?:insert\s+into|merge\s+into|update|delete\s+from|truncate(?:\s+table)?|""" +
    """(?:create|drop|alter)\s+table(?:\s+if(?:\s+not)?\s+exists)?)\s+""" + Name).r

  def onlyReads(sql: String): Boolean =
    CommentOrQuoted.replaceAllIn(sql, " ").toLowerCase(Locale.ROOT).split(';').forall { statement =>
      val words = statement.replaceAll("\\bfor\\s+update\\b", " ").split("[^\\w$]+").filter(_.nonEmpty)
      if (words.isEmpty) true
      else if (Queries(words.head)) !words.exists(WritingWords)
      else AboutTheSession.pattern.matcher(words.mkString(" ")).matches
    }

  /** The table that a statement changes, if that is plain. The rest of the statement may hold secrets. */
  def tableOf(sql: String): Option[String] = Target.findPrefixMatchOf(sql).map(_.group(1))
}
