//! Animations and batches: many pictures from one renderer.
//!
//! Three things overlap the tracing of a picture: reading the next scene, denoising the last
//! picture, and encoding those before it.

mod darkroom;
mod exposure;
pub mod frames;
pub mod names;
pub mod plan;

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use self::darkroom::{Darkroom, Print, unfinished_name};
use self::plan::{Plan, Shot, Take};
use super::Arguments;
use super::keeper::Keeper;
use super::progress::Bar;
use super::session::Session;
use crate::cli::options::Outputs;
use crate::cli::{Console, Failure, Outcome, platform, setup};
use crate::{Device, Progress, Scene, StopReason};

pub fn run(arguments: &Arguments, started: Instant, console: Console) -> Outcome {
    let plan = &Plan::new(arguments)?;
    thread::scope(|scope| {
        // With no room in the channel, the reader stays one scene ahead.
        let (sender, takes) = mpsc::sync_channel(0);
        scope.spawn(move || {
            plan.scenes.iter().try_for_each(|path| sender.send(plan.take(*path)).ok())
        });
        let (device, ()) = setup::open_device_during(&arguments.device, console, || Ok(()))?;
        let mut series = Series { arguments, plan, device, started, console, crew: None };
        let (mut failures, mut skipped) = (Failures::new(), 0);
        for (index, take) in takes.into_iter().enumerate() {
            let rendered = take.and_then(|(take, finished)| {
                skipped += finished;
                take.map_or(Ok(()), |take| series.render(index, take, &mut failures))
            });
            if let Err(failure) = rendered {
                failures.entry(index).or_insert(failure);
            }
            if platform::caught_signal().is_some() {
                break;
            }
        }
        let finished = series.crew.map_or(Ok(()), |crew| crew.finish(&mut failures));
        if skipped > 0 {
            console.note(format_args!("Skipped {skipped} that had been written before"));
        }
        report(plan, failures).and(finished)
    })
}

/// The first failure of each scene, by its place in the batch. It ends that scene's pictures.
type Failures = BTreeMap<usize, Failure>;

fn report(plan: &Plan, mut failures: Failures) -> Outcome {
    if plan.scenes.len() == 1 || failures.is_empty() {
        return failures.remove(&0).map_or(Ok(()), Err);
    }
    let mut message = format!("{} of {} scenes failed:", failures.len(), plan.scenes.len());
    for (index, failure) in failures {
        let scene = plan.scenes[index].map(|path| path.to_string_lossy()).unwrap_or_default();
        let cause = failure.to_string();
        message += &match cause.starts_with(&*scene) {
            true => format!("\n  {cause}"),
            false => format!("\n  {scene}: {cause}"),
        };
    }
    Err(Failure::Failed(message))
}

struct Series<'a> {
    arguments: &'a Arguments,
    plan: &'a Plan<'a>,
    device: Device,
    started: Instant,
    console: Console,
    /// Made for the first scene that needs it.
    crew: Option<Crew>,
}

impl Series<'_> {
    fn render(&mut self, index: usize, mut take: Take, failures: &mut Failures) -> Outcome {
        setup::print_warnings(&take.scene, self.console);
        self.plan.prepare_files(&take)?;
        let arguments = self.arguments;
        let crew = self.crew_for(&take)?;
        exposure::hold(&mut take, &mut crew.session.renderer)?;
        crew.session.renderer.set_look(&take.scene.look())?;
        for (number, shot) in std::mem::take(&mut take.shots).into_iter().enumerate() {
            if platform::caught_signal().is_some() || failures.contains_key(&index) {
                break;
            }
            if let Some(frame) = shot.frame {
                take.timeline.show(frame, &mut take.scene)?;
                if number == 0 || arguments.motion.plays() {
                    crew.session.renderer.set_scene(&take.scene)?;
                } else {
                    crew.session.renderer.set_turn(&take.scene)?;
                }
            }
            crew.render(arguments, index, &take, shot, failures)?;
        }
        Ok(())
    }

    fn crew_for(&mut self, take: &Take) -> Outcome<&mut Crew> {
        let Take { scene, settings, .. } = take;
        match &mut self.crew {
            Some(crew) => {
                let renderer = &mut crew.session.renderer;
                // The device may not have room for both scenes at once.
                renderer.set_scene(scene).or_else(|_| {
                    renderer.set_scene(&Scene::default())?;
                    renderer.set_scene(scene)
                })?;
                Ok(crew)
            }
            empty => {
                let (device, run) = (self.device.clone(), &self.arguments.run);
                let renderer = setup::new_renderer(&device, scene, settings, self.console)?;
                let session = Session::new(device, renderer, run, self.started, self.console)?;
                Ok(empty.insert(Crew { session, darkroom: Darkroom::default(), began: None }))
            }
        }
    }
}

/// The renderer, and the pictures that it has traced but that are not yet written.
struct Crew {
    session: Session,
    darkroom: Darkroom,
    began: Option<Instant>,
}

impl Crew {
    /// Traces a picture of the renderer's scene, and leaves it to the darkroom.
    fn render(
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

    fn finish(mut self, failures: &mut Failures) -> Outcome {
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
