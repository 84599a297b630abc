"""Makes the executor's JVM start many short programs."""

from pyspark import SparkContext

spark = SparkContext()
spark._jsc.sc().range(0, 1000, 1, 1000).toJavaRDD().pipe("cat").count()
spark.stop()
