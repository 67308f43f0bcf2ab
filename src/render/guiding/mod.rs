//! Path guiding: deciding whether a picture needs it, and training its field.
//!
//! A trial finds how noisy the picture is. If it is hard, rounds of pilot paths train the field, and
//! a second trial tells whether that helped. No pilot path reaches the film, and none depends on
//! it. So a render that is resumed, or split into parts, simply learns the same field again.

mod field;
mod pilot;
mod schedule;

use std::collections::VecDeque;

use self::field::Field;
use self::pilot::Pilot;
pub(super) use self::schedule::needs_trial;
use self::schedule::{Lesson, lessons, may_guide};
use super::tracing::Tracing;
use crate::abi;
use crate::device::{Event, Interval, Processor, nvtx};
use crate::error::{Error, Result};
use crate::scene::{Guiding, Settings};

/// From this `Verdict::noise` on, the light counts as hard to reach, and a field is trained.
const HARD_NOISE: f32 = 1.5;
/// From this `Verdict::fireflies` on, adaptive sampling must take care not to lose their light.
const MANY_FIREFLIES: f32 = 0.01;
/// A field is used if it leaves no more than this share of the noise, since guided paths cost more.
const USEFUL_SHARE: f32 = 0.8;
/// How many pilot launches may be queued.
const MOST_QUEUED: usize = 2;
/// What its memory is said to be for, if there is none.
const PURPOSE: &str = "path guiding";

/// What the film is to do meanwhile.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Advice {
    Trace,
    Wait,
    /// Its launches are guided from now on.
    Guided,
}

#[derive(Default)]
enum Phase {
    #[default]
    Untried,
    Trying,
    /// The guided kernels are being compiled in the background.
    Compiling(abi::Verdict),
    Training {
        unguided: abi::Verdict,
        lessons: VecDeque<Lesson>,
        /// That of the last round that was queued whole.
        depth: Option<u32>,
    },
    Checking {
        unguided: abi::Verdict,
        field: abi::FieldView,
    },
    Settled,
}

/// Runs one film's pilot launches. The trace stream must have finished before it is dropped.
#[derive(Default)]
pub(super) struct Trainer {
    phase: Phase,
    pilot: Option<Pilot>,
    field: Option<Field>,
    /// The events around each pilot launch that is queued, and those that are free.
    queued: VecDeque<[Event; 2]>,
    spare: Vec<[Event; 2]>,
}

impl Trainer {
    /// Compiles and allocates what this view will turn out to need, so that its render need not.
    pub fn anticipate(&mut self, tracing: &mut Tracing, settings: &Settings) -> Result<()> {
        if tracing.device.processor.is_gpu() && needs_trial(settings) {
            self.try_out(tracing, abi::FieldView::default())?;
            tracing.stream.finish()?;
            self.spare.extend(self.queued.drain(..));
            if is_wanted(settings, self.verdict()) && tracing.prepare_guided()? {
                self.plan(tracing, settings)?;
            }
        }
        Ok(())
    }

    /// Begins again, for another film.
    pub fn restart(&mut self) {
        self.phase = Phase::Untried;
    }

    pub fn bytes(&self) -> usize {
        self.field.as_ref().map_or(0, Field::bytes)
    }

    /// The oldest pilot launch that has finished since the last call. Never waits.
    pub fn poll(&mut self, tracing: &Tracing) -> Result<Option<Interval>> {
        let Some([start, end]) = self.queued.front() else { return Ok(None) };
        if !end.is_reached()? {
            return Ok(None);
        }
        let interval = tracing.clock.between(start, end)?;
        self.spare.extend(self.queued.pop_front());
        Ok(Some(interval))
    }

    /// Enqueues what is due. Without `has_time`, training ends with the present round.
    pub fn advance(
        &mut self,
        tracing: &mut Tracing,
        settings: &Settings,
        has_time: bool,
    ) -> Result<Advice> {
        loop {
            let (idle, has_room) = (self.queued.is_empty(), self.queued.len() < MOST_QUEUED);
            self.phase = match &mut self.phase {
                Phase::Settled => return Ok(Advice::Trace),
                Phase::Untried if !(needs_trial(settings) && has_time) => return Ok(Advice::Trace),
                Phase::Untried => {
                    self.try_out(tracing, abi::FieldView::default())?;
                    Phase::Trying
                }
                Phase::Trying if idle => {
                    let verdict = self.verdict();
                    tracing.film.view.is_hard =
                        (is_hard(verdict) || verdict.fireflies >= MANY_FIREFLIES).into();
                    match is_wanted(settings, verdict) {
                        true => Phase::Compiling(verdict),
                        false => Phase::Settled,
                    }
                }
                &mut Phase::Compiling(unguided) => {
                    if !tracing.prepare_guided()? {
                        return Ok(Advice::Trace);
                    }
                    Phase::Training {
                        unguided,
                        lessons: self.plan(tracing, settings)?,
                        depth: None,
                    }
                }
                Phase::Training { unguided, lessons, depth } if has_room => {
                    let (unguided, trained) = (*unguided, *depth);
                    if let Some(lesson) = lessons.pop_front_if(|it| has_time || !it.begins_round) {
                        *depth = if lesson.ends_round { Some(lesson.depth) } else { trained };
                        self.train(tracing, &lesson, unguided.exposure)?;
                        continue;
                    }
                    match self.field.as_ref().zip(trained).map(|(field, depth)| field.view(depth)) {
                        Some(field) => {
                            self.try_out(tracing, field)?;
                            Phase::Checking { unguided, field }
                        }
                        None => Phase::Settled,
                    }
                }
                &mut Phase::Checking { unguided, field } if idle => {
                    self.phase = Phase::Settled;
                    let helps = self.verdict().noise <= USEFUL_SHARE * unguided.noise;
                    if !helps && settings.guiding == Guiding::Auto {
                        return Ok(Advice::Trace);
                    }
                    tracing.launch.scene.field = field;
                    return Ok(Advice::Guided);
                }
                Phase::Trying if !may_guide(settings) => return Ok(Advice::Trace),
                Phase::Trying | Phase::Training { .. } | Phase::Checking { .. } => {
                    return Ok(Advice::Wait);
                }
            };
        }
    }

    fn verdict(&self) -> abi::Verdict {
        self.pilot.as_ref().map(Pilot::verdict).unwrap_or_default()
    }

    /// The lessons for this film, once the field has room for them. If there is none to be had,
    /// `Guiding::Auto` gets no lessons.
    fn plan(&mut self, tracing: &Tracing, settings: &Settings) -> Result<VecDeque<Lesson>> {
        let processor = &tracing.device.processor;
        let all = lessons(settings.pixel_count(), lesson_paths(processor));
        if let Some(&largest) = all.last()
            && !self.field.as_ref().is_some_and(|field| field.has_room_for(&largest))
        {
            tracing.stream.finish()?;
            self.field = None;
            match Field::new(processor, largest) {
                Err(Error::OutOfGpuMemory { .. }) if settings.guiding == Guiding::Auto => {
                    return Ok(VecDeque::new());
                }
                field => self.field = Some(field?),
            }
        }
        Ok(all.into())
    }

    #[expect(unsafe_code, reason = "it launches kernels")]
    fn try_out(&mut self, tracing: &mut Tracing, field: abi::FieldView) -> Result<()> {
        // SAFETY: the field is this trainer's, which waits for the stream before it frees one.
        self.enqueue(tracing, |tracing, pilot, _| unsafe { pilot.try_out(tracing, field) })
    }

    fn train(&mut self, tracing: &mut Tracing, lesson: &Lesson, exposure: f32) -> Result<()> {
        self.enqueue(tracing, |tracing, pilot, field| {
            field.expect("the lessons were planned").train(tracing, pilot, lesson, exposure)
        })
    }

    fn enqueue(
        &mut self,
        tracing: &mut Tracing,
        work: impl FnOnce(&mut Tracing, &Pilot, Option<&Field>) -> Result<()>,
    ) -> Result<()> {
        let processor = &tracing.device.processor;
        let pilot = match &mut self.pilot {
            Some(pilot) => pilot,
            none => none.insert(Pilot::new(processor)?),
        };
        let events = match self.spare.pop() {
            Some(events) => events,
            None => [Event::new(processor)?, Event::new(processor)?],
        };
        let _scope = nvtx::Scope::enter("pilot");
        tracing.stream.record(&events[0])?;
        work(tracing, pilot, self.field.as_ref())?;
        tracing.stream.record(&events[1])?;
        self.queued.push_back(events);
        Ok(())
    }
}

fn is_hard(unguided: abi::Verdict) -> bool {
    unguided.noise >= HARD_NOISE
}

fn is_wanted(settings: &Settings, unguided: abi::Verdict) -> bool {
    may_guide(settings) && (settings.guiding == Guiding::On || is_hard(unguided))
}

/// The most paths in a lesson: enough to fill the device, and few enough for a change not to wait.
fn lesson_paths(processor: &Processor) -> u32 {
    if processor.is_gpu() { 1 << 19 } else { 1 << 16 }
}
