//! The numbers from which a path draws its decisions.

use std::collections::HashSet;
use std::ops::Range;

use glam::Vec2;

use crate::abi::{self, ProbeQuestion};
use crate::device::Probe;
use crate::{Device, Scene};

on_cpu_and_cuda!(each_decision_is_stratified, two_decisions_are_stratified_jointly);

/// For each of a pixel's samples, the numbers of the first bounce and of the light after it.
fn draw(probe: &Probe, pixel: u32, samples: Range<u32>) -> Vec<[Vec2; 2]> {
    let question =
        |sample| ProbeQuestion { u: Vec2::new(sample as f32, pixel as f32), ..Default::default() };
    let answers = probe.ask(abi::PROBE_SAMPLER, samples.map(question).collect()).unwrap();
    answers.iter().map(|answer| [answer.wi.truncate(), answer.value.truncate()]).collect()
}

/// However the square is cut into 2^k equal boxes, an aligned run of 2^k samples has one in each.
fn each_decision_is_stratified(device: &Device) {
    let probe = Probe::new(device, &Scene::default()).unwrap();
    for (run, bits) in [(0, 2), (5, 4), (1, 8), (3, 13)] {
        let samples = draw(&probe, run, run << bits..(run + 1) << bits);
        for (decision, across) in (0..2).flat_map(|it| (0..=bits).map(move |across| (it, across))) {
            let boxes = Vec2::new((1 << across) as f32, (1 << (bits - across)) as f32);
            let filled: HashSet<_> =
                samples.iter().map(|pairs| (pairs[decision] * boxes).as_uvec2()).collect();
            assert_eq!(filled.len(), 1 << bits, "2^{across} columns, decision {decision}");
        }
    }
}

/// The integrand has mean 0 and variance 1 whatever either pair is, so stratifying each by itself
/// leaves a mean of n samples the variance 1 ÷ n.
fn two_decisions_are_stratified_jointly(device: &Device) {
    const PIXELS: u32 = 64;
    let probe = Probe::new(device, &Scene::default()).unwrap();
    let slope = |u: Vec2| f64::from(u.x + u.y - 1.0) * 6_f64.sqrt();
    for count in [64, 256, 1024, 16_384] {
        let sum = |pixel| -> f64 {
            draw(&probe, pixel, 0..count).iter().map(|&[a, b]| slope(a) * slope(b)).sum()
        };
        let share = (0..PIXELS).map(|it| sum(it).powi(2)).sum::<f64>() / f64::from(PIXELS * count);
        assert!(share < 0.25, "{count} samples leave {share} of the variance");
    }
}
