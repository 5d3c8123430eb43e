//! Where a native stack stands in MPI and OpenMP, by the names of its frames and their modules.

use crate::model::{Map, NodeId, Run, base_name};

const OPENMP_MODULES: [&str; 3] = ["libgomp", "libomp", "libiomp"];
const OPENMP_NAMES: [&str; 4] = ["GOMP_", "gomp_", "__kmp", "<omp "];
/// What compilers name the body of a parallel region.
const REGION_BODIES: [&str; 2] = ["._omp_fn.", "omp_outlined"];
/// A wait ends in these, whoever began it.
const SYSTEM_MODULES: [&str; 7] =
    ["libc.so", "libc-", "libpthread", "[kernel", "vmlinux", "[vdso", "libmonitor"];

#[derive(Debug, Clone, Copy, Default)]
pub struct Phase {
    pub in_mpi: bool,
    /// In the OpenMP runtime itself, which mostly waits for the other threads or for the next region.
    pub in_openmp: bool,
    in_region: bool,
}

impl Phase {
    pub fn entering(self, name: &str, module: &str) -> Self {
        let is_in = |modules: &[&str]| modules.iter().any(|start| base_name(module).starts_with(start));
        // A name such as `mpi_solve` is a program's own.
        let is_mpi = ["MPI_", "PMPI_", "pmpi_"].iter().any(|start| name.starts_with(start));
        let is_openmp = is_in(&OPENMP_MODULES) || OPENMP_NAMES.iter().any(|start| name.starts_with(start));
        Self {
            in_mpi: self.in_mpi || is_mpi || is_in(&["libmpi"]),
            in_openmp: is_openmp || self.in_openmp && is_in(&SYSTEM_MODULES),
            in_region: self.in_region || is_openmp || REGION_BODIES.iter().any(|part| name.contains(part)),
        }
    }

    pub fn works_in_region(self) -> bool {
        self.in_region && !self.in_openmp
    }
}

/// Works out each stack's phase once.
pub fn phases(run: &Run) -> impl FnMut(NodeId) -> Phase {
    let mut known = Map::default();
    move |stack| {
        *known.entry(stack).or_insert_with(|| {
            let functions = Vec::from_iter(run.tree.stack(stack).map(|node| run.frame(node).function));
            functions.into_iter().rev().fold(Phase::default(), |phase, one| {
                phase.entering(run.symbols.name(one), run.symbols.module(one))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Phase;

    #[test]
    fn a_library_that_the_runtime_calls_works_and_the_runtime_waits() {
        let phase = |frames: &[(&str, &str)]| {
            frames.iter().fold(Phase::default(), |phase, (name, module)| phase.entering(name, module))
        };
        let runtime = ("[libgomp.so.1]", "/usr/lib/libgomp.so.1");
        assert!(
            phase(&[runtime, ("dgemm_kernel", "/usr/lib/libblas.so"), ("memcpy", "/lib/libc.so.6")])
                .works_in_region()
        );
        assert!(phase(&[runtime, ("syscall", "/lib/libc.so.6")]).in_openmp);
        assert!(
            !phase(&[("main", "/a.out")]).works_in_region()
                && phase(&[("main", ""), ("PMPI_Recv", ""), ("poll", "")]).in_mpi
        );
    }
}
