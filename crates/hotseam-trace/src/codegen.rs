//! The 13 counters that SystemDS keeps for code generation, for engines of your own.
//!
//! ```
//! use hotseam_trace::codegen::CodegenStatistics;
//!
//! let statistics = CodegenStatistics::new();
//! statistics.increment_dag_compile();
//! statistics.increment_cplan_compile(3);
//! assert_eq!(statistics.cplan_compile(), 3);
//! assert!(statistics.to_string().starts_with("Codegen compile (DAG,CP,JC):\t1/3/0."));
//! ```

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident, $increment:ident($($delta:ident)?);)*) => {
        /// Thread-safe counters. [`CodegenStatistics::global`] is the set that goes into the trace file.
        #[derive(Debug, Default)]
        pub struct CodegenStatistics {
            $($name: AtomicU64,)*
        }

        /// The counters at one moment. It prints in SystemDS's five lines.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct CodegenSnapshot {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl CodegenSnapshot {
            /// The sums of two sets, as for two processes.
            #[must_use]
            pub fn plus(self, other: Self) -> Self {
                Self { $($name: self.$name.saturating_add(other.$name),)* }
            }
        }

        impl CodegenStatistics {
            /// A set of its own, at zero.
            pub const fn new() -> Self {
                Self { $($name: AtomicU64::new(0),)* }
            }

            /// Sets every counter to zero.
            pub fn reset(&self) {
                $(self.$name.store(0, Relaxed);)*
            }

            /// Reads the counters one by one, while other threads may go on counting.
            pub fn snapshot(&self) -> CodegenSnapshot {
                CodegenSnapshot { $($name: self.$name(),)* }
            }

            $(
                $(#[$doc])*
                pub fn $name(&self) -> u64 {
                    self.$name.load(Relaxed)
                }

                #[doc = concat!("Adds to [`Self::", stringify!($name), "`].")]
                pub fn $increment(&self $(, $delta: u64)?) {
                    self.$name.fetch_add(counters!(@step $($delta)?), Relaxed);
                }
            )*
        }
    };
    (@step) => { 1 };
    (@step $delta:ident) => { $delta };
}

counters! {
    /// Operator graphs put through the optimiser, recompilations included.
    dag_compile, increment_dag_compile();
    /// Plans of fused operators that were built.
    cplan_compile, increment_cplan_compile(delta);
    /// The size of the search space.
    enum_all, increment_enum_all(delta);
    /// The size of the search space after it is split into partitions.
    enum_all_p, increment_enum_all_p(delta);
    /// Plans that were costed.
    enum_eval, increment_enum_eval(delta);
    /// Costings that were given up partway.
    enum_eval_p, increment_enum_eval_p(delta);
    /// Classes, or other units of generated code, that were compiled.
    class_compile, increment_class_compile();
    /// Nanoseconds in the optimiser, the compiling of classes included.
    compile_time_ns, increment_compile_time_ns(delta);
    /// Nanoseconds compiling and loading classes.
    class_compile_time_ns, increment_class_compile_time_ns(delta);
    /// Operators that reused a class.
    op_cache_hits, increment_op_cache_hits();
    /// Operators that needed a class.
    op_cache_total, increment_op_cache_total();
    /// Hits in the cache of search results.
    plan_cache_hits, increment_plan_cache_hits();
    /// Look-ups in the cache of search results.
    plan_cache_total, increment_plan_cache_total();
}

static GLOBAL: OnceLock<CodegenStatistics> = OnceLock::new();

impl CodegenStatistics {
    /// The process-wide set.
    pub fn global() -> &'static Self {
        GLOBAL.get_or_init(|| {
            crate::this_process();
            Self::new()
        })
    }

    pub(crate) fn global_if_used() -> Option<&'static Self> {
        GLOBAL.get()
    }
}

impl fmt::Display for CodegenStatistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}

impl fmt::Display for CodegenSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Halves round up, as in Java.
        let seconds = |ns: u64| {
            let ms = ns.saturating_add(500_000) / 1_000_000;
            format!("{}.{:03}", ms / 1000, ms % 1000)
        };
        writeln!(
            f,
            "Codegen compile (DAG,CP,JC):\t{}/{}/{}.",
            self.dag_compile, self.cplan_compile, self.class_compile
        )?;
        writeln!(
            f,
            "Codegen enum (ALLt/p,EVALt/p):\t{}/{}/{}/{}.",
            self.enum_all, self.enum_all_p, self.enum_eval, self.enum_eval_p
        )?;
        writeln!(
            f,
            "Codegen compile times (DAG,JC):\t{}/{} sec.",
            seconds(self.compile_time_ns),
            seconds(self.class_compile_time_ns)
        )?;
        writeln!(f, "Codegen enum plan cache hits:\t{}/{}.", self.plan_cache_hits, self.plan_cache_total)?;
        writeln!(f, "Codegen op plan cache hits:\t{}/{}.", self.op_cache_hits, self.op_cache_total)
    }
}
