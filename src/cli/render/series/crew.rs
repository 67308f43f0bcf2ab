//! Traces one picture after another, while those before it are being written.

use std::collections::BTreeMap;
use std::time::Instant;

use super::darkroom::{Darkroom, Print, unfinished_name};
use super::plan::{Shot, Take};
use crate::cli::options::Outputs;
use crate::cli::render::Arguments;
use crate::cli::render::keeper::Keeper;
use crate::cli::render::progress::Bar;
use crate::cli::render::session::Session;
use crate::cli::{Failure, Outcome};
use crate::{Progress, StopReason};

/// The first failure of each scene, by its place in the batch. It ends that scene's pictures.
pub type Failures = BTreeMap<usize, Failure>;

/// The renderer, and the pictures that it has traced but that are not yet written.
pub struct Crew {
    pub session: Session,
    darkroom: Darkroom,
    began: Option<Instant>,
}

impl Crew {
    pub fn new(session: Session) -> Self {
        Self { session, darkroom: Darkroom::default(), began: None }
    }

    /// Traces a picture of the renderer's scene, and leaves it to the darkroom.
    pub fn render(
        &mut self,
        arguments: &Arguments,
        scene: usize,
        take: &Take,
        shot: Shot,
        failures: &mut Failures,
    ) -> Outcome {
        let (keeping, mut settings) = (&arguments.keeping, take.settings.clone());
        let checkpoint = keeping.open(shot.checkpoint.as_deref(), &take.scene, &mut settings)?;
        self.session.renderer.set_settings(&settings)?;
        let resume = |checkpoint| Keeper::resume(checkpoint, keeping, &mut self.session);
        let mut keeper = checkpoint.map(resume).transpose()?;
        let options = arguments.encoding.save_options(&take.scene);
        let mut outputs = Outputs { paths: shot.pictures, options };
        let mut capture = outputs.capture();
        if self.began.is_none() {
            self.session.reserve(capture)?;
        }

        let progress = self.trace(keeper.as_mut(), failures)?;
        let mut outdated = outputs.paths.iter().map(|path| unfinished_name(path)).collect();
        if progress.stop_reason == Some(StopReason::Interrupted) {
            outputs.paths = std::mem::take(&mut outdated);
            outputs.paths.retain(|_| keeper.is_none());
            capture = outputs.capture();
        }
        self.session.renderer.snapshot(self.session.with_preview(capture))?;
        let mut named = outputs.paths.clone();
        named.extend(shot.checkpoint.filter(|_| outputs.paths.is_empty()));
        self.darkroom.expect(Print { scene, outputs, keeper, named, outdated });
        self.wait_while(Darkroom::is_full, failures)
    }

    fn trace(
        &mut self,
        mut keeper: Option<&mut Keeper>,
        failures: &mut Failures,
    ) -> Outcome<Progress> {
        let mut bar = Bar::new(self.session.console)?;
        self.began.get_or_insert_with(Instant::now);
        loop {
            let progress = self.session.poll(&bar)?;
            self.collect(Some(&bar), failures);
            let has_stopped = progress.stop_reason.is_some();
            if let Some(keeper) = &mut keeper
                && (has_stopped || !self.darkroom.awaits_frame())
            {
                keeper.tend(&mut self.session.renderer, &progress)?;
            }
            if has_stopped {
                return Ok(progress);
            }
            bar.update(&progress);
            self.session.renderer.pause();
        }
    }

    /// Announces the pictures that have been written.
    fn collect(&mut self, bar: Option<&Bar>, failures: &mut Failures) {
        while let Some(printed) = self.darkroom.tend(&mut self.session.renderer) {
            match (printed.frame, bar) {
                (Ok(frame), Some(bar)) => {
                    bar.suspend(|| self.session.conclude(frame, &printed.named))
                }
                (Ok(frame), None) => self.session.conclude(frame, &printed.named),
                (Err(failure), _) => drop(failures.entry(printed.scene).or_insert(failure)),
            }
        }
    }

    fn wait_while(&mut self, busy: impl Fn(&Darkroom) -> bool, failures: &mut Failures) -> Outcome {
        while busy(&self.darkroom) {
            self.session.renderer.pause();
            if self.darkroom.awaits_frame() {
                self.session.renderer.poll()?;
            }
            self.collect(None, failures);
        }
        Ok(())
    }

    pub fn finish(mut self, failures: &mut Failures) -> Outcome {
        // A picture whose scene failed may still be set up, and must not be traced meanwhile.
        self.session.renderer.interrupt();
        while let Err(failure) = self.wait_while(|darkroom| !darkroom.is_empty(), failures) {
            for scene in self.darkroom.abandon() {
                failures.entry(scene).or_insert_with(|| Failure::failed(&failure));
            }
        }
        if let Some(began) = self.began {
            self.session.stats.render_seconds = began.elapsed().as_secs_f64();
        }
        self.session.finish()
    }
}
