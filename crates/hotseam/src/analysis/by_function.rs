//! What a function's name tells, worked out once however many stacks it is in.

use std::cell::OnceCell;

use crate::model::{FunctionId, Run};

pub struct ByFunction<T>(Vec<OnceCell<T>>);

impl<T: Copy> ByFunction<T> {
    pub fn of(run: &Run) -> Self {
        Self(vec![OnceCell::new(); run.symbols.function_ids().len()])
    }

    pub fn get(&self, function: FunctionId, work_out: impl FnOnce() -> T) -> T {
        *self.0[function.index()].get_or_init(work_out)
    }
}
