use std::cell::RefCell;

use tracing_core::Subscriber;
use tracing_core::span::Id;
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use super::GraphPlan;
use super::recorder::{Ticket, with_recorder};

/// A `tracing` layer that records each span as a call, with its target as the class.
///
/// ```
/// use tracing_subscriber::prelude::*;
///
/// let subscriber = tracing_subscriber::registry().with(hotseam_trace::PlanLayer::default());
/// tracing::subscriber::with_default(subscriber, || tracing::info_span!("load").in_scope(|| {}));
/// assert_eq!(hotseam_trace::GraphPlan::global().snapshot().at(&["load"]).unwrap().calls, 1);
/// ```
#[derive(Debug, Clone)]
pub struct PlanLayer(GraphPlan);

impl PlanLayer {
    /// Records in `plan`. The default layer records in the global one.
    pub fn new(plan: &GraphPlan) -> Self {
        Self(plan.clone())
    }

    fn address(&self) -> usize {
        std::sync::Arc::as_ptr(&self.0.0).addr()
    }
}

impl Default for PlanLayer {
    fn default() -> Self {
        Self::new(GraphPlan::global())
    }
}

/// The plans that have counted a span. A future's span is entered at every poll, and is still one call.
#[derive(Default)]
struct CountedBy(Vec<usize>);

thread_local! {
    static ENTERED: RefCell<Vec<(usize, Id, Ticket)>> = const { RefCell::new(Vec::new()) };
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for PlanLayer {
    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        let Some(span) = context.span(id) else { return };
        let mut counted = span.extensions_mut().remove::<CountedBy>().unwrap_or_default();
        let is_new_call = !counted.0.contains(&self.address());
        counted.0.extend(is_new_call.then_some(self.address()));
        span.extensions_mut().replace(counted);
        let ticket = with_recorder(&self.0.0, |recorder| {
            recorder.enter(span.metadata().target(), span.name(), is_new_call)
        });
        let _ = ENTERED.try_with(|entered| {
            entered.borrow_mut().extend(ticket.map(|ticket| (self.address(), id.clone(), ticket)))
        });
    }

    fn on_exit(&self, id: &Id, _: Context<'_, S>) {
        let _ = ENTERED.try_with(|entered| {
            let mut entered = entered.borrow_mut();
            let position =
                entered.iter().rposition(|(plan, span, _)| *plan == self.address() && span == id)?;
            with_recorder(&self.0.0, |recorder| recorder.leave(entered.remove(position).2))
        });
    }
}
