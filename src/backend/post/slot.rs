//! Room for one snapshot on its way to the host.

use glam::Vec4;

use crate::abi;
use crate::backend::stream::{Clock, Event};
use crate::backend::{Buffer, Interval, Processor, Stream, nvtx};
use crate::error::Result;

pub(super) struct Slot {
    planes: [Buffer; 4],
    pub display: Buffer,
    pub display16: Buffer,
    pub exposure: f32,
    /// A copy of the film, once a frame has asked for one.
    pub film: Option<Buffer>,
    pub marks: Marks,
}

impl Slot {
    pub fn new(processor: &Processor, pixels: usize) -> Result<Self> {
        let plane = || Buffer::new::<Vec4>(processor, pixels, "a snapshot");
        Ok(Self {
            planes: [plane()?, plane()?, plane()?, plane()?],
            display: Buffer::new::<u32>(processor, pixels, "a snapshot")?,
            display16: Buffer::new::<u64>(processor, pixels, "a snapshot")?,
            exposure: 0.0,
            film: None,
            marks: Marks { processor: processor.clone(), events: Vec::new(), stages: Vec::new() },
        })
    }

    pub fn view(&self, width: u32, height: u32) -> abi::SnapshotView {
        let [color, albedo, normal, details] = self.planes.each_ref().map(Buffer::address);
        abi::SnapshotView { color, albedo, normal, details, width, height }
    }
}

/// The events around a frame's stages.
pub(super) struct Marks {
    processor: Processor,
    /// A start and an end for each stage; kept from frame to frame.
    events: Vec<[Event; 2]>,
    stages: Vec<String>,
}

impl Marks {
    /// Enqueues a stage between two events.
    pub fn stage<T>(
        &mut self,
        stream: &Stream,
        name: &str,
        enqueue: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.events.len() == self.stages.len() {
            self.events.push([Event::new(&self.processor)?, Event::new(&self.processor)?]);
        }
        let [start, end] = &self.events[self.stages.len()];
        let _scope = nvtx::Scope::enter(name);
        stream.record(start)?;
        let result = enqueue()?;
        stream.record(end)?;
        self.stages.push(name.into());
        Ok(result)
    }

    /// The end of the latest stage, of which there must be one.
    pub fn latest(&self) -> &Event {
        &self.events[self.stages.len() - 1][1]
    }

    /// When each stage ran; all must have. This leaves the marks ready for the next frame.
    pub fn take(&mut self, clock: &Clock) -> Result<Vec<(String, Interval)>> {
        self.stages
            .drain(..)
            .zip(&self.events)
            .map(|(name, [start, end])| Ok((name, clock.between(start, end)?)))
            .collect()
    }
}
