"""Prints what Spark gives, as text, for each expression of the JSON list on standard input."""

import json
import sys

from pyspark.sql import SparkSession

settings = {
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.session.timeZone": "UTC",
    # Otherwise a text that only Spark 2 could parse is an error, where the contract has null.
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
}
spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
expressions = json.load(sys.stdin)
row = spark.sql("SELECT " + ", ".join(f"cast(({text}) AS string)" for text in expressions)).first()
print(json.dumps(dict(zip(expressions, row))))
