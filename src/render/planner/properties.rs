//! What holds for any device, pace, limit and interruption, tried on seeded random ones.

use fastrand::Rng;

use super::*;

/// A device that works through a fixed list of passes, at a speed that keeps changing.
struct Device {
    /// The pixels and samples of the passes after the present one, last first.
    later: Vec<(u32, u32)>,
    report: Report,
    rate: f64,
}

impl Device {
    fn random(pixels: u32, is_adaptive: bool, random: &mut Rng) -> Self {
        let mut active = pixels;
        let mut pass = |_| {
            active = if is_adaptive { random.u32(active.div_ceil(2)..=active) } else { pixels };
            (active, 1 << random.u32(..5))
        };
        let mut later: Vec<_> = (0..pixels % 12).map(&mut pass).collect();
        later.reverse();
        let report = Report { entries: pixels, samples: 1, ..Report::default() };
        Self { later, report, rate: spread(1e3, 1e9, random) }
    }

    fn paths(&self) -> u64 {
        let later = self.later.iter().map(|(pixels, samples)| u64::from(pixels * samples));
        u64::from(self.report.entries) + later.sum::<u64>()
    }

    /// Returns how long the launch took.
    fn run(&mut self, order: Order, random: &mut Rng) -> f64 {
        let report = &mut self.report;
        assert_eq!(order.initial, report.passes == 0, "a launch ran the wrong program");
        let taken = (order.paths / report.samples).max(1).min(report.entries - report.cursor);
        let paths = taken * report.samples;
        (report.traced, report.cursor) = (report.traced + u64::from(paths), report.cursor + taken);
        if taken > 0 && report.cursor == report.entries {
            (report.entries, report.samples) = self.later.pop().unwrap_or((0, 1));
            (report.passes, report.cursor) = (report.passes + 1, 0);
        }
        f64::from(paths) / (self.rate * spread(0.2, 5.0, random)) + 1e-6
    }
}

/// Evenly over the orders of magnitude.
fn spread(least: f64, most: f64, random: &mut Rng) -> f64 {
    least * (most / least).powf(random.f64())
}

fn random_pace(random: &mut Rng) -> Pace {
    Pace {
        least_paths: spread(32.0, 1e4, random) as u32,
        most_paths: spread(64.0, 1e6, random) as u32,
        seconds: if random.u8(..5) == 0 { f64::INFINITY } else { spread(1e-3, 0.1, random) },
        depth: random.usize(1..5),
    }
}

/// Renders to the end, checks what must hold, and says why it stopped.
fn check(seed: u64) -> StopReason {
    let random = &mut Rng::with_seed(seed);
    let (pixels, is_adaptive) = (spread(1.0, 2e4, random) as u32, random.bool());
    let (mut device, pace) = (Device::random(pixels, is_adaptive, random), random_pace(random));
    let all_paths = device.paths();
    let length = all_paths as f64 / device.rate;
    let [seconds, interruption] = [(); 2].map(|()| random.bool().then(|| length * random.f64()));
    let limits = Limits { samples: None, noise: Some(f32::from(is_adaptive) * 0.1), seconds };

    let mut planner = Planner::new(limits, pixels, spread(1e3, 1e9, random));
    let (mut queue, mut now, mut initial_paths) = (VecDeque::new(), 0.0, 0);
    let mut passes_when_interrupted = None;
    let reason = (0..1_000_000).find_map(|_| {
        if interruption.is_some_and(|moment| now >= moment) {
            planner.interrupt();
            passes_when_interrupted.get_or_insert(device.report.passes.max(1));
        }
        while let Some(order) = planner.next(now, &pace) {
            initial_paths += if order.initial { order.paths } else { 0 };
            queue.push_back(order);
            assert!(queue.len() <= pace.depth, "seed {seed}");
            assert!((1..=pace.most_paths).contains(&order.paths), "seed {seed}");
        }
        if let reason @ Some(_) = planner.stop_reason() {
            return reason;
        }
        let order = queue.pop_front().unwrap_or_else(|| panic!("seed {seed}: the device is idle"));
        let took = device.run(order, random);
        planner.finished(device.report, took);
        now += took;
        None
    });

    let (reason, report) = (reason.expect("the planner never stopped"), device.report);
    assert!(queue.is_empty() && initial_paths == pixels && report.passes > 0, "seed {seed}");
    let is_right = match reason {
        StopReason::Time => {
            seconds.is_some_and(|it| now >= it) && (is_adaptive || report.cursor == 0)
        }
        // Each launch that was queued already may have begun a pass.
        StopReason::Interrupted => {
            let most = passes_when_interrupted.map(|passes| passes + pace.depth as u32 + 1);
            report.cursor == 0 && Some(report.passes) <= most
        }
        _ => report.traced == all_paths,
    };
    assert!(is_right, "seed {seed}: {reason:?} with {report:?}");
    reason
}

#[test]
fn any_render_keeps_the_device_busy_and_stops_when_and_where_it_should() {
    let reasons: Vec<StopReason> = (0..3000).map(check).collect();
    for reason in [StopReason::Converged, StopReason::Time, StopReason::Interrupted] {
        assert!(reasons.iter().filter(|found| **found == reason).count() > 100, "{reason:?}");
    }
}
