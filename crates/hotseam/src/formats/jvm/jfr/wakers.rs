//! Who ended a wait, where JFR's event says so.

use super::chunk::Record;
use super::resolver::Resolver;
use crate::model::{Ending, Wait};

/// `field` names the thread that ended the event's wait.
pub fn add_waker(resolver: &mut Resolver, event: &Record, field: &str) -> Option<()> {
    event.record(field)?.long("javaThreadId").filter(|&id| id > 0 && event.flag("timedOut") != Some(true))?;
    let (start, end) = (event.start(), event.start().saturating_add(event.duration_ns("duration")?));
    let (thread, waker) = (resolver.thread_in(event, "eventThread"), resolver.thread_in(event, field));
    resolver.process.waits.push(Wait {
        thread,
        start,
        end,
        ending: Ending::Thread,
        waker: Some((waker, end)),
        sent: None,
    });
    Some(())
}
