//! Renders a scene with the library, reporting each pass, and saves a PNG and an EXR.
//!
//! `cargo run --release --example render [SCENE]`

use weft::{Aov, BackendKind, Device, Format, LoadOptions, Renderer, SaveOptions, Scene};

fn main() -> weft::Result<()> {
    let mut options = LoadOptions::default();
    options.size = Some([480, 270]);
    let scene = match std::env::args_os().nth(1) {
        Some(path) => Scene::load(path, &options)?,
        None => Scene::builtin_with(&options)?,
    };
    let mut settings = scene.settings();
    settings.limits.seconds = Some(5.0);

    let mut saving = SaveOptions::default();
    saving.aovs = vec![Aov::Albedo, Aov::Normal];
    let capture = saving.capture([Format::Png, Format::Exr]);

    let device = Device::open(BackendKind::Auto)?;
    let mut renderer = Renderer::new(&device, &scene, &settings)?;
    renderer.reserve(capture)?;
    let mut reported = 0;
    loop {
        let progress = renderer.poll()?;
        for pass in &renderer.passes()[reported..] {
            reported += 1;
            println!("pass {reported}: {} pixels, done at {:.2} s", pass.pixels, pass.seconds);
        }
        if progress.stop_reason.is_some() {
            break;
        }
        renderer.pause();
    }

    let frame = renderer.capture(capture)?;
    frame.save("render.png", &saving)?;
    frame.save("render.exr", &saving)
}
