//! What the JIT's facts are looked up by.

use crate::model::{Frame, FunctionId};

/// A method under one class loader. The JIT compiles each copy by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodCopy {
    pub function: FunctionId,
    pub loader: u32,
}

impl From<&Frame> for MethodCopy {
    fn from(frame: &Frame) -> Self {
        Self { function: frame.function, loader: frame.loader }
    }
}

/// A call in compiled code. `caller` is `host`, or is inlined into it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CompiledCall {
    pub host: MethodCopy,
    pub caller: FunctionId,
    pub bci: u16,
}
