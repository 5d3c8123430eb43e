//! Tests on stored files; no JDK is needed.

#[path = "../common/mod.rs"]
mod common;

mod architecture;
mod damage;
mod facade;
mod findings;
mod jfr;
mod jit;
mod terminal;
