//! Chooses the resolution of the frames that are made while the view changes.

/// No frame is made at less than this share of the view's width and height.
const SMALLEST: f64 = 1.0 / 32.0;
/// The share of the limit that a frame should take, and the least that is left alone.
const AIM: f64 = 0.85;
const SLACK: f64 = 0.7;
/// A first sample that is expected to take longer than this has a coarser one shown before it.
const PATIENCE: f64 = 0.4;

/// Scales are shares of the view's width and height.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resolution {
    /// The most seconds that a frame should take.
    limit: f64,
    /// The pixels that the device can make a frame of in that time.
    affordable: f64,
    /// Whether the last frame missed the mark; one alone may have been a hiccup.
    missed: bool,
}

impl Resolution {
    /// A GPU holds 60 frames a second. A CPU would lose too much detail for that, and holds 15.
    pub fn new(on_gpu: bool) -> Self {
        let (limit, affordable) = if on_gpu { (0.016, 1e6) } else { (0.066, 2e4) };
        Self { limit, affordable, missed: false }
    }

    /// The scale at which a view of this many pixels moves.
    pub fn moving(&self, pixels: f64) -> f64 {
        if pixels <= self.affordable {
            1.0
        } else {
            (AIM * self.affordable / pixels).sqrt().max(SMALLEST)
        }
    }

    /// The scale that follows this one once the view is at rest.
    pub fn finer(&self, scale: f64, pixels: f64) -> f64 {
        let is_slow = self.limit * pixels / self.affordable > PATIENCE;
        if is_slow && scale < 0.25 { scale * 2.5 } else { 1.0 }
    }

    /// Takes the time that a frame of this many pixels needed.
    pub fn record(&mut self, pixels: f64, seconds: f64) {
        let measured = pixels * self.limit / seconds.max(1e-6);
        let load = seconds / self.limit;
        let missed = !(SLACK..=1.0).contains(&load);
        if load > 3.0 && self.missed || !missed && measured > self.affordable * 1.1 {
            self.affordable = measured;
        } else if missed && self.missed {
            // Going half way damps the swings between cheap and costly views.
            self.affordable = (self.affordable * measured).sqrt();
        }
        self.missed = missed;
    }
}

/// A size in pixels, scaled and never empty.
pub(super) fn scaled(size: [u32; 2], scale: f64) -> [u32; 2] {
    size.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
}

pub(super) fn area([width, height]: [u32; 2]) -> f64 {
    f64::from(width) * f64::from(height)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEW: f64 = 1920.0 * 1080.0;

    /// The scale and the seconds of the last of 60 frames, on a device of this speed.
    fn settle(resolution: &mut Resolution, overhead: f64, full_frame: f64) -> (f64, f64) {
        let frame = |_| {
            let scale = resolution.moving(VIEW);
            let seconds = overhead + full_frame * scale * scale;
            resolution.record(VIEW * scale * scale, seconds);
            (scale, seconds)
        };
        (0..60).map(frame).fold((0.0, 0.0), |_, last| last)
    }

    #[test]
    fn a_device_that_is_fast_enough_moves_at_full_resolution() {
        for full_frame in [0.001, 0.008, 0.012] {
            let mut resolution = Resolution::new(true);
            assert_eq!(settle(&mut resolution, 0.001, full_frame).0, 1.0, "{full_frame}");
        }
    }

    #[test]
    fn a_slower_one_drops_just_as_far_as_needed_and_recovers() {
        let mut resolution = Resolution::new(true);
        for full_frame in [0.02, 0.3, 2.0, 0.05] {
            let (_, seconds) = settle(&mut resolution, 0.002, full_frame);
            assert!((0.011..=0.016).contains(&seconds), "{full_frame}: {seconds}");
        }
        assert_eq!(settle(&mut resolution, 0.002, 0.008).0, 1.0);
    }

    #[test]
    fn one_late_frame_changes_nothing() {
        let mut resolution = Resolution::new(true);
        settle(&mut resolution, 0.0, 0.012);
        resolution.record(VIEW, 0.5);
        assert_eq!(resolution.moving(VIEW), 1.0);
    }
}
