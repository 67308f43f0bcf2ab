//! Divides a picture's sample indices among several renders.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::scene::Limits;

/// One of several renders that share a picture's samples. It is written `I/N`, with I from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    index: u32,
    count: u32,
}

impl Part {
    /// The most parts of one picture.
    pub const MAX_COUNT: u32 = 1 << 16;

    /// Part `index`, counted from 0, of `count`.
    pub fn new(index: u32, count: u32) -> Result<Self> {
        let fault = if !(1..=Self::MAX_COUNT).contains(&count) {
            format!("the number of parts must be from 1 to {}", Self::MAX_COUNT)
        } else if index >= count {
            format!("parts count from 0, so the last of {count} is {}/{count}", count - 1)
        } else {
            return Ok(Self { index, count });
        };
        Err(Error::Setting(fault))
    }

    /// Which part this is, counted from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many parts there are.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Its range of `samples`. The parts' lengths differ by one at most.
    fn of(self, samples: Range<u32>) -> Range<u32> {
        let length = u64::from(samples.end - samples.start);
        let edge =
            |index| samples.start + (length * u64::from(index) / u64::from(self.count)) as u32;
        edge(self.index)..edge(self.index + 1)
    }
}

impl FromStr for Part {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split_once('/').and_then(|(index, count)| {
            Some((index.trim().parse().ok()?, count.trim().parse().ok()?))
        });
        let (index, count) =
            numbers.ok_or_else(|| Error::Setting("a part is written I/N, as in 0/4".into()))?;
        Self::new(index, count)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// The sample indices that a part holds once it is finished.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Share {
    #[serde(flatten)]
    pub part: Part,
    /// The whole picture's samples a pixel: as first asked for, then each higher count. What one
    /// adds to the last is divided by itself, so that no part's earlier samples change hands.
    pub totals: Vec<u32>,
}

impl Share {
    pub fn new(part: Part, total: u32) -> Result<Self> {
        if total < part.count {
            return Err(Error::Setting(format!(
                "{total} samples a pixel cannot be shared among {} parts; use fewer parts",
                part.count
            )));
        }
        Ok(Self { part, totals: vec![total] })
    }

    /// Whether numbers that were read from a file make sense.
    pub fn is_valid(&self) -> bool {
        Part::new(self.part.index, self.part.count).is_ok()
            && self.totals.first().is_some_and(|&first| first >= self.part.count)
            && self.totals.is_sorted_by(|earlier, later| earlier < later)
            && self.total() <= Limits::MAX_SAMPLES
    }

    pub fn total(&self) -> u32 {
        self.totals.last().copied().unwrap_or(0)
    }

    fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let starts = [0].iter().chain(&self.totals);
        starts.zip(&self.totals).map(|(&start, &end)| self.part.of(start..end))
    }

    /// Its samples a pixel.
    pub fn samples(&self) -> u32 {
        self.ranges().map(|range| range.end - range.start).sum()
    }

    /// What a pixel's count is added to, for the index of its next sample in the last range.
    pub fn first_sample(&self) -> u32 {
        self.ranges().last().map_or(0, |range| range.end - self.samples())
    }

    /// Whether the two divide their samples in the same way, as far as both have got.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.part.count == other.part.count
            && self.totals.iter().zip(&other.totals).all(|(ours, theirs)| ours == theirs)
    }

    /// As in "64 then 256 samples a pixel in 4 parts".
    pub fn division(&self) -> String {
        let totals: Vec<String> = self.totals.iter().map(u32::to_string).collect();
        format!("{} samples a pixel in {} parts", totals.join(" then "), self.part.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_take_every_index_once() {
        for (count, totals) in [(4, vec![64]), (3, vec![10]), (7, vec![7, 9, 100]), (1, vec![5, 6])]
        {
            let mut taken = Vec::new();
            for index in 0..count {
                let mut share = Share { part: Part::new(index, count).unwrap(), totals: vec![] };
                let mut held = 0;
                for &total in &totals {
                    share.totals.push(total);
                    taken.extend((held..share.samples()).map(|next| share.first_sample() + next));
                    held = share.samples();
                }
                assert!(share.is_valid());
                assert!(held.abs_diff(share.total() / count) as usize <= totals.len());
            }
            taken.sort();
            assert_eq!(taken, Vec::from_iter(0..totals[totals.len() - 1]));
        }
    }

    #[test]
    fn nonsense_parts_are_refused() {
        assert_eq!("2/4".parse::<Part>().unwrap(), Part { index: 2, count: 4 });
        assert!("4/4".parse::<Part>().unwrap_err().to_string().contains("3/4"));
        for text in ["0/0", "-1/4", "1", "a/b", "1/2/3", "0/4000000000"] {
            assert!(text.parse::<Part>().is_err(), "{text}");
        }
        assert!(Share::new(Part::new(0, 4).unwrap(), 3).is_err());
    }
}
