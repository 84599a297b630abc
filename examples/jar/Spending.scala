package com.example

import org.apache.spark.sql.SparkSession

/** Sums what each user spent. Arguments: the folder of visits, and a new folder for the sums. */
object Spending {
  def main(args: Array[String]): Unit = {
    val spark = SparkSession.builder().appName("spending").getOrCreate().sparkContext
    val purchases = spark.textFile(args(0)).map(_.split(',')).map(fields => (fields(0), fields(3).toLong))
    purchases.groupByKey().map { case (user, cents) => s"$user,${cents.sum}" }.saveAsTextFile(args(1))
    spark.stop()
  }
}
