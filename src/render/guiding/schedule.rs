//! Which pictures are guided, and the launches that train their field.
//!
//! All of it follows from the settings alone, so that the field does too.

use crate::abi;
use crate::scene::{Guiding, Settings};

/// `Guiding::Auto` leaves out renders that are too short, or too small, to repay the training.
const LEAST_SAMPLES: u32 = 64;
const LEAST_PIXELS: u32 = 64 * 64;
/// The most pixels in a trial.
pub(super) const TRIAL_PIXELS: u32 = 1024;

/// The last round's paths are at most this many for each pixel, and this many in all. Each round
/// before it has half of the next one's.
const LAST_ROUND_SAMPLES: u32 = 8;
const LAST_ROUND_PATHS: u32 = 1 << 21;
const FIRST_ROUND_PATHS: u32 = 1 << 13;
/// The paths of a round for each cell that it trains.
const PATHS_PER_CELL: u32 = 1 << 10;

/// Whether these settings allow a field to be trained.
pub(super) fn may_guide(settings: &Settings) -> bool {
    let samples = settings.limits.samples.unwrap_or(u32::MAX);
    settings.max_depth >= 2
        && match settings.guiding {
            Guiding::Auto => samples >= LEAST_SAMPLES && settings.pixel_count() >= LEAST_PIXELS,
            Guiding::On => samples > 1,
            Guiding::Off => false,
        }
}

/// Whether anything depends on how hard the picture is: guiding, or adaptive sampling with no target.
pub(crate) fn needs_trial(settings: &Settings) -> bool {
    may_guide(settings) || (settings.limits.is_adaptive() && settings.limits.noise.is_none())
}

/// A trial costs at most as much as one sample of each pixel, unless the film is tiny.
pub(super) fn trial_pixels(pixels: u32) -> u32 {
    (pixels / abi::TRIAL_SAMPLES).clamp(pixels.min(64), TRIAL_PIXELS)
}

/// One launch of training paths. A round of them deepens the field's tree, and then replaces its
/// distributions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lesson {
    /// Counted over all lessons.
    pub first_path: u32,
    pub paths: u32,
    /// The depth of the field that guides the round's paths, and of the one that they train.
    pub earlier_depth: u32,
    pub depth: u32,
    pub begins_round: bool,
    pub ends_round: bool,
}

/// The lessons for a film of so many pixels, none of more than `most_paths`, a power of two.
pub(super) fn lessons(pixels: u32, most_paths: u32) -> Vec<Lesson> {
    let last = 1 << pixels.saturating_mul(LAST_ROUND_SAMPLES).min(LAST_ROUND_PATHS).ilog2();
    let (mut all, mut first_path, mut earlier_depth) = (Vec::new(), 0, 0);
    let mut round = FIRST_ROUND_PATHS.min(last);
    while round <= last {
        let (depth, paths) = ((round / PATHS_PER_CELL).max(1).ilog2(), round.min(most_paths));
        for end in (paths..=round).step_by(paths as usize) {
            let (begins_round, ends_round) = (end == paths, end == round);
            all.push(Lesson { first_path, paths, earlier_depth, depth, begins_round, ends_round });
            first_path += paths;
        }
        (earlier_depth, round) = (depth, 2 * round);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lessons_follow_each_other_and_cost_at_most_sixteen_samples() {
        for pixels in [1, 7, 64 * 64, 160 * 90, 1920 * 1080, 1 << 28] {
            let all = lessons(pixels, 1 << 16);
            let (first, last) = (all[0], all[all.len() - 1]);
            assert!(first.begins_round && first.earlier_depth == 0 && last.ends_round);
            assert!(u64::from(last.first_path + last.paths) <= 16 * u64::from(pixels));
            for pair in all.windows(2) {
                assert_eq!(pair[1].first_path, pair[0].first_path + pair[0].paths);
                assert_eq!(pair[1].begins_round, pair[0].ends_round);
                let trained =
                    if pair[0].ends_round { pair[0].depth } else { pair[0].earlier_depth };
                assert_eq!(pair[1].earlier_depth, trained);
                assert!(pair[1].paths <= 1 << 16);
            }
        }
    }
}
