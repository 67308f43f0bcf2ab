//! The post stream: view transforms, exposure, denoisers and the user's own stages.

mod denoising;
mod display;
mod neural;
mod panes;
mod stages;
mod temporal;

use weft::{
    BackendKind, Capture, Denoiser, Device, Frame, Limits, LoadOptions, Look, Renderer, Scene,
};

fn load(text: &str) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, format!("version = 1\n{text}")).unwrap();
    Scene::load(path, &LoadOptions::default()).unwrap()
}

/// A ball and a box on a chequered floor, lit by a lamp of this strength and by each other.
fn still_life(strength: f32) -> Scene {
    load(&format!(
        r#"
        [[shape]]
        type = "sphere"
        radius = 0.6
        position = [-0.7, 0.6, 0]
        material = {{ type = "diffuse", color = [0.8, 0.3, 0.2] }}
        [[shape]]
        type = "box"
        position = [0.7, 0.5, 0]
        rotation = [0, 30, 0]
        material = {{ type = "diffuse", color = 0.8 }}
        [[shape]]
        type = "rectangle"
        size = 12
        material = {{ type = "diffuse", color = {{ checker = [0.2, 0.8], repeat = 8 }} }}
        [[shape]]
        type = "rectangle"
        size = 5
        position = [-3, 3, 2]
        facing = [0, 0, 0]
        material = {{ type = "diffuse", color = 0, emission = 1, emission_strength = {strength:?} }}
        [camera]
        position = [0, 3.5, 3]
        target = [0, 0.3, 0]
        [render]
        filter = "box"
        max_depth = 4
        [look]
        exposure = 0
        transform = "srgb"
        dither = false
        "#
    ))
}

/// A renderer that has finished these uniform samples.
fn traced(backend: BackendKind, scene: &Scene, size: [u32; 2], samples: u32) -> Renderer {
    let mut settings = scene.settings();
    ([settings.width, settings.height], settings.limits) = (size, Limits::uniform(samples));
    let mut renderer = Renderer::new(&Device::open(backend).unwrap(), scene, &settings).unwrap();
    finish(&mut renderer);
    renderer
}

fn finish(renderer: &mut Renderer) {
    while renderer.poll().unwrap().stop_reason.is_none() {
        renderer.pause();
    }
}

/// All of a frame's pictures, with the scene's look as `change` leaves it. The filter stands in for
/// `Auto`, which depends on what is installed.
fn develop(renderer: &mut Renderer, scene: &Scene, change: impl FnOnce(&mut Look)) -> Frame {
    let (mut look, mut capture) = (scene.look(), Capture::default());
    (look.denoiser, capture.display16, capture.denoised) = (Denoiser::Filter, true, true);
    change(&mut look);
    renderer.set_look(&look).unwrap();
    renderer.capture(capture).unwrap()
}
