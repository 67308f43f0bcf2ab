use super::*;

const PACE: Pace = Pace { least_paths: 100, most_paths: 10_000, seconds: 0.01, depth: 3 };

/// A device that traces every pixel in every pass, one sample each, at a fixed rate.
struct Model {
    pixels: u32,
    passes_wanted: u32,
    rate: f64,
    report: Report,
    queue: VecDeque<Order>,
    now: f64,
    orders: Vec<Order>,
}

impl Model {
    fn new(pixels: u32, passes_wanted: u32, rate: f64) -> Self {
        let report = Report { entries: pixels, samples: 1, ..Report::default() };
        Self {
            pixels,
            passes_wanted,
            rate,
            report,
            queue: VecDeque::new(),
            now: 0.0,
            orders: Vec::new(),
        }
    }

    fn run_oldest(&mut self, planner: &mut Planner) {
        let Some(order) = self.queue.pop_front() else {
            self.now += 1e-4;
            return;
        };
        let report = &mut self.report;
        assert_eq!(order.initial, report.passes == 0, "a launch ran the wrong program");
        let taken = order.paths.min(report.entries - report.cursor);
        (report.traced, report.cursor) = (report.traced + u64::from(taken), report.cursor + taken);
        if taken > 0 && report.cursor == report.entries {
            (report.passes, report.cursor) = (report.passes + 1, 0);
            if report.passes == self.passes_wanted {
                (report.entries, report.capped) = (0, self.pixels);
            }
        }
        let seconds = f64::from(taken) / self.rate + 1e-6;
        self.now += seconds;
        planner.finished(*report, seconds);
    }

    fn run(&mut self, limits: Limits, interrupt_at: f64) -> StopReason {
        let mut planner = Planner::new(limits, self.pixels, 1e5);
        loop {
            if self.now >= interrupt_at {
                planner.interrupt();
            }
            while let Some(order) = planner.next(self.now, &PACE) {
                self.queue.push_back(order);
                self.orders.push(order);
                assert!(
                    self.queue.len() <= PACE.depth && (1..=PACE.most_paths).contains(&order.paths)
                );
            }
            if let Some(reason) = planner.stop_reason() {
                assert!(self.queue.is_empty());
                return reason;
            }
            self.run_oldest(&mut planner);
            assert!(self.now < 1e3, "the planner never stopped");
        }
    }
}

fn timed(seconds: f64, noise: Option<f32>) -> Limits {
    Limits { seconds: Some(seconds), noise, ..Limits::NONE }
}

#[test]
fn the_initial_pass_covers_each_pixel_once_at_any_size_and_speed() {
    for pixels in [1, 99, 100, 1001, 12_345, 250_000] {
        for rate in [2e3, 1e5, 1e8] {
            let mut model = Model::new(pixels, 3, rate);
            assert_eq!(model.run(Limits::uniform(3), f64::INFINITY), StopReason::Samples);
            let initial = model.orders.iter().filter(|order| order.initial);
            assert_eq!(initial.map(|order| order.paths).sum::<u32>(), pixels);
            assert_eq!(model.report.traced, u64::from(pixels) * 3);
        }
    }
}

#[test]
fn launches_settle_at_the_time_asked_for() {
    let mut model = Model::new(100_000, 5, 4e5);
    model.run(Limits::uniform(5), f64::INFINITY);
    assert!(model.orders.last().unwrap().paths.abs_diff(4000) < 100);
}

#[test]
fn a_time_limit_cuts_an_adaptive_pass_at_the_deadline() {
    let mut model = Model::new(100_000, u32::MAX, 4e5);
    assert_eq!(model.run(timed(0.6, None), f64::INFINITY), StopReason::Time);
    assert!((0.6..0.602).contains(&model.now), "{}", model.now);
    assert!(model.report.cursor > 0);
}

#[test]
fn uniform_sampling_and_interruptions_end_with_a_whole_pass() {
    let mut model = Model::new(100_000, u32::MAX, 4e5);
    assert_eq!(model.run(timed(0.6, Some(0.0)), f64::INFINITY), StopReason::Time);
    assert_eq!(model.report.traced, 300_000);

    let mut model = Model::new(100_000, u32::MAX, 4e5);
    assert_eq!(model.run(Limits::NONE, 0.3), StopReason::Interrupted);
    assert_eq!(model.report.traced, 200_000);
}

#[test]
fn even_the_shortest_time_gives_every_pixel_a_sample() {
    let mut model = Model::new(100_000, u32::MAX, 4e5);
    assert_eq!(model.run(timed(1e-6, None), f64::INFINITY), StopReason::Time);
    assert_eq!(model.report.traced, 100_000);
}

#[test]
fn a_finished_film_goes_on_when_it_is_resumed() {
    let mut planner = Planner::new(Limits::uniform(1), 10, 1e5);
    planner.next(0.0, &PACE).unwrap();
    planner.finished(Report { traced: 10, passes: 1, ..Report::default() }, 0.1);
    assert_eq!(planner.stop_reason(), Some(StopReason::Converged));
    planner.resume(Limits::uniform(2));
    assert_eq!(planner.stop_reason(), None);
    assert!(planner.next(0.1, &PACE).is_some_and(|order| !order.initial));
}

/// Windows resets a GPU that one kernel has held for two seconds.
#[test]
fn no_launch_nears_the_watchdog_on_a_small_gpu() {
    // A GTX 1050, and the paths a second that it might trace in a heavy scene and in an empty one.
    let (capacity, heavy, empty) = (Capacity::of(Some(5)), 1e6, 1e9);
    let pace = capacity.pace(0.05, 1 << 23);
    let mut planner = Planner::new(Limits::uniform(64), 3840 * 2160, capacity.first_rate);
    let first: Vec<_> = std::iter::from_fn(|| planner.next(0.0, &pace)).collect();
    assert!(first.len() == 3 && first.iter().all(|order| f64::from(order.paths) / heavy < 0.1));

    let mut after_sky = Planner::new(Limits::uniform(64), 3840 * 2160, empty);
    assert!(f64::from(after_sky.next(0.0, &pace).unwrap().paths) / heavy < 0.5);
}
