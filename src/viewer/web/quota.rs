//! Caps how much the server does at once.

use std::sync::Arc;

use super::http::Refusal;

/// A limited number of places.
pub(super) struct Quota {
    taken: Place,
    most: usize,
}

/// Given back when it is dropped.
pub(super) type Place = Arc<()>;

impl Quota {
    pub fn new(most: usize) -> Self {
        Self { taken: Arc::default(), most }
    }

    pub fn take(&self) -> Option<Place> {
        Some(self.taken.clone()).filter(|place| Arc::strong_count(place) <= self.most + 1)
    }

    pub fn claim(&self) -> Result<Place, Refusal> {
        self.take().ok_or(Refusal::BUSY)
    }
}
