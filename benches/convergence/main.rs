//! Measures loading, the sample rate, and error against time for any scenes.
//!
//! ```sh
//! cargo bench --bench convergence -- scenes/*.toml --plot convergence.svg
//! ```

mod plot;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Parser;
use weft::{
    BackendKind, Denoiser, Device, Limits, LoadOptions, PixelFilter, Renderer, SaveOptions, Scene,
    Settings,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How many times the samples double from the first measurement to the last.
const DOUBLINGS: u32 = 4;

#[derive(Parser)]
struct Arguments {
    /// Scene files, each with an optional box-filtered reference of the same size, as in
    /// scene.xml=reference.exr [default: the built-in scene]
    scenes: Vec<String>,
    /// What renders
    #[arg(long, default_value = "auto")]
    backend: BackendKind,
    /// The samples a pixel of the longest uniform render
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u32).range(16..=1 << 20))]
    spp: u32,
    /// Divide each scene's width and height by this
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    shrink: u32,
    /// Draw error against time into this SVG
    #[arg(long)]
    plot: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Seconds and relMSE of renders of growing length.
struct Curves {
    name: String,
    uniform: Vec<(f64, f64)>,
    adaptive: Vec<(f64, f64)>,
}

struct Case {
    renderer: Renderer,
    settings: Settings,
    reference: PathBuf,
    picture: PathBuf,
}

impl Case {
    /// Returns the seconds and the samples.
    fn render(&mut self, limits: Limits, seed: u64, to: &Path) -> Result<(f64, u64)> {
        (self.settings.limits, self.settings.seed) = (limits, seed);
        self.renderer.set_settings(&self.settings)?;
        let frame = self.renderer.render()?;
        frame.save(to, &SaveOptions::default())?;
        Ok((frame.progress().seconds, frame.progress().samples))
    }

    fn measure(&mut self, limits: Limits) -> Result<(f64, f64)> {
        let (seconds, _) = self.render(limits, 0, &self.picture.clone())?;
        let mut compare = Command::new(env!("CARGO_BIN_EXE_weft"));
        compare.args(["compare", "--json"]).args([&self.picture, &self.reference]);
        let printed = compare.stderr(Stdio::inherit()).output()?.stdout;
        let comparison: serde_json::Value = serde_json::from_slice(&printed)?;
        Ok((seconds, comparison["rel_mse"].as_f64().ok_or("the error is not a number")?))
    }
}

fn run(
    arguments: &Arguments,
    device: &Device,
    entry: Option<&str>,
    folder: &Path,
) -> Result<Curves> {
    let (file, reference) = entry
        .and_then(|entry| entry.split_once('='))
        .map_or((entry, None), |(file, reference)| (Some(file), Some(reference)));
    let start = Instant::now();
    let scene = file
        .map_or_else(|| Ok(Scene::builtin()), |file| Scene::load(file, &LoadOptions::default()))?;
    let (mut settings, mut look) = (scene.settings(), scene.look());
    [settings.width, settings.height] =
        [settings.width, settings.height].map(|side| side.div_ceil(arguments.shrink));
    (settings.filter, settings.crop, look.denoiser) = (PixelFilter::Box, None, Denoiser::Off);
    let mut renderer = Renderer::new(device, &scene, &settings)?;
    renderer.set_look(&look)?;
    let loading = start.elapsed().as_secs_f64();

    let paths = f64::from(settings.width) * f64::from(settings.height) * f64::from(arguments.spp);
    let own_reference = folder.join("reference.exr");
    let mut case = Case {
        renderer,
        settings,
        reference: reference.map_or(own_reference.clone(), PathBuf::from),
        picture: folder.join("picture.exr"),
    };
    if reference.is_none() {
        case.render(Limits::uniform(16 * arguments.spp), 1, &own_reference)?;
    }
    let stem = |path: &Path| path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
    let name =
        reference.or(file).and_then(|path| stem(Path::new(path))).unwrap_or("built-in".into());
    let mut curves = Curves { name, uniform: Vec::new(), adaptive: Vec::new() };
    for halvings in (0..=DOUBLINGS).rev() {
        let uniform = case.measure(Limits::uniform(arguments.spp >> halvings))?;
        let mut equal_time = Limits::NONE;
        equal_time.seconds = Some(uniform.0);
        curves.uniform.push(uniform);
        curves.adaptive.push(case.measure(equal_time)?);
    }
    let [(seconds, error), adaptive] =
        [&curves.uniform, &curves.adaptive].map(|curve| curve[curve.len() - 1]);
    let gain = seconds * error / (adaptive.0 * adaptive.1);
    println!(
        "| {} | {loading:.2} | {:.1} | {error:.2e} | {:.2e} | {gain:.2}× |",
        curves.name,
        paths / seconds / 1e6,
        adaptive.1
    );
    Ok(curves)
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (device, folder) = (Device::open(arguments.backend)?, tempfile::tempdir()?);
    println!("{device:?}; {} uniform samples, and adaptive sampling for as long\n", arguments.spp);
    println!(
        "| Scene | Load, s | M samples/s | relMSE, uniform | adaptive | Gain |\n|---|---|---|---|---|---|"
    );
    let entries: Vec<_> = if arguments.scenes.is_empty() {
        vec![None]
    } else {
        arguments.scenes.iter().map(|entry| Some(entry.as_str())).collect()
    };
    let curves = entries
        .into_iter()
        .map(|entry| run(&arguments, &device, entry, folder.path()))
        .collect::<Result<Vec<_>>>()?;
    if let Some(path) = &arguments.plot {
        std::fs::write(path, plot::draw(&curves))?;
    }
    Ok(())
}
