//! Sets of frames, as `--frames` reads them.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::str::FromStr;

/// Frames are numbered below this.
pub const FRAME_LIMIT: u32 = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum FrameRange {
    All,
    These(BTreeSet<u32>),
}

impl FromStr for FrameRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::All);
        }
        let number = |text: &str| match text.trim().parse::<u32>() {
            Ok(number) if number < FRAME_LIMIT => Ok(number),
            Ok(_) => Err(format!("frames are numbered below {FRAME_LIMIT}")),
            Err(_) => {
                Err(String::from("expected all, or frames from 0 as in 0-47, 0-47:2 or 1,5,10-12"))
            }
        };
        let mut frames = BTreeSet::new();
        for item in text.split(',') {
            let (range, step) = item.split_once(':').unwrap_or((item, "1"));
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (first, last, step) = (number(first)?, number(last)?, number(step)?);
            if item.contains(':') && !range.contains('-') {
                return Err(format!("a range is written {first}-{step}"));
            }
            if first > last || step == 0 {
                return Err(format!("{item} does not count upwards"));
            }
            frames.extend((first..=last).step_by(step as usize));
        }
        Ok(Self::These(frames))
    }
}

/// Rising frame numbers, as `--frames` reads them.
pub fn range_text(mut frames: &[u32]) -> String {
    let mut text = String::new();
    while let [first, rest @ ..] = frames {
        let step = rest.first().map_or(1, |second| second - first);
        let more = frames.windows(2).take_while(|pair| pair[1] - pair[0] == step).count();
        let _ = match (more, step) {
            (0, _) => write!(text, "{first},"),
            (_, 1) => write!(text, "{first}-{},", frames[more]),
            _ => write!(text, "{first}-{}:{step},", frames[more]),
        };
        frames = &rest[more..];
    }
    text.trim_end_matches(',').into()
}
