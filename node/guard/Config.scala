package gcbench.guard

import com.fasterxml.jackson.core.{JsonFactory, JsonParser, JsonToken}

/** One `--output`. `copy` holds what the real local path does, for a container that cannot see the real one. */
final case class Output(name: String, path: Option[String], copy: Option[String])

/** A value that must stay in a Spark property that is a list. */
final case class Required(property: String, separator: String, value: String)

/** What gcbench tells the guard, in guard.json.
  *
  * @param own     local folders where the job may write
  * @param scratch the Hadoop path that takes the writes to outputs
  * @param record  the file that lists the writes that were stopped
  */
final case class Config(
    own: List[String],
    scratch: String,
    record: String,
    outputs: List[Output],
    required: List[Required]
)

object Config {
  @volatile var current: Config = _

  private type Fields = Map[String, Any]

  def parse(json: String): Config = {
    val parser = new JsonFactory().createParser(json)
    parser.nextToken()
    val root = readValue(parser).asInstanceOf[Fields]
    def list[T](name: String): List[T] = root.getOrElse(name, Nil).asInstanceOf[List[T]]
    def optional(fields: Fields, name: String): Option[String] = fields.get(name).map(_.toString)
    def text(fields: Fields, name: String): String = fields(name).toString

    val outputs = list[Fields]("outputs").map { output =>
      Output(text(output, "name"), optional(output, "path"), optional(output, "copy"))
    }
    val required = list[Fields]("required").map { entry =>
      Required(text(entry, "property"), text(entry, "separator"), text(entry, "value"))
    }
    Config(list[String]("own"), text(root, "scratch"), text(root, "record"), outputs, required)
  }

  /** Null fields are left out. Jackson's object mapper would load hundreds of classes into a measured JVM. */
  private def readValue(parser: JsonParser): Any = parser.getCurrentToken match {
    case JsonToken.START_OBJECT =>
      var fields: Fields = Map.empty
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        val name = parser.getText
        if (parser.nextToken() != JsonToken.VALUE_NULL) fields += name -> readValue(parser)
      }
      fields
    case JsonToken.START_ARRAY =>
      var items = List.empty[Any]
      while (parser.nextToken() != JsonToken.END_ARRAY) items ::= readValue(parser)
      items.reverse
    case _ => parser.getText
  }
}
