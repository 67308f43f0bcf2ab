//! Tracing another's scene, on a stream and a film of one's own.

use super::Tracing;
use crate::device::Tracers;
use crate::error::Result;
use crate::render::film::Film;
use crate::scene::Settings;

impl Tracing {
    /// Another with this one's scene and clock, whose film holds a single launch of these settings.
    pub fn follower(&self, settings: &Settings) -> Result<Self> {
        let tracers = Tracers::new(&self.device, self.launch.scene.features)?;
        let film = Film::for_single_launch(&self.device.processor, settings)?;
        let shared = (self.scene.clone(), self.classes.clone());
        let mut follower = Self::of_parts(&self.device, shared, tracers, film, settings)?;
        follower.clock = self.clock.clone();
        Ok(follower)
    }

    /// Takes the scene and the motion that the leader has now. The stream must be past all that reads
    /// the last ones, and `restart` must come before the next launch.
    pub fn follow(&mut self, leader: &Self) {
        (self.scene, self.scene_view) = (leader.scene.clone(), leader.scene_view);
        (self.classes, self.motion) = (leader.classes.clone(), leader.motion.clone());
    }
}
