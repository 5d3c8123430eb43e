//! The stated limits, and output that goes wrong.
