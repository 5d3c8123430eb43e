//! Many processes on one machine, and the Parquet tables.
