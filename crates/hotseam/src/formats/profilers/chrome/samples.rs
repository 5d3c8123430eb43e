//! A trace's samples: V8's profiles, whole or in chunks, and those that name an entry of `stackFrames`.

use std::borrow::Cow;

use serde::Deserialize;

use super::events::{Event, Listed, ThreadKey};
use crate::formats::Problem;
use crate::formats::input::linked_frames::LinkedFrames;
use crate::formats::profilers::cpuprofile::{Profile, add_sample, count_metric};
use crate::model::{Frame, OrderedMap, Process, Run, Sample};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    data: Chunk,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chunk {
    cpu_profile: Profile,
    time_deltas: Vec<f64>,
}

#[derive(Default)]
pub struct Samples<'j> {
    /// By process and id.
    chunked: OrderedMap<(Cow<'j, str>, String), (ThreadKey<'j>, Profile)>,
    whole: Vec<(ThreadKey<'j>, Profile)>,
    single: Vec<Event<'j>>,
}

impl<'j> Samples<'j> {
    /// `None` if the event is damaged.
    pub fn add(&mut self, event: Event<'j>) -> Option<()> {
        let (name, thread) = (event.name(), event.thread());
        match &*name {
            "CpuProfile" => self.whole.push((thread, event.arguments::<Arguments>()?.data.cpu_profile)),
            "Profile" | "ProfileChunk" => {
                let Chunk { mut cpu_profile, time_deltas } = event.arguments::<Arguments>()?.data;
                cpu_profile.time_deltas.extend(time_deltas);
                let (owner, profile) = self.chunked.entry((event.pid.text(), event.id().0)).or_default();
                // The chunks come from the profiler's own thread.
                if name == "Profile" || owner.1.is_empty() {
                    *owner = thread;
                }
                profile.append(cpu_profile);
            }
            _ => self.single.push(event),
        }
        Some(())
    }

    pub fn add_to(
        self,
        listed: Listed<'j>,
        run: &mut Run,
        process: &mut Process,
        mut position_of: impl FnMut(ThreadKey<'j>) -> u32,
    ) -> Result<(), Problem> {
        for (thread, profile) in self.chunked.into_values().chain(self.whole) {
            profile.add_to(run, process, position_of(thread))?;
        }
        let mut linked = LinkedFrames::default();
        for (id, frame) in &listed.stack_frames {
            let function = run.symbols.named(&frame.name.text(), None);
            linked.frames.insert(Cow::from(id), Some(run.symbols.intern_frame(Frame::of(function))));
            let parent = Some(frame.parent.text()).filter(|parent| !parent.is_empty());
            linked.parents.extend(parent.map(|parent| (Cow::from(id), parent)));
        }
        for event in self.single.iter().chain(&listed.samples) {
            let weight = event.weight.text().parse().ok().filter(|weight| (0.0..1e18).contains(weight));
            let sample = Sample::of(linked.node(&event.sf.text(), run)?, weight.unwrap_or(1.0));
            add_sample(
                run,
                process,
                count_metric(),
                Sample { thread: position_of(event.thread()), ..sample },
            );
        }
        Ok(())
    }
}
