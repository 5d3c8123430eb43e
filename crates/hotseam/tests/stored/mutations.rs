//! Cut and changed files.
