//! A seeded mutation fuzzer. It tries a few hundred mutants, or goes on for `WEFT_FUZZ_SECONDS`,
//! from the seed `WEFT_FUZZ_SEED`. A mutant that fails stays in a folder in `target/tmp`.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

use fastrand::Rng;
use weft::{BackendKind, Denoiser, Device, Limits, LoadOptions, Renderer, Scene};

const QUICK_CASES: u64 = 300;

const NUMBERS: &str = "0 1 2 3 -1 0.5 90 180 nan inf 1e9 1e15 1e38 -3e38 1e-12 1e-40 65536 \
    4294967295 18446744073709551616";
const PIECES: [&str; 10] = ["é", "\\\n", "\n", "/", "$", " ", "\"", "[", "<", "\0"];
const WORDS: [u32; 10] =
    [0, 1, 0x7fff, 0xffff, 0x1_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7fff_ffff, 0x8000_0000, u32::MAX];

pub static CPU: LazyLock<Device> = LazyLock::new(|| Device::open(BackendKind::Cpu).unwrap());

/// A good file to damage.
pub struct Sample {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Makes the file from the bytes, so that damage can get past checksums and compression.
    pub pack: fn(&[u8]) -> Vec<u8>,
    /// The file to open: this one, or another sample that refers to it.
    pub entry: String,
}

impl Sample {
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into(), pack: <[u8]>::to_vec, entry: name.into() }
    }

    pub fn read_by(self, entry: &str) -> Self {
        Self { entry: entry.into(), ..self }
    }
}

fn mutate(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    let is_text = original.is_ascii() && !original.contains(&0);
    for _ in 0..1 + random.usize(..3) * random.usize(..2) {
        // Headers decide the most, and in a large file they would seldom be hit.
        let reach = if is_text || random.bool() { bytes.len() } else { bytes.len().min(2400) };
        let start = random.usize(..=reach);
        let span = start..(start + random.usize(..40)).min(bytes.len());
        let (range, new) = match random.u8(..if is_text { 24 } else { 13 }) {
            0 => (start..bytes.len(), Vec::new()),
            1 => (span, Vec::new()),
            2 => (start..start, bytes[span].into()),
            3 => (start..start, random.choice(PIECES).unwrap().into()),
            4..=6 => (start..start + 1, vec![random.u8(..)]),
            7..=8 => (start..start + 1, vec![bytes.get(start).unwrap_or(&0) ^ 1 << random.u8(..8)]),
            9..=11 if !is_text => {
                (start..start + 4, random.choice(WORDS).unwrap().to_le_bytes().into())
            }
            _ => {
                let numbers: Vec<&str> = NUMBERS.split(' ').collect();
                (next_number(&bytes, start), random.choice(numbers).unwrap().into())
            }
        };
        bytes.splice(range.start..range.end.min(bytes.len()), new);
    }
    bytes
}

fn next_number(bytes: &[u8], from: usize) -> std::ops::Range<usize> {
    let start = from + bytes[from..].iter().position(u8::is_ascii_digit).unwrap_or(0);
    let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.');
    start..start + digits.count()
}

/// Fails if `open` panics on a mutant, or gives an error that names no file.
pub fn fuzz(label: &str, samples: &[Sample], open: impl Fn(&Path) -> weft::Result<()>) {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (seconds, first) = (setting("WEFT_FUZZ_SECONDS"), setting("WEFT_FUZZ_SEED").unwrap_or(0));
    let folder = tempfile::Builder::new().prefix(label).tempdir_in(env!("CARGO_TARGET_TMPDIR"));
    let folder = folder.unwrap().keep();
    let write = |sample: &Sample, bytes: &[u8]| {
        fs::write(folder.join(&sample.name), (sample.pack)(bytes)).unwrap();
    };
    samples.iter().for_each(|sample| write(sample, &sample.bytes));
    samples.iter().for_each(|sample| open(&folder.join(&sample.entry)).unwrap());

    let (began, mut cases, mut opened, mut faults) = (Instant::now(), 0, 0, Vec::new());
    let mut slowest = (0.0, 0);
    while seconds.map_or(cases < QUICK_CASES, |seconds| began.elapsed().as_secs() < seconds) {
        let (seed, start) = (first + cases, Instant::now());
        let sample = &samples[seed as usize % samples.len()];
        write(sample, &mutate(&sample.bytes, &mut Rng::with_seed(seed)));
        let outcome = catch_unwind(AssertUnwindSafe(|| open(&folder.join(&sample.entry))));
        let is_clear =
            |it: &str| it.contains(&*folder.to_string_lossy()) && !it.contains("in weft");
        match outcome.map(|result| result.map_err(|error| error.to_string())) {
            Ok(Ok(())) => opened += 1,
            Ok(Err(message)) if is_clear(&message) => {}
            fault => {
                let kept = folder.join(format!("{seed}-{}", sample.name));
                fs::copy(folder.join(&sample.name), &kept).unwrap();
                faults.push(format!("{}: {:?}", kept.display(), fault.map_err(|_| "a panic")));
            }
        }
        write(sample, &sample.bytes);
        if start.elapsed().as_secs_f64() > slowest.0 {
            slowest = (start.elapsed().as_secs_f64(), seed);
        }
        cases += 1;
    }
    let (seconds, seed) = slowest;
    println!(
        "{label}: {cases} mutants, {opened} rendered; seed {seed} took longest, {seconds:.1} s"
    );
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(0 < opened && opened < cases, "the mutants are all alike");
    fs::remove_dir_all(folder).unwrap();
}

/// Loads a scene, and renders a few pixels of it.
pub fn render(path: &Path) -> weft::Result<()> {
    let mut options = LoadOptions::default();
    options.size = Some([6, 4]);
    let scene = Scene::load(path, &options)?;
    let (mut settings, mut look) = (scene.settings(), scene.look());
    (settings.limits, look.denoiser) = (Limits::uniform(2), Denoiser::Off);
    let mut renderer = Renderer::new(&CPU, &scene, &settings)?;
    renderer.set_look(&look)?;
    assert!(renderer.render()?.radiance().as_flattened().iter().all(|value| value.is_finite()));
    Ok(())
}
