//! `weft doctor --self-test`: checks each GPU backend's picture against the CPU's, and times all.

use super::agreement::{self, Tiles, Verdict};
use crate::cli::{Console, Failure, Outcome, console, setup};
use crate::{BackendKind, Denoiser, Device, Limits, LoadOptions, Renderer, Scene};

/// Each backend renders this many small pictures, whose scatter shows how much of a difference is
/// noise.
const PICTURES: u64 = 16;
const PICTURE_SIZE: [u32; 2] = [128, 72];
const PICTURE_SAMPLES: u32 = 4;
/// Speed is measured on a frame that fills a GPU.
const TIMED_SIZE: [u32; 2] = [960, 540];
const TIMED_SECONDS: f64 = 1.0;

struct Trial {
    pictures: Vec<Tiles>,
    non_finite_samples: u64,
    samples_a_second: f64,
}

pub fn run(index: usize) -> Outcome {
    let mut options = LoadOptions::default();
    options.size = Some(TIMED_SIZE);
    let mut scene = Scene::builtin_with(&options)?;
    let mut look = scene.look();
    look.denoiser = Denoiser::Off;
    scene.set_look(&look);
    let row =
        |backend: BackendKind, text: &str| console::print(format_args!("{backend:<7}  {text}"));
    console::print_table("\nBackend  M samples/s  Picture")?;
    let reference = try_on(&Device::open(BackendKind::Cpu)?, &scene)?;
    row(BackendKind::Cpu, &format!("{}  the reference", reference.speed()))?;

    let (mut tried, mut failed) = (0, Vec::new());
    for backend in [BackendKind::Cuda, BackendKind::Optix] {
        let Ok(device) = Device::open_gpu(backend, index) else {
            row(backend, "not available; see above")?;
            continue;
        };
        let (passed, text) = match try_on(&device, &scene) {
            Ok(trial) => trial.judge(&reference),
            Err(failure) => (false, format!("FAILED: {failure}")),
        };
        row(backend, &text)?;
        tried += 1;
        failed.extend((!passed).then(|| backend.to_string()));
        if passed && backend == BackendKind::Optix {
            for (reorders, word) in [(true, "on"), (false, "off")] {
                let text = match speed_of(device.clone().with_reordering(reorders), &scene) {
                    Ok(speed) => speed,
                    Err(failure) => format!("FAILED: {failure}"),
                };
                row(backend, &format!("{text}  with WEFT_REORDER={word}"))?;
            }
        }
    }
    match tried {
        0 => console::print_table("\nOnly the CPU renders here, so there is nothing to compare."),
        _ if failed.is_empty() => console::print_table("\nThe backends agree."),
        _ => Err(Failure::Failed(format!(
            "the self-test failed on {}; choose another with --backend, or update the driver",
            failed.join(" and ")
        ))),
    }
}

fn try_on(device: &Device, scene: &Scene) -> Outcome<Trial> {
    let (mut trial, mut renderer) = time(device, scene)?;
    (0..PICTURES).try_for_each(|seed| trial.add_picture(&mut renderer, seed))?;
    Ok(trial)
}

fn speed_of(device: crate::Result<Device>, scene: &Scene) -> Outcome<String> {
    Ok(time(&device?, scene)?.0.speed())
}

/// A trial with no pictures yet.
fn time(device: &Device, scene: &Scene) -> Outcome<(Trial, Renderer)> {
    let mut timed = scene.settings();
    timed.limits = Limits::NONE;
    (timed.limits.noise, timed.limits.seconds) = (Some(0.0), Some(TIMED_SECONDS));
    let mut renderer = setup::new_renderer(device, scene, &timed, Console::new(true))?;
    let progress = *renderer.render()?.progress();
    let trial = Trial {
        pictures: Vec::new(),
        non_finite_samples: progress.non_finite_samples,
        samples_a_second: progress.samples as f64 / progress.seconds,
    };
    Ok((trial, renderer))
}

impl Trial {
    fn add_picture(&mut self, renderer: &mut Renderer, seed: u64) -> Outcome {
        let mut settings = renderer.settings().clone();
        [settings.width, settings.height] = PICTURE_SIZE;
        (settings.seed, settings.limits) = (seed, Limits::uniform(PICTURE_SAMPLES));
        renderer.set_settings(&settings)?;
        let frame = renderer.render()?;
        self.non_finite_samples += frame.progress().non_finite_samples;
        self.pictures.push(Tiles::of(frame.radiance(), settings.width as usize));
        Ok(())
    }

    fn speed(&self) -> String {
        format!("{:>11.1}", self.samples_a_second / 1e6)
    }

    /// Whether it passes, and its row of the table.
    fn judge(&self, reference: &Self) -> (bool, String) {
        let Verdict { agrees, brightness, worst } =
            agreement::compare(&self.pictures, &reference.pictures);
        // A rare sample may be dropped on any backend; one in ten thousand is a fault.
        let traced = self.samples_a_second * TIMED_SECONDS;
        let (passed, word) = match agrees {
            _ if self.non_finite_samples as f64 > traced / 1e4 => (false, "HAS NaN SAMPLES"),
            true => (true, "agrees"),
            false => (false, "DIFFERS"),
        };
        let figures =
            format!("{:.2}% as bright, {worst:.1} standard errors off at most", brightness * 100.0);
        (passed, format!("{}  {word}: {figures}", self.speed()))
    }
}
