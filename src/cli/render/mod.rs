//! `weft render`

mod marks;
mod progress;
mod session;
mod stats;

use std::path::{Path, PathBuf};
use std::time::Instant;

use weft::{Scene, Settings};

use self::marks::{Mark, Marks};
use self::session::{RunOptions, Session};
use super::options::{
    DeviceOptions, EncodingOptions, LookOptions, Outputs, SCENE_HELP, SamplingOptions, SceneOptions,
};
use super::{Console, Outcome, files, setup};

const EXAMPLES: &str = "\
Examples:
  weft render model.glb
      Framed, lit and exposed automatically, to model.png
  weft render model.glb --transparent --ground shadow-catcher --size 1024x1024 -o shot.png
      A cut-out with its shadow
  weft render scene.xml --time 30 --preview now.png -o final.png
      The best picture in 30 seconds, to watch as it grows
  weft render scene.xml --spp 4096 --noise 0 --clamp 0 --denoise off -o reference.exr
      An unbiased reference";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[arg(help = SCENE_HELP)]
    scene: Option<PathBuf>,
    /// A .png, .jpg or .exr file to write; repeatable [default: the scene's name with .png]
    #[arg(short, long = "output", value_name = "FILE", help_heading = "Output")]
    outputs: Vec<PathBuf>,
    #[command(flatten)]
    encoding: EncodingOptions,
    /// Also write raw EXRs at these sample counts (16,64) or times (0.5s,2s), named after the first
    /// output. Without another limit, the last one ends the render
    #[arg(long, value_name = "WHEN,...", value_delimiter = ',', help_heading = "Output")]
    save_at: Vec<Mark>,
    #[command(flatten)]
    sampling: SamplingOptions,
    #[command(flatten)]
    look: LookOptions,
    #[command(flatten)]
    scene_options: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
    #[command(flatten)]
    run: RunOptions,
}

/// One picture to render, with its files known to be writable.
struct Job {
    scene: Scene,
    settings: Settings,
    outputs: Outputs,
    marks: Marks,
}

pub fn run(arguments: &Arguments, console: Console) -> Outcome {
    let started = Instant::now();
    let plan = || arguments.plan(arguments.scene.as_deref(), &arguments.outputs, console);
    let (device, job) = setup::open_device_during(&arguments.device, console, plan)?;
    let renderer = setup::new_renderer(&device, &job.scene, &job.settings, console)?;
    let mut session = Session::new(device, renderer, &arguments.run, started, console)?;
    render_picture(&mut session, &job)?;
    session.finish()
}

impl Arguments {
    /// Loads a scene and finds all that is wrong with the request. With no `pictures`, the one
    /// output is named after the scene.
    fn plan(&self, path: Option<&Path>, pictures: &[PathBuf], console: Console) -> Outcome<Job> {
        // A large scene takes a while to read, so what can be refused without it comes first.
        self.run.check()?;
        files::check_outputs(pictures, path.as_slice())?;

        let mut scene = self.scene_options.load(path)?;
        setup::print_warnings(&scene, console);
        self.look.apply(&mut scene);
        let mut settings = self.sampling.settings(&scene)?;
        let paths = match pictures {
            [] => vec![format!("{}.png", scene.name()).into()],
            given => given.to_vec(),
        };
        let outputs = Outputs { paths, options: self.encoding.save_options(&scene) };
        let marks = Marks::new(&self.save_at, &outputs)?;
        settings.limits = marks.limits(self.sampling.limits(), settings.limits)?;

        let mut written: Vec<PathBuf> =
            outputs.paths.iter().cloned().chain(marks.paths()).collect();
        self.encoding.check(&written)?;
        written.extend(self.run.paths());
        files::check_outputs(&written, scene.sources())?;
        Ok(Job { scene, settings, outputs, marks })
    }
}

/// The session's renderer must hold the job's scene and settings.
fn render_picture(session: &mut Session, job: &Job) -> Outcome {
    let capture = session.reserve(job.outputs.capture())?;
    job.marks.render(session, job.settings.limits)?;
    let frame = session.render(capture, |_, _| Ok(()))?;
    job.outputs.save(&frame)?;
    session.conclude(frame, &job.outputs.paths);
    Ok(())
}
