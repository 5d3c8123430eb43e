//! What SystemDS and Spark write.

pub mod console;
pub mod spark_events;
