package gcbench.agent

/** Starts Spark and stops it, so that a class-data archive can record what that loads. It runs no job: classes that
  * are first needed inside a measured span must load as they would without gcbench.
  */
object StartUp {
  def main(args: Array[String]): Unit = org.apache.spark.sql.SparkSession.builder().getOrCreate().stop()
}
