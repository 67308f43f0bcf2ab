//! The post stream: snapshots of the film become frames on the host.

mod slot;

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Vec4;
use slot::Slot;

use super::memory::HostPool;
use super::processor::Kernel;
use super::stream::{Clock, Role};
use super::{BackendKind, Buffer, Interval, Lease, Processor, Stream, Tracing};
use crate::abi::{self, Address};
use crate::error::Result;
use crate::scene::{Denoiser, Look};

/// With two, one snapshot can be taken while the last is still being developed.
const SLOTS: usize = 2;

/// Something for each part of a frame that can be copied to the host.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Planes<T> {
    /// RGBA bytes.
    pub display: T,
    pub display16: T,
    pub denoised: T,
    /// The planes of `abi::SnapshotView`.
    pub color: T,
    pub albedo: T,
    pub normal: T,
    pub details: T,
    /// `abi::Pixel`s.
    pub film: T,
}

impl<T> Planes<T> {
    fn into_array(self) -> [T; 8] {
        [
            self.display,
            self.display16,
            self.denoised,
            self.color,
            self.albedo,
            self.normal,
            self.details,
            self.film,
        ]
    }

    fn from_array(
        [display, display16, denoised, color, albedo, normal, details, film]: [T; 8],
    ) -> Self {
        Self { display, display16, denoised, color, albedo, normal, details, film }
    }
}

const PLANE_BYTES: Planes<usize> = {
    let float = size_of::<Vec4>();
    Planes {
        display: 4,
        display16: 8,
        denoised: float,
        color: float,
        albedo: float,
        normal: float,
        details: float,
        film: size_of::<abi::Pixel>(),
    }
};

/// What to make of a snapshot.
#[derive(Clone)]
pub(crate) struct PostOrder {
    pub look: Look,
    pub planes: Planes<bool>,
    /// Whether the work goes on the trace stream.
    pub serial: bool,
    /// Whether the planes are made but left on the device, to measure the kernels alone.
    pub uncopied: bool,
}

/// A frame that has reached the host.
pub(crate) struct Developed {
    pub planes: Planes<Option<Lease>>,
    /// The snapshot comes first, and the copy to the host last.
    pub stages: Vec<(String, Interval)>,
    pub denoiser: Denoiser,
    /// In stops.
    pub exposure: f32,
}

pub(crate) struct Post {
    processor: Processor,
    trace: Arc<Stream>,
    stream: Arc<Stream>,
    clock: Arc<Clock>,
    frames_finished: Arc<Buffer>,
    snapshot: Kernel<abi::SnapshotArguments>,
    display: Kernel<abi::DisplayArguments>,
    announce: Kernel<abi::Announcement>,
    /// The pixels that slots and host buffers have room for.
    capacity: usize,
    pool: HostPool,
    spare: Vec<Slot>,
    busy: VecDeque<(Slot, Planes<Option<Lease>>)>,
}

impl Post {
    pub fn new(tracing: &Tracing) -> Result<Self> {
        let processor = &tracing.device.processor;
        Ok(Self {
            processor: processor.clone(),
            trace: tracing.stream.clone(),
            stream: Arc::new(Stream::new(processor, Role::Post)?),
            clock: tracing.clock.clone(),
            frames_finished: tracing.frames_finished.clone(),
            snapshot: processor.kernel("take_snapshot")?,
            display: processor.kernel("display")?,
            announce: processor.kernel("announce")?,
            capacity: tracing.film.capacity,
            pool: HostPool::new(processor),
            spare: Vec::new(),
            busy: VecDeque::new(),
        })
    }

    pub fn has_room(&self) -> bool {
        self.busy.len() < SLOTS
    }

    /// The host buffers that frames hold, here or with their users.
    pub fn leases(&self) -> usize {
        self.pool.leases()
    }

    /// Allocates now what `frames` such frames need at once, so that the loop need not.
    pub fn reserve(&mut self, tracing: &Tracing, order: &PostOrder, frames: usize) -> Result<()> {
        self.follow_capacity(tracing);
        let slots = (0..frames.min(SLOTS - self.busy.len()))
            .map(|_| self.take_slot(order))
            .collect::<Result<Vec<_>>>()?;
        self.spare.extend(slots);
        (0..frames).map(|_| self.lend(order, self.capacity)).collect::<Result<Vec<_>>>().map(drop)
    }

    fn follow_capacity(&mut self, tracing: &Tracing) {
        if tracing.film.capacity != self.capacity {
            self.capacity = tracing.film.capacity;
            self.spare.clear();
            self.pool = HostPool::new(&self.processor);
        }
    }

    fn take_slot(&mut self, order: &PostOrder) -> Result<Slot> {
        let mut slot =
            self.spare.pop().map_or_else(|| Slot::new(&self.processor, self.capacity), Ok)?;
        if order.planes.film && slot.film.is_none() {
            slot.film =
                Some(Buffer::new::<abi::Pixel>(&self.processor, self.capacity, "a checkpoint")?);
        }
        Ok(slot)
    }

    fn lend(&self, order: &PostOrder, pixels: usize) -> Result<Planes<Option<Lease>>> {
        if order.uncopied {
            return Ok(Planes::default());
        }
        let mut leases: [Option<Lease>; _] = Planes::default().into_array();
        for ((lease, wanted), bytes) in
            leases.iter_mut().zip(order.planes.into_array()).zip(PLANE_BYTES.into_array())
        {
            *lease = wanted
                .then(|| self.pool.lend(bytes * pixels, bytes * self.capacity))
                .transpose()?;
        }
        Ok(Planes::from_array(leases))
    }

    /// Enqueues a snapshot after the launches queued so far, which must include the whole initial
    /// pass, and the work that makes a frame of it. There must be room.
    pub fn begin(&mut self, tracing: &mut Tracing, order: &PostOrder) -> Result<()> {
        self.follow_capacity(tracing);
        let film = tracing.film.view;
        let leases = self.lend(order, (film.width * film.height) as usize)?;
        let mut slot = self.take_slot(order)?;
        let enqueued = self.enqueue(tracing, order, &mut slot, &leases);
        if enqueued.is_ok() {
            self.busy.push_back((slot, leases));
        } else {
            self.finish();
        }
        enqueued
    }

    fn enqueue(
        &mut self,
        tracing: &mut Tracing,
        order: &PostOrder,
        slot: &mut Slot,
        leases: &Planes<Option<Lease>>,
    ) -> Result<()> {
        let (trace, film) = (self.trace.clone(), tracing.film.view);
        let stream = if order.serial { trace.clone() } else { self.stream.clone() };
        let (snapshot, pixels) = (slot.view(film.width, film.height), film.width * film.height);
        let film_copy = slot.film.as_ref().map_or(0, Buffer::address);
        // SAFETY: the slot has room for the film's pixels, and stays in `busy` until its last event.
        // The film is read on its own stream, whose owner waits for it before freeing the film.
        slot.marks.stage(&trace, "snapshot", || unsafe {
            if order.planes.film {
                trace.copy(film_copy, film.pixels, pixels as usize * PLANE_BYTES.film)?;
            }
            let arguments = abi::SnapshotArguments {
                film,
                snapshot,
                transparent: tracing.launch.transparent,
                padding: 0,
            };
            trace.launch(&self.snapshot, &arguments, pixels)
        })?;
        stream.wait(slot.marks.latest())?;
        // Frames share scratch memory, so they keep their order even when the schedule changes.
        if let Some((earlier, _)) = self.busy.back() {
            stream.wait(earlier.marks.latest())?;
        }

        self.develop(&stream, order, slot, &snapshot)?;

        tracing.launch.frames_begun = tracing.launch.frames_begun.wrapping_add(1);
        let announcement = abi::Announcement {
            counter: self.frames_finished.address(),
            value: tracing.launch.frames_begun,
            padding: 0,
        };
        // SAFETY: this keeps the counter alive, and tracing only takes it as a hint.
        unsafe { stream.launch(&self.announce, &announcement, 1) }?;
        // An OptiX launch would hold every multiprocessor to its end, so the kernels go first.
        if tracing.device.backend() == BackendKind::Optix {
            trace.wait(slot.marks.latest())?;
        }

        let abi::SnapshotView { color, albedo, normal, details, .. } = snapshot;
        let sources: Planes<Address> = Planes {
            display: slot.display.address(),
            display16: slot.display16.address(),
            denoised: color,
            color,
            albedo,
            normal,
            details,
            film: film_copy,
        };
        slot.marks.stage(&stream, "copy to host", || {
            let Planes { display, display16, denoised, color, albedo, normal, details, film } =
                leases;
            let copies = [display, display16, denoised, color, albedo, normal, details, film]
                .into_iter()
                .zip(sources.into_array())
                .zip(PLANE_BYTES.into_array());
            for ((lease, source), bytes) in copies {
                if let Some(lease) = lease {
                    // SAFETY: the lease has this size, and stays in `busy` with the slot.
                    unsafe { stream.copy(lease.address(), source, bytes * pixels as usize) }?;
                }
            }
            Ok(())
        })
    }

    /// The kernels between the snapshot and the copy.
    fn develop(
        &mut self,
        stream: &Stream,
        order: &PostOrder,
        slot: &mut Slot,
        snapshot: &abi::SnapshotView,
    ) -> Result<()> {
        slot.exposure = order.look.exposure;
        if !order.planes.display && !order.planes.display16 {
            return Ok(());
        }
        let arguments = abi::DisplayArguments {
            color: snapshot.color,
            display: slot.display.address(),
            display16: slot.display16.address(),
            width: snapshot.width,
            exposure: order.look.exposure.exp2(),
        };
        // SAFETY: both planes belong to the slot.
        slot.marks.stage(stream, "tone map", || unsafe {
            stream.launch(&self.display, &arguments, snapshot.width * snapshot.height)
        })
    }

    /// The oldest frame, if it has reached the host. Never waits.
    pub fn poll(&mut self) -> Result<Option<Developed>> {
        let arrived =
            self.busy.front().map(|(slot, _)| slot.marks.latest().is_reached()).transpose()?;
        let Some((mut slot, planes)) = self.busy.pop_front_if(|_| arrived == Some(true)) else {
            return Ok(None);
        };
        let (stages, exposure) = (slot.marks.take(&self.clock)?, slot.exposure);
        if slot.display.bytes() == self.capacity * PLANE_BYTES.display {
            self.spare.push(slot);
        }
        Ok(Some(Developed { planes, stages, denoiser: Denoiser::Off, exposure }))
    }

    /// Waits for both streams. If one has failed, nothing runs on it any more either.
    fn finish(&self) {
        let _ = (self.trace.finish(), self.stream.finish());
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        self.finish();
    }
}
