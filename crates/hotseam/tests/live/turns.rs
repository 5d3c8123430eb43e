//! A JVM that competes for cores gives other findings, so a test has the machine to itself unless it says otherwise.

use std::any::Any;
use std::cell::OnceCell;
use std::sync::{PoisonError, RwLock};

static MACHINE: RwLock<()> = RwLock::new(());

thread_local! {
    /// Each test has a thread of its own, and keeps its turn until that ends.
    static TURN: OnceCell<Box<dyn Any>> = const { OnceCell::new() };
}

/// Does nothing for a test that already has a turn.
pub fn take() {
    TURN.with(|turn| {
        _ = turn.get_or_init(|| Box::new(MACHINE.write().unwrap_or_else(PoisonError::into_inner)))
    });
}

/// For a test whose outcome does not depend on speed.
pub fn share() {
    TURN.with(|turn| {
        _ = turn.get_or_init(|| Box::new(MACHINE.read().unwrap_or_else(PoisonError::into_inner)))
    });
}
