"""Adds up the two tables that grow with both the processes and their code."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

TIERS = ["interpreted", "c1", "c2", "compiled", "native", "unknown"]
COUNTS = ["c1_compiles", "c2_compiles", "c1_failures", "c2_failures"]
FLAGS = ["some_compiles_unseen", "some_invocations_unseen", "estimated", "surely_c2"]
# In the order in which they rank two call sites. Null ranks lowest.
SITE = ["site_samples", "site_by_c2", "is_inlined", "inlining_reason"]

# As `MethodDigest::add` has them, which saturates.
METHOD_SUMS = {
    **{f"{tier}_samples": f"sum({tier}_samples)" for tier in TIERS},
    **{count: f"least(sum({count}), {2**32 - 1})" for count in COUNTS},
    **{flag: f"bool_or({flag})" for flag in FLAGS},
    **{field: f"max(struct({', '.join(SITE)})).{field}" for field in SITE},
    "highest_tier": "max(highest_tier)",
    "bytes": "max(bytes)",
    "invocations": f"if(count(invocations) = 0, null, coalesce(try_sum(invocations), {2**63 - 1}))",
}


def added_up(rows: DataFrame, keys: list[str], sums: dict[str, str]) -> DataFrame:
    groups = rows.groupBy(*keys).agg(*(sql.expr(formula).alias(name) for name, formula in sums.items()))
    return groups.withColumn("process", sql.lit(None).cast("string")).select(*rows.columns)


def stacks(rows: DataFrame) -> DataFrame:
    keys = [column for column in rows.columns if column not in ("process", "value")]
    return added_up(rows, keys, {"value": "sum(value)"})


def methods(rows: DataFrame) -> DataFrame:
    return added_up(rows, ["method", "descriptor"], METHOD_SUMS)
