//! What a loop can run over.

use std::ops::{Range, RangeInclusive};

mod sealed {
    pub trait Sealed {}
}

/// A range of integers, a [`Steps`] or a slice.
pub trait Iterations: sealed::Sealed + Sync {
    /// What the loop's body is given.
    type Item;

    #[doc(hidden)]
    fn iteration_count(&self) -> u64;

    #[doc(hidden)]
    fn item_at(&self, index: u64) -> Self::Item;
}

/// `from`, `from + step`, and so on up to and including `to`. The step may be negative.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Steps {
    from: i64,
    step: i64,
    count: u64,
}

impl Steps {
    /// It is empty if the step leads away from `to`.
    ///
    /// # Panics
    /// If `step` is 0.
    pub fn new(from: i64, to: i64, step: i64) -> Self {
        assert!(step != 0, "a loop's step cannot be 0");
        let distance = (i128::from(to) - i128::from(from)) * i128::from(step.signum());
        Self { from, step, count: clamped(distance.div_euclid(i128::from(step).abs()) + 1) }
    }
}

fn clamped(count: i128) -> u64 {
    count.clamp(0, u64::MAX.into()) as u64
}

impl sealed::Sealed for Steps {}

impl Iterations for Steps {
    type Item = i64;

    fn iteration_count(&self) -> u64 {
        self.count
    }

    fn item_at(&self, index: u64) -> i64 {
        self.from.wrapping_add(self.step.wrapping_mul(index as i64))
    }
}

impl<T> sealed::Sealed for &[T] {}

impl<'a, T: Sync> Iterations for &'a [T] {
    type Item = &'a T;

    fn iteration_count(&self) -> u64 {
        self.len() as u64
    }

    fn item_at(&self, index: u64) -> &'a T {
        &self[index as usize]
    }
}

/// One implementation for all integers lets an untyped literal such as `0..10` fall back to `i32`.
pub trait Integer: sealed::Sealed + Copy + PartialOrd + Sync {
    fn widen(self) -> i128;
    fn narrow(wide: i128) -> Self;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl sealed::Sealed for $integer {}

        impl Integer for $integer {
            fn widen(self) -> i128 {
                self as i128
            }

            fn narrow(wide: i128) -> Self {
                wide as Self
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl<T> sealed::Sealed for Range<T> {}

impl<T: Integer> Iterations for Range<T> {
    type Item = T;

    fn iteration_count(&self) -> u64 {
        clamped(self.end.widen() - self.start.widen())
    }

    fn item_at(&self, index: u64) -> T {
        T::narrow(self.start.widen() + i128::from(index))
    }
}

impl<T> sealed::Sealed for RangeInclusive<T> {}

impl<T: Integer> Iterations for RangeInclusive<T> {
    type Item = T;

    fn iteration_count(&self) -> u64 {
        if self.is_empty() { 0 } else { clamped(self.end().widen() - self.start().widen() + 1) }
    }

    fn item_at(&self, index: u64) -> T {
        T::narrow(self.start().widen() + i128::from(index))
    }
}
