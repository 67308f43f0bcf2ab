//! The `weft` command.

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use weft::{
    BackendKind, Denoiser, Device, Limits, LoadOptions, Previews, Renderer, Scene, Schedule,
};

#[derive(Parser)]
struct Arguments {
    command: String,
    scene: Option<PathBuf>,
    #[arg(short)]
    output: Vec<PathBuf>,
    #[arg(long, default_value = "auto")]
    backend: BackendKind,
    #[arg(long, default_value = "overlap")]
    schedule: Schedule,
    #[arg(long)]
    denoise: Option<Denoiser>,
    #[arg(long)]
    size: Option<String>,
    #[arg(long)]
    seed: Option<u64>,
    #[arg(long)]
    spp: Option<u32>,
    #[arg(long)]
    noise: Option<f32>,
    #[arg(long)]
    time: Option<f64>,
    #[arg(long)]
    preview_rate: Option<f64>,
    #[arg(short = 'D')]
    define: Vec<String>,
    #[arg(long)]
    stats: Option<PathBuf>,
    #[arg(long)]
    quiet: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (arguments, start) = (Arguments::parse(), Instant::now());
    let mut options = LoadOptions::default();
    options.parameters = arguments
        .define
        .iter()
        .filter_map(|each| each.split_once('='))
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    let scene = match &arguments.scene {
        Some(path) => Scene::load(path, &options)?,
        None => Scene::builtin(),
    };
    let mut settings = scene.settings();
    if let Some((width, height)) = arguments.size.as_ref().and_then(|size| size.split_once('x')) {
        (settings.width, settings.height) = (width.parse()?, height.parse()?);
    }
    settings.seed = arguments.seed.unwrap_or(settings.seed);
    let mut limits = Limits::NONE;
    (limits.samples, limits.noise, limits.seconds) =
        (arguments.spp, arguments.noise, arguments.time);
    if limits != Limits::NONE {
        settings.limits = limits;
    }
    let device = Device::open(arguments.backend)?;
    let mut renderer = Renderer::new(&device, &scene, &settings)?;
    renderer.set_schedule(arguments.schedule);
    renderer.set_previews(arguments.preview_rate.map_or(Previews::Off, Previews::PerSecond))?;
    let load_seconds = start.elapsed().as_secs_f64();
    let frame = renderer.render()?;
    let ((width, height), progress) = (frame.size(), frame.progress());
    for path in &arguments.output {
        if path.extension().is_some_and(|extension| extension == "exr") {
            let pixel = |x: usize, y: usize| frame.radiance()[y * width as usize + x];
            exr::prelude::write_rgb_file(path, width as usize, height as usize, |x, y| {
                (pixel(x, y)[0], pixel(x, y)[1], pixel(x, y)[2])
            })?;
        } else {
            image::save_buffer(
                path,
                frame.display().as_flattened(),
                width,
                height,
                image::ColorType::Rgba8,
            )?;
        }
    }
    if let Some(path) = &arguments.stats {
        let mut busy = std::collections::BTreeMap::<String, f64>::new();
        renderer
            .take_timeline()
            .into_iter()
            .for_each(|span| *busy.entry(span.name).or_default() += span.end - span.start);
        let stats = serde_json::json!({ "load_seconds": load_seconds, "render_seconds": progress.seconds, "samples": progress.samples,
            "non_finite_samples": progress.non_finite_samples, "passes": renderer.passes(), "stop_reason": progress.stop_reason, "busy": busy });
        std::fs::write(path, stats.to_string())?;
    }
    if !arguments.quiet {
        eprintln!(
            "{device:?}: loaded in {load_seconds:.2} s, {:.2} M samples/s, {progress:?}",
            progress.samples as f64 / progress.seconds / 1e6
        );
    }
    Ok(())
}
