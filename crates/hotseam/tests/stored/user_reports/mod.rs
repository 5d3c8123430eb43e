//! Faults that users of other tools have met.
