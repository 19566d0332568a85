"""Has Spark read a bank's data file or folder as one machine reads it."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.types import StringType, StructField, StructType

from hanse._core import Error
from hanse.spark import _native

PART = "_hanse_part"


def read_files(spark: SparkSession, files: _native.StoredRows) -> DataFrame:
    """The rows, each with the path of its part in the column PART."""
    spark = spark.newSession()
    spark.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", "false")  # A key 007 is not 7.
    spark.conf.set("spark.sql.session.timeZone", _zone_of(files))
    # Otherwise the division into partitions follows the number of executors that have started so far.
    spark.conf.set("spark.sql.files.minPartitionNum", "16")
    paths = ["file://" + re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", str(part)) for part in files.parts]
    reader = spark.read.option("basePath", "file://" + files.base) if files.base else spark.read
    if files.parquet:
        frame = reader.parquet(*paths)
    else:  # Every cell stays text for the native reader. Only with multiLine does Spark keep to RFC 4180.
        names = [name.lower() for name in files.columns]
        fields = [
            StructField(name if name and names.count(name.lower()) == 1 else f"_c{index}", StringType())
            for index, name in enumerate(files.columns)
        ]
        reader = reader.options(sep=files.separator, encoding=files.encoding or "UTF-8", header=files.header)
        frame = reader.csv(paths, StructType(fields), multiLine=True, escape='"', mode="FAILFAST")
    return frame.withColumn(PART, functions.col("_metadata.file_path"))


def _zone_of(files: _native.StoredRows) -> str:
    """Hours and weekdays follow the zone that a column was saved with. Spark knows only its session's."""
    types = pq.read_schema(files.parts[0]).types if files.parquet else []
    zones = sorted({str(each.tz) for each in types if pa.types.is_timestamp(each) and each.tz})
    if len(zones) > 1:
        raise Error(f"{files.parts[0]} has times in {' and '.join(zones)}: on Spark, all need one zone")
    return zones[0] if zones else "UTC"
