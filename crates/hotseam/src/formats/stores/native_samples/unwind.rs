//! Walks the bytes of a stack by each binary's unwind tables, which needs no frame pointers.
//!
//! `perf script` would keep a process's mappings over an exec, and then lose the stacks that pass through libc.

use std::collections::BTreeMap;
use std::sync::Arc;

#[cfg(target_arch = "aarch64")]
use framehop::aarch64::{CacheAarch64 as Cache, UnwindRegsAarch64 as Registers, UnwinderAarch64 as Tables};
#[cfg(not(target_arch = "aarch64"))]
use framehop::x86_64::{CacheX86_64 as Cache, UnwindRegsX86_64 as Registers, UnwinderX86_64 as Tables};
use framehop::{ExplicitModuleSectionInfo, FrameAddress, Module, Unwinder as _};
use linux_perf_data::linux_perf_event_reader::SampleRecord;
use object::{Object, ObjectSection, ReadCache};

use crate::model::{Map, OrderedMap, base_name};

/// perf's numbers of the program counter, and of the registers that unwinding starts from.
#[cfg(target_arch = "aarch64")]
const REGISTERS: [u64; 4] = [32, 30, 31, 29];
#[cfg(not(target_arch = "aarch64"))]
const REGISTERS: [u64; 4] = [8, 8, 7, 6];
const MOST_FRAMES: usize = 512;
/// From here up, a call chain has marks and no addresses.
const FIRST_MARK: u64 = -4095i64 as u64;
pub const KERNEL: &str = "[kernel]";
pub const JIT: &str = "//anon";

/// A module's position, and the address as its own symbols have it.
pub type Address = (usize, u64);

type Sections = ExplicitModuleSectionInfo<Arc<[u8]>>;

#[derive(Clone, Default)]
struct Space {
    tables: Tables<Arc<[u8]>>,
    /// By start: the end, the module, and how far it was moved.
    mappings: BTreeMap<u64, (u64, usize, u64)>,
    has_jvm: bool,
    has_python: bool,
}

#[derive(Default)]
pub struct Unwinder {
    /// By path: its unwind tables, and how far its code's address is from its offset in the file.
    modules: OrderedMap<String, Option<(Sections, u64)>>,
    spaces: Map<i32, Space>,
    cache: Cache,
}

fn read_sections(path: &str) -> Option<(Sections, u64)> {
    let data = ReadCache::new(
        std::fs::File::open(Some(path).filter(|path| path.starts_with('/') && *path != JIT)?).ok()?,
    );
    let file = object::File::parse(&data).ok()?;
    let place = |name| {
        file.section_by_name(name).map(|section| section.address()..section.address() + section.size())
    };
    let bytes = |name| Some(Arc::from(file.section_by_name(name)?.data().ok()?));
    let text = file.section_by_name(".text")?;
    let sections = Sections {
        text_svma: place(".text"),
        got_svma: place(".got"),
        eh_frame_svma: place(".eh_frame"),
        eh_frame: bytes(".eh_frame"),
        eh_frame_hdr_svma: place(".eh_frame_hdr"),
        eh_frame_hdr: bytes(".eh_frame_hdr"),
        ..Sections::default()
    };
    Some((sections, text.address().wrapping_sub(text.file_range()?.0)))
}

pub fn stack_pointer(sample: &SampleRecord) -> Option<u64> {
    let [_, _, sp, _] = REGISTERS;
    sample.user_regs.as_ref()?.get(sp)
}

impl Unwinder {
    pub fn path(&self, module: usize) -> &str {
        self.modules.get_index(module).map_or("", |(path, _)| path)
    }

    fn module(&mut self, path: &str) -> usize {
        self.modules
            .get_index_of(path)
            .unwrap_or_else(|| self.modules.insert_full(path.into(), read_sections(path)).0)
    }

    pub fn map(&mut self, pid: i32, (start, length): (u64, u64), offset: u64, path: &str) {
        let module = self.module(path);
        let (space, end, mut bias) = (self.spaces.entry(pid).or_default(), start.saturating_add(length), 0);
        for old in Vec::from_iter(space.mappings.range(start..end).map(|(&old, _)| old)) {
            space.mappings.remove(&old);
            space.tables.remove_module(old);
        }
        if let Some((sections, distance)) = &self.modules[module] {
            bias = start.wrapping_sub(offset).wrapping_sub(*distance);
            space.tables.add_module(Module::new(path.into(), start..end, bias, sections.clone()));
        }
        space.has_jvm |= base_name(path) == "libjvm.so";
        space.has_python |= base_name(path).trim_start_matches("lib").starts_with("python3");
        space.mappings.insert(start, (end, module, bias));
    }

    pub fn fork(&mut self, parent: i32, child: i32) {
        let copy = self.spaces.get(&parent).cloned();
        self.spaces.insert(child, copy.unwrap_or_default());
    }

    pub fn exec(&mut self, pid: i32) {
        self.spaces.remove(&pid);
    }

    /// The innermost frame first. In a JVM it ends at the first frame that the JIT made, which keeps no frame pointer.
    pub fn stack(&mut self, sample: &SampleRecord) -> Vec<Address> {
        let (kernel, chain) = (
            self.module(KERNEL),
            sample.callchain.iter().flat_map(|chain| (0..chain.len()).filter_map(|index| chain.get(index))),
        );
        let mut stack = Vec::from_iter(
            chain.filter(|address| (1 << 63..FIRST_MARK).contains(address)).map(|address| (kernel, address)),
        );
        let in_kernel = stack.len();
        self.add_user_frames(sample, |pc| Some(FrameAddress::from_instruction_pointer(pc)), &mut stack);
        // Innermost code with no unwind table is taken to have no frame. If that leads nowhere it has one, as V8's built-ins do.
        if stack.len() == in_kernel + 1 {
            stack.pop();
            self.add_user_frames(
                sample,
                |pc| FrameAddress::from_return_address(pc.wrapping_add(1)),
                &mut stack,
            );
        }
        stack
    }

    fn add_user_frames(
        &mut self,
        sample: &SampleRecord,
        innermost: fn(u64) -> Option<FrameAddress>,
        stack: &mut Vec<Address>,
    ) -> Option<()> {
        let (space, (bytes, length)) = (self.spaces.get(&sample.pid?)?, sample.user_stack?);
        let [pc, link, sp, frame] = REGISTERS.map(|number| sample.user_regs.as_ref()?.get(number));
        let (bytes, sp) = (bytes.as_slice(), sp?);
        let mut read = |address: u64| {
            let word = bytes
                .get(..length as usize)
                .and_then(|bytes| bytes.get(address.checked_sub(sp)? as usize..)?.first_chunk());
            word.map(|word| u64::from_ne_bytes(*word)).ok_or(())
        };
        let (mut at, mut registers) = (innermost(pc?)?, Registers::new(link?, sp, frame?));
        while stack.len() < MOST_FRAMES {
            let address = at.address_for_lookup();
            let (_, &(_, module, bias)) =
                space.mappings.range(..=address).next_back().filter(|(_, (end, ..))| address < *end)?;
            stack.push((module, address.wrapping_sub(bias)));
            let is_generated = self.modules.get_index(module)?.0 == JIT;
            let caller = match is_generated {
                true if space.has_jvm => return None,
                // Python's trampoline on x86-64 may keep no frame pointer either, but its frame is always one word.
                true if space.has_python && cfg!(target_arch = "x86_64") => {
                    let top = registers.sp();
                    registers.set_sp(top.checked_add(16)?);
                    read(top + 8).ok()?
                }
                _ => space.tables.unwind_frame(at, &mut registers, &mut self.cache, &mut read).ok()??,
            };
            at = FrameAddress::from_return_address(caller)?;
        }
        None
    }
}
