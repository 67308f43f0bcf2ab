//! Pins the public interface: every name, with the types that a user's program relies on. If this
//! file stops compiling, so may that program. Add to it, and never change it.

use std::ffi::c_void;
use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};

use weft::*;

use crate::command::Folder;

/// Requires each function or constant to have the given type.
macro_rules! items {
    ($($item:expr => $type:ty;)*) => { $(const _: $type = $item;)* };
}

/// Requires a struct to have fields of the given types.
macro_rules! fields {
    ($($owner:ty { $($name:ident: $type:ty),* })*) => {
        $(const _: fn(&$owner) = |it| { $(let _: &$type = &it.$name;)* };)*
    };
}

/// Requires an enum to have the given variants, and to stay `Copy` and comparable.
macro_rules! variants {
    ($($owner:ident { $($name:ident),* })*) => {
        $(const _: fn($owner) -> bool = |it| [it, it, $($owner::$name),*].contains(&it);)*
    };
}

/// Requires types to have the given traits.
macro_rules! traits {
    ($([$($type:ty),*]: [$($bounds:tt)*];)*) => {$(
        const _: () = {
            const fn check<T: $($bounds)*>() {}
            $(check::<$type>();)*
        };
    )*};
}

type Point = [f64; 3];
type Work = fn(StageFrame) -> StageResult;

items! {
    Scene::load => fn(PathBuf, &LoadOptions) -> Result<Scene>;
    Scene::builtin => fn() -> Scene;
    Scene::builtin_with => fn(&LoadOptions) -> Result<Scene>;
    Scene::name => fn(&Scene) -> &str;
    Scene::sources => fn(&Scene) -> &[PathBuf];
    Scene::warnings => fn(&Scene) -> &[Warning];
    Scene::settings => fn(&Scene) -> Settings;
    Scene::look => fn(&Scene) -> Look;
    Scene::set_look => fn(&mut Scene, &Look);
    Scene::camera_names => fn(&Scene) -> Vec<&str>;
    Scene::variant_names => fn(&Scene) -> Vec<&str>;
    Scene::animation_names => fn(&Scene) -> Vec<&str>;
    Scene::duration => fn(&Scene) -> f64;
    Scene::pose => fn(&mut Scene, f64);
    Camera::look_at => fn(Point, Point, Point, f64) -> Result<Camera>;

    Settings::MAX_SIDE => u32;
    Settings::MAX_PIXELS => u64;
    Settings::MAX_DEPTH => u32;
    Settings::validate => fn(&Settings) -> Result<()>;
    Crop::new => fn(u32, u32, u32, u32) -> Crop;
    PixelFilter::Tent { radius: 1_f32 } => PixelFilter;
    PixelFilter::Gaussian { deviation: 1_f32 } => PixelFilter;
    Limits::MAX_SAMPLES => u32;
    Limits::NONE => Limits;
    Limits::uniform => fn(u32) -> Limits;
    Limits::is_adaptive => fn(&Limits) -> bool;
    Look::MAX_EXPOSURE => f32;
    View::Split => fn(f32) -> View;

    Device::open => fn(BackendKind) -> Result<Device>;
    Device::open_gpu => fn(BackendKind, usize) -> Result<Device>;
    Device::backend => fn(&Device) -> BackendKind;
    Device::name => fn(&Device) -> String;
    Device::reason => fn(&Device) -> Option<&str>;
    Device::memory_in_use => fn(&Device) -> Option<usize>;

    Renderer::new => fn(&Device, &Scene, &Settings) -> Result<Renderer>;
    Renderer::render => fn(&mut Renderer) -> Result<Frame>;
    Renderer::poll => fn(&mut Renderer) -> Result<Progress>;
    Renderer::pause => fn(&Renderer);
    Renderer::is_idle => fn(&Renderer) -> bool;
    Renderer::interrupt => fn(&mut Renderer);
    Renderer::reserve => fn(&mut Renderer, Capture) -> Result<()>;
    Renderer::request => fn(&mut Renderer, Capture);
    Renderer::take_captured => fn(&mut Renderer) -> Option<Frame>;
    Renderer::capture => fn(&mut Renderer, Capture) -> Result<Frame>;
    Renderer::take_preview => fn(&mut Renderer) -> Option<Frame>;
    Renderer::settings => fn(&Renderer) -> &Settings;
    Renderer::passes => fn(&Renderer) -> &[Pass];
    Renderer::take_timeline => fn(&mut Renderer) -> Vec<Span>;
    Renderer::set_previews => fn(&mut Renderer, Previews) -> Result<()>;
    Renderer::set_schedule => fn(&mut Renderer, Schedule);
    Renderer::set_look => fn(&mut Renderer, &Look) -> Result<()>;
    Renderer::set_limits => fn(&mut Renderer, Limits) -> Result<()>;
    Renderer::set_camera => fn(&mut Renderer, &Camera) -> Result<()>;
    Renderer::set_settings => fn(&mut Renderer, &Settings) -> Result<()>;
    Renderer::set_scene => fn(&mut Renderer, &Scene) -> Result<()>;
    Renderer::add_stage => fn(&mut Renderer, &str, Work) -> Result<()>;
    Renderer::remove_stage => fn(&mut Renderer, &str) -> Result<()>;
    Previews::PerSecond => fn(f64) -> Previews;
    save_trace => fn(PathBuf, &[Span]) -> Result<()>;

    Capture::NONE => Capture;
    Capture::DISPLAY => Capture;
    Frame::size => fn(&Frame) -> (u32, u32);
    Frame::display => fn(&Frame) -> &[[u8; 4]];
    Frame::display16 => fn(&Frame) -> &[[u16; 4]];
    Frame::radiance => fn(&Frame) -> &[[f32; 4]];
    Frame::denoised => fn(&Frame) -> &[[f32; 4]];
    Frame::denoiser => fn(&Frame) -> Denoiser;
    Frame::exposure => fn(&Frame) -> f32;
    Frame::look => fn(&Frame) -> &Look;
    Frame::settings => fn(&Frame) -> &Settings;
    Frame::progress => fn(&Frame) -> &Progress;
    Frame::save => fn(&Frame, PathBuf, &SaveOptions) -> Result<()>;
    Format::of => fn(PathBuf) -> Result<Format>;
    SaveOptions::capture => fn(&SaveOptions, Vec<Format>) -> Capture;
    Aov::ALL => &[Aov];

    Checkpoint::CAPTURE => Capture;
    Checkpoint::open => fn(PathBuf, &Scene, &Settings, Option<Part>) -> Result<Checkpoint>;
    Checkpoint::path => fn(&Checkpoint) -> &Path;
    Checkpoint::settings => fn(&Checkpoint) -> &Settings;
    Checkpoint::resume => fn(&Checkpoint, &mut Renderer) -> Result<bool>;
    Checkpoint::save => fn(&Checkpoint, &Frame) -> Result<()>;
    Part::MAX_COUNT => u32;
    Part::new => fn(u32, u32) -> Result<Part>;
    Part::index => fn(Part) -> u32;
    Part::count => fn(Part) -> u32;
    Merged::new => fn(&[PathBuf]) -> Result<Merged>;
    Merged::missing => fn(&Merged) -> &[Part];
    Merged::warnings => fn(&Merged) -> &[Warning];
    Merged::look => fn(&Merged) -> Look;
    Merged::develop => fn(&Merged, &Device, &Look, Capture) -> Result<Frame>;
}

fields! {
    LoadOptions {
        parameters: Vec<(String, String)>, environment: Option<PathBuf>,
        environment_rotation: Option<f64>, size: Option<[u32; 2]>, camera: CameraOptions,
        ignore_cameras: bool, ignore_lights: bool, up: Option<UpAxis>, ground: Option<Ground>,
        scene: Option<String>, variant: Option<String>, animation: Option<String>, time: Option<f64>
    }
    CameraOptions {
        name: Option<String>, angle: Option<[f64; 2]>, position: Option<Point>,
        target: Option<Point>, up: Option<Point>, projection: Option<ProjectionKind>,
        fov: Option<f64>, size: Option<f64>, aperture: Option<f64>, focus_distance: Option<f64>,
        frame_animation: bool
    }
    Settings {
        width: u32, height: u32, crop: Option<Crop>, seed: u64, first_sample: u32, max_depth: u32,
        filter: PixelFilter, clamp: Option<f32>, transparent: bool, hide_emitters: bool,
        limits: Limits
    }
    Crop { x: u32, y: u32, width: u32, height: u32 }
    Limits { samples: Option<u32>, noise: Option<f32>, seconds: Option<f64> }
    Look {
        exposure: f32, auto_exposure: bool, transform: ViewTransform, dither: bool,
        denoiser: Denoiser, view: View
    }
    Capture { display: bool, display16: bool, radiance: bool, denoised: bool, aovs: bool, film: bool }
    SaveOptions {
        png16: bool, quality: u8, half: bool, denoised: bool, aovs: Vec<Aov>, scene: Option<String>
    }
    Progress {
        seconds: f64, samples: u64, non_finite_samples: u64, earlier_seconds: f64,
        earlier_samples: u64, passes: u32, pixels: u32, active_pixels: u32, unfinished_pixels: u32,
        capped_pixels: u32, seconds_left: Option<f64>, stop_reason: Option<StopReason>
    }
    Pass { pixels: u32, samples: u64, seconds: f64 }
    Span { name: String, on_post_stream: bool, pass: Option<u32>, start: f64, end: f64 }
    StagePlanes<u8, u16> {
        width: u32, height: u32, picture: u8, radiance: u16, albedo: u16, normal: u16, details: u16
    }
    Place { path: PathBuf, line: Option<usize> }
    Warning { place: Place, message: String }
}

variants! {
    BackendKind { Auto, Optix, Cuda, Cpu }
    UpAxis { X, Y, Z, NegativeX, NegativeY, NegativeZ }
    Ground { None, Solid, ShadowCatcher }
    ProjectionKind { Perspective, Orthographic, Equirectangular }
    PixelFilter { Box }
    ViewTransform { Srgb, Agx, Neutral, Aces }
    Denoiser { Auto, Off, Filter, Optix, Oidn }
    View { Final, Raw, Albedo, Normal, Depth, ObjectId, SampleCount, Error, Active }
    Schedule { Overlap, Serial }
    Previews { Off, EveryPass }
    StopReason { Converged, Samples, Time, Interrupted }
    Format { Png, Jpeg, Exr }
    Aov { Noisy, Albedo, Normal, Depth, Object, Samples, Error }
}

traits! {
    [Renderer]: [Send];
    [Frame]: [Send + Sync + Debug];
    [Scene, Camera, Device, Checkpoint]: [Clone + Send + Sync + Debug];
    [LoadOptions, CameraOptions, Settings, Limits, Look, Capture, SaveOptions]: [Clone + Default];
    [BackendKind, Part, Place, Warning]: [Display];
    [Part]: [Copy + std::str::FromStr];
    [Error]: [std::error::Error + Send + Sync + 'static];
}

const _: fn(StageFrame) = |frame| match frame {
    StageFrame::Gpu { context, stream, planes, .. } => {
        let _: ([*mut c_void; 2], StagePlanes<u64, u64>) = ([context, stream], planes);
    }
    StageFrame::Cpu { planes, .. } => {
        let _: StagePlanes<&mut [[f32; 4]], &[[f32; 4]]> = planes;
    }
    _ => {}
};

const _: fn(Error) = |error| match error {
    Error::Read { path, source, .. } | Error::Write { path, source, .. } => {
        let _: (PathBuf, std::io::Error) = (path, source);
    }
    Error::Invalid { place, message, .. } => drop::<(Place, String)>((place, message)),
    Error::Unavailable { reason, remedy, .. } | Error::OutOfGpuMemory { reason, remedy, .. } => {
        drop::<[String; 2]>([reason, remedy])
    }
    Error::Setting(message) | Error::Device(message) => drop::<String>(message),
    _ => {}
};

#[test]
fn a_program_loads_renders_and_saves() -> Result<()> {
    let folder = Folder::new();
    let scene = Scene::load(folder.path("card.toml"), &LoadOptions::default())?;
    let mut settings = scene.settings();
    settings.limits = Limits::uniform(4);
    let frame = Renderer::new(&Device::open(BackendKind::Cpu)?, &scene, &settings)?.render()?;
    assert_eq!((frame.size(), frame.radiance()[0]), ((8, 4), [0.5, 0.25, 0.125, 1.0]));
    frame.save(folder.path("card.png"), &SaveOptions::default())?;
    assert_eq!(folder.picture("card.png").to_rgba8().get_pixel(0, 0).0, frame.display()[0]);

    let (mut spoilt, mut look) = (scene.clone(), scene.look());
    look.exposure = f32::NAN;
    spoilt.set_look(&look);
    let refused = Renderer::new(&Device::open(BackendKind::Cpu)?, &spoilt, &settings);
    assert!(matches!(refused, Err(Error::Setting(_))));
    let missing = Scene::load(folder.path("missing.glb"), &LoadOptions::default());
    assert!(matches!(missing, Err(Error::Read { path, .. }) if path.ends_with("missing.glb")));
    Ok(())
}
