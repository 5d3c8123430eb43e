//! `attach` on running JVMs.
