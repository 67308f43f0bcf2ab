//! Tracing another's scene, on a stream and a film of one's own, with one launch for each picture.

use super::Tracing;
use crate::abi;
use crate::device::{Event, Mailbox, Processor, Tracers, nvtx};
use crate::error::Result;
use crate::render::film::Film;
use crate::scene::Settings;

/// Where a single launch leaves its report, and the events around its tracing.
pub struct LaunchRecord {
    pub report: Mailbox<abi::Report>,
    pub began: Event,
    pub traced: Event,
    /// The size, the sample limit and the exposure that the film is set up for.
    planned: Option<([u32; 3], f32)>,
}

impl LaunchRecord {
    pub fn new(processor: &Processor) -> Result<Self> {
        let report = Mailbox::new(processor, "a launch's report")?;
        let (began, traced) = (Event::new(processor)?, Event::new(processor)?);
        Ok(Self { report, began, traced, planned: None })
    }
}

impl Tracing {
    /// Another with this one's scene and clock, whose film holds a single launch of these settings.
    /// It has no queue for other launches.
    pub fn follower(&self, settings: &Settings) -> Result<Self> {
        let tracers = Tracers::new(&self.device, self.launch.scene.features)?;
        let film = Film::for_single_launch(&self.device.processor, settings)?;
        let shared = (self.scene.clone(), self.classes.clone());
        let mut follower = Self::of_parts(&self.device, shared, tracers, film, settings)?;
        follower.clock = self.clock.clone();
        Ok(follower)
    }

    /// Takes the scene and the motion that the leader has now. The stream must be past all that reads
    /// the last ones, and `restart` must come before the next launch.
    pub fn follow(&mut self, leader: &Self) {
        (self.scene, self.scene_view) = (leader.scene.clone(), leader.scene_view);
        (self.classes, self.motion) = (leader.classes.clone(), leader.motion.clone());
    }

    /// Enqueues all samples of the film that `restart` began, as one launch beside so many `others`.
    /// The film must hold that launch. It cannot be abandoned, and no other can continue it. A
    /// follower's snapshot adds its samples to the film.
    ///
    /// # Safety
    /// The record must stay alive, and be left alone, until the stream has run that snapshot. It must
    /// serve no other film.
    pub unsafe fn launch_whole_film(
        &mut self,
        record: &mut LaunchRecord,
        others: u32,
    ) -> Result<()> {
        let _scope = nvtx::Scope::enter("initial");
        self.film.view.report = record.report.address();
        let film = self.film.view;
        let abi::FilmView { width, height, sample_limit, exposure, .. } = film;
        let (pixels, plan) = (width * height, ([width, height, sample_limit], exposure));
        let paths = pixels * sample_limit.next_power_of_two();
        assert!(paths <= self.film.launch_capacity);
        let traced = u64::from(pixels * sample_limit);
        let report = abi::Report { traced, passes: 1, exposure, ..Default::default() };
        record.report.write(abi::Report { capped: pixels, ..report });
        self.read_scene()?;
        let (stream, tracer) = (&self.stream, self.tracers.for_launch(&self.launch.scene)?);
        stream.record(&record.began)?;
        // SAFETY: the caller's promise. This owns all else, and waits for the stream to free it.
        unsafe {
            if record.planned.replace(plan) != Some(plan) {
                self.kernels.plan_single_launch(stream, &film)?;
            }
            tracer.launch_beside(stream, &self.launch, paths, others)?;
        }
        stream.record(&record.traced)
    }
}
