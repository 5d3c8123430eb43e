//! The Spark job, and queries over the Parquet tables.
