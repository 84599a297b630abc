package gcbench.guard

import java.util.Locale

/** Matches tables and topics with the names that `--output` was given. */
object Names {
  private val typed = Config.current.outputs.map(_.name)
  private val tables = typed.map(plain(_).stripPrefix("spark_catalog."))

  /** Without case and quotes. */
  def plain(name: String): String = name.trim.toLowerCase(Locale.ROOT).filterNot("`\"[]".contains(_))

  def hasTable(database: String, table: String): Boolean =
    List(table, s"$database.$table", s"$database.*").exists(name => tables.contains(plain(name)))

  def hasTableIn(database: String): Boolean = tables.exists(_.startsWith(plain(database) + "."))

  def hasJdbcTable(url: String, table: String): Boolean = {
    val (schema, name) = table.splitAt(table.lastIndexOf('.') + 1)
    val urls = typed.filter(_.startsWith("jdbc:")).map(Databases.shown)
    hasTable(schema.stripSuffix("."), name) || urls.contains(Databases.shown(url))
  }

  def hasTopic(topic: String): Boolean = typed.contains(topic)
}
