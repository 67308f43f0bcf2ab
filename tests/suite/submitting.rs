//! Small pictures that are queued whole, and handed out before they are finished.

use weft::{
    Aov, BackendKind, Camera, Capture, Denoiser, Device, Frame, Guiding, Id, Limits, Material,
    Mesh, Motion, Object, Parameter, Renderer, Scene, Settings, StopReason, Transform,
};

use crate::backends::{adaptive, bits, on_all_backends, renderer, settings};

on_all_backends!(
    a_submitted_picture_is_the_rendered_one,
    each_picture_keeps_the_scene_that_it_was_submitted_with,
    the_renderers_own_film_goes_on,
    other_pictures_are_refused,
);

/// Within the least size of a launch, so that no timing decides whether it can be submitted.
fn tiny(samples: u32) -> Settings {
    let mut settings = settings(BackendKind::Cpu, Limits::uniform(samples));
    (settings.width, settings.height) = if samples > 8 { (9, 7) } else { (23, 17) };
    settings
}

fn finished(renderer: &mut Renderer, capture: Capture) -> Frame {
    renderer.render().unwrap();
    renderer.capture(capture).unwrap()
}

fn submit(renderer: &mut Renderer, capture: Capture) -> Frame {
    renderer.submit(capture).unwrap().expect("the picture is small")
}

#[track_caller]
fn assert_same_layers(found: &Frame, expected: &Frame) {
    let layers = |frame: &Frame| {
        let pictures = [frame.radiance_layer(), frame.denoised_layer(), frame.display_layer()];
        let parts = [(0, 3), (1, 3), (3, 1)]
            .map(|(first, count)| frame.denoised_layer().map(|all| all.select(first, count)));
        let aovs = Aov::ALL.iter().map(|aov| frame.aov(*aov));
        let all = aovs.chain(pictures).chain(parts).flatten();
        let numbers = all.flat_map(|layer| layer.dense().unwrap().to_vec().unwrap());
        Vec::from_iter(numbers.map(f32::to_bits))
    };
    assert!(layers(found) == layers(expected));
}

fn a_submitted_picture_is_the_rendered_one(backend: BackendKind) {
    let mut renderer = renderer(backend, &tiny(1));
    let mut look = Scene::builtin().look();
    (look.denoiser, look.auto_exposure) = (Denoiser::Filter, true);
    renderer.set_look(&look).unwrap();
    let mut capture = Capture::default().with_aovs(Aov::ALL);
    capture.denoised = true;
    for samples in [1, 4, 7, 2, 40] {
        capture.on_device = samples % 2 == 0;
        renderer.set_settings(&tiny(samples)).unwrap();
        let submitted = submit(&mut renderer, capture);
        let rendered = finished(&mut renderer, capture);
        assert_same_layers(&submitted, &rendered);
        assert_eq!(submitted.exposure(), rendered.exposure());
        let [found, expected] = [&submitted, &rendered].map(|frame| {
            let progress = frame.progress();
            (progress.samples, progress.pixels, progress.capped_pixels, progress.stop_reason)
        });
        assert_eq!(found, expected);
        assert!(submitted.progress().seconds > 0.0);
    }
}

type Piece = (Id<Object>, Id<Material>);

/// Sixty triangles, each with a material of its own.
fn confetti() -> (Scene, Vec<Piece>) {
    let mut scene = Scene::new();
    scene.set_camera(&Camera::look_at([0.0, 0.0, 9.0], [0.0; 3], [0.0, 1.0, 0.0], 40.0).unwrap());
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.5]];
    let mesh = scene.add("", Mesh::new(&corners, &[[0, 1, 2]]).unwrap()).unwrap();
    let add = |_| {
        let material = scene.add("", Material::default()).unwrap();
        (scene.add("", Object::new(mesh, material)).unwrap(), material)
    };
    let pieces = (0..60).map(add).collect();
    (scene, pieces)
}

fn each_picture_keeps_the_scene_that_it_was_submitted_with(backend: BackendKind) {
    let ((mut scene, pieces), mut random) = (confetti(), fastrand::Rng::with_seed(1));
    let mut scatter = || {
        for &(object, material) in &pieces {
            let place = Transform::translation([(); 3].map(|()| 6.0 * random.f64() - 3.0));
            let paint = Material::default().with(Parameter::Color, [random.f32(); 3]).unwrap();
            scene.set_transform(object, place).unwrap();
            scene.set(material, paint).unwrap();
        }
        scene.clone()
    };
    let scenes = [(); 9].map(|()| scatter());
    let (device, mut capture) = (Device::open(backend).unwrap(), Capture::NONE.with_aovs(Aov::ALL));
    (capture.radiance, capture.on_device) = (true, true);

    let mut renderer = Renderer::new(&device, &scenes[0], &tiny(4)).unwrap();
    let frames = Vec::from_iter(scenes.windows(2).map(|pair| {
        renderer.set_scene(&pair[0]).unwrap();
        renderer.set_motion(&Motion::between(&pair[0], &pair[1])).unwrap();
        submit(&mut renderer, capture)
    }));
    // One thread waits for the last frame while another drops its renderer.
    std::thread::scope(|scope| {
        scope.spawn(|| frames.last().unwrap().wait().unwrap());
        drop(renderer);
    });
    for (frame, pair) in frames.iter().zip(scenes.windows(2)) {
        let mut fresh = Renderer::new(&device, &pair[0], &tiny(4)).unwrap();
        fresh.set_motion(&Motion::between(&pair[0], &pair[1])).unwrap();
        assert_same_layers(frame, &finished(&mut fresh, capture));
        assert_eq!(frame.progress().stop_reason, Some(StopReason::Samples));
    }
}

fn the_renderers_own_film_goes_on(backend: BackendKind) {
    let mut renderer = renderer(backend, &tiny(8));
    renderer.poll().unwrap();
    let submitted = submit(&mut renderer, Capture::default());
    assert!(bits(&submitted) == bits(&renderer.render().unwrap()));

    renderer.take_timeline();
    submit(&mut renderer, Capture::DISPLAY);
    let names = Vec::from_iter(renderer.take_timeline().into_iter().map(|span| span.name));
    assert_eq!(names, ["initial", "post"]);
}

fn other_pictures_are_refused(backend: BackendKind) {
    let changes: [fn(&mut Settings); 5] = [
        |settings| settings.limits = adaptive(0.1, Some(4)),
        |settings| settings.limits.seconds = Some(1.0),
        |settings| settings.limits.samples = Some(1 << 20),
        |settings| settings.guiding = Guiding::On,
        |settings| (settings.width, settings.height) = (1024, 513),
    ];
    let mut renderer = renderer(backend, &tiny(2));
    for change in changes {
        let mut settings = tiny(2);
        change(&mut settings);
        renderer.set_settings(&settings).unwrap();
        assert!(renderer.submit(Capture::DISPLAY).unwrap().is_none(), "{settings:?}");
    }
    renderer.set_settings(&tiny(2)).unwrap();
    renderer.add_stage("nothing", |_| Ok(())).unwrap();
    assert!(renderer.submit(Capture::DISPLAY).unwrap().is_none());
    renderer.remove_stage("nothing").unwrap();
    submit(&mut renderer, Capture::DISPLAY);
}
