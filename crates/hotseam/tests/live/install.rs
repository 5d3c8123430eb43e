//! The product as a user installs it.
