//! Starts JVMs and writes a run folder. Parses no profile.
