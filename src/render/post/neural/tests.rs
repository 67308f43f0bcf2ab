use std::sync::Arc;

use glam::Vec4;

use super::*;
use crate::device::{BackendKind, Device, Role};

/// A noisy picture and what the training code makes of it; see `training/export.py`.
const EXAMPLE: &[u8] = include_bytes!("trained/example.f32");
const EXAMPLE_SIZE: [u32; 2] = [53, 37];

/// The planes of a snapshot, and then the training code's result. Past its size, it repeats.
fn example([width, height]: [u32; 2]) -> [Vec<Vec4>; 5] {
    let values: Vec<f32> = EXAMPLE.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let [columns, rows] = EXAMPLE_SIZE;
    let plane = |channels: [u32; 4]| {
        let pixel = |index: u32| {
            let (x, y) = (index % width % columns, index / width % rows);
            Vec4::from(
                channels.map(|channel| values[((channel * rows + y) * columns + x) as usize]),
            )
        };
        (0..width * height).map(pixel).collect()
    };
    [[0, 1, 2, 0], [3, 4, 5, 10], [6, 7, 8, 9], [11, 0, 0, 9], [12, 13, 14, 0]].map(plane)
}

fn denoise(processor: &Processor, mut denoiser: NeuralDenoiser, size: [u32; 2]) -> Vec<Vec4> {
    let planes = example(size).map(|plane| Buffer::of(processor, &plane, "a test").unwrap());
    let [color, albedo, normal, details, _] = planes.each_ref().map(Buffer::address);
    let [width, height] = size;
    let snapshot =
        abi::SnapshotView { color, albedo, normal, details, width, height, ..Default::default() };
    let capacity = (width * height) as usize;
    let output = Buffer::on_host::<Vec4>(processor, capacity, "a test").unwrap();
    let post = Arc::new(Stream::new(processor, Role::Post).unwrap());
    let (processor, trace) = (processor.clone(), post.clone());
    let workspace = Workspace { processor, trace, post, capacity, fault: Arc::default() };
    denoiser.prepare(&workspace, size).unwrap();
    // SAFETY: all buffers have the images' size, and the output is read once the stream is idle.
    unsafe {
        denoiser.enqueue(&workspace.post, &Images { snapshot, output: output.address() }).unwrap();
        workspace.post.finish().unwrap();
        std::slice::from_raw_parts(output.pointer(), capacity).to_vec()
    }
}

fn check_against_training(backend: BackendKind, on_tensor_cores: bool) {
    let processor = &Device::open(backend).unwrap().processor;
    let tensor_cores = on_tensor_cores.then(|| TensorCores::of(processor).unwrap().unwrap());
    let denoiser = NeuralDenoiser::with(processor, tensor_cores, TILE_PIXELS).unwrap();
    let found = denoise(processor, denoiser, EXAMPLE_SIZE);
    let [noisy, .., expected] = example(EXAMPLE_SIZE);
    let difference = |picture: &[Vec4]| {
        let relative = |(a, b): (&Vec4, &Vec4)| ((a - b).abs() / (b + 0.01)).max_element();
        let all = picture.iter().zip(&expected).map(relative);
        all.max_by(f32::total_cmp).unwrap()
    };
    assert!(difference(&noisy) > 0.5, "the example has too little noise to tell anything");
    assert!(difference(&found) < 0.01, "{}", difference(&found));
}

fn check_tiles(backend: BackendKind) {
    let processor = &Device::open(backend).unwrap().processor;
    for (size, tile_pixels) in [([1001, 21], 10_000), ([19, 1003], 9_000)] {
        assert!(Tiling::new(size, tile_pixels).tiles().count() > 2);
        let [whole, tiled] = [TILE_PIXELS, tile_pixels].map(|most| {
            let tensor_cores = TensorCores::of(processor).unwrap();
            denoise(processor, NeuralDenoiser::with(processor, tensor_cores, most).unwrap(), size)
        });
        assert!(whole == tiled);
    }
}

/// Balances a picture of one grey against raw pixels that each have so many samples.
fn balanced(
    backend: BackendKind,
    grey: f32,
    samples: f32,
    raw: impl Fn(usize) -> f32,
) -> Vec<Vec4> {
    let (processor, size) = (&Device::open(backend).unwrap().processor, [201, 150]);
    let [width, height] = size;
    let pixels = (width * height) as usize;
    let details = Buffer::of(processor, &vec![Vec4::splat(samples); pixels], "a test").unwrap();
    let raw = Vec::from_iter((0..pixels).map(raw).map(Vec4::splat));
    let raw = Buffer::of(processor, &raw, "a test").unwrap();
    let output = Buffer::on_host::<Vec4>(processor, pixels, "a test").unwrap();
    let scratch = Buffer::new::<u8>(processor, Balance::scratch_bytes(size), "a test").unwrap();
    let snapshot = abi::SnapshotView {
        color: raw.address(),
        details: details.address(),
        width,
        height,
        ..Default::default()
    };
    let images = Images { snapshot, output: output.address() };
    let (balance, stream) =
        (Balance::new(processor).unwrap(), Stream::new(processor, Role::Post).unwrap());
    // SAFETY: all buffers have the images' size, and the host uses the output while the stream is idle.
    unsafe {
        std::slice::from_raw_parts_mut(output.pointer(), pixels).fill(Vec4::splat(grey));
        balance.enqueue(&stream, &images, scratch.address()).unwrap();
        stream.finish().unwrap();
        std::slice::from_raw_parts(output.pointer::<Vec4>(), pixels).to_vec()
    }
}

fn check_balance(backend: BackendKind) {
    // Every fourth pixel has found light, with a mean of 1, and the network has guessed 1.2.
    let picture = balanced(backend, 1.2, 1.0, |at| if at % 4 == 0 { 4.0 } else { 0.0 });
    assert!(picture.iter().all(|pixel| (pixel.y - 1.0).abs() < 0.03 && pixel.w == 1.2));

    // One firefly holds 3% of the light, and the network has dropped it.
    let firefly = |at| if at == 9000 { 905.0 } else { 1.0001 };
    for (samples, expected) in [(1.0, 1.0), (4.0, 1.018)] {
        let picture = balanced(backend, 1.0, samples, firefly);
        assert!((picture[9001].y - expected).abs() < 1e-3, "{} at {samples}", picture[9001].y);
    }
}

#[test]
fn a_wrong_level_is_brought_to_that_of_the_samples() {
    check_balance(BackendKind::Cpu);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_brings_a_wrong_level_to_that_of_the_samples() {
    check_balance(BackendKind::Cuda);
}

#[test]
fn the_cpu_agrees_with_the_training_code() {
    check_against_training(BackendKind::Cpu, false);
}

#[test]
fn tiles_give_the_whole_frames_result() {
    check_tiles(BackendKind::Cpu);
}

#[test]
fn tiles_cover_any_frame_once() {
    for size in [[1, 1], [1920, 1080], [3840, 2160], [32_768, 8192], [100, 32_768]] {
        let images = Images {
            snapshot: abi::SnapshotView { width: size[0], ..Default::default() },
            output: 0,
        };
        let tiles = Tiling::new(size, TILE_PIXELS).tiles().map(|spans| Tile::new(&images, spans));
        let area = |[width, height]: [u32; 2]| (width * height) as usize;
        let written = tiles.inspect(|tile| assert!(area(tile.size()) <= TILE_PIXELS));
        assert_eq!(written.map(|tile| area(tile.written())).sum::<usize>(), area(size));
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU with tensor cores"]
fn gpu_tensor_cores_agree_with_the_training_code() {
    check_against_training(BackendKind::Cuda, true);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_plain_kernels_agree_with_the_training_code() {
    check_against_training(BackendKind::Cuda, false);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_tiles_give_the_whole_frames_result() {
    check_tiles(BackendKind::Cuda);
}
