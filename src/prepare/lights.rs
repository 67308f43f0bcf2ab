//! All lights as the shaders read them, and the chance of picking each kind.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

use super::blur::LightMotions;
use super::light_tree::{self, Cluster};
use super::{environment, flag};
use crate::abi;
use crate::scene::{
    Environment, Image, Light, LightKind, Rgb, RowPlacement, Scene, SpotFalloff, luminance,
};

/// The arrays behind an `abi::LightsView`.
#[derive(Clone, Default)]
pub(crate) struct Lights {
    pub entries: Vec<abi::Light>,
    pub nodes: Vec<abi::LightNode>,
    pub lamp_nodes: Vec<abi::LampNode>,
    pub of_primitive: Vec<u32>,
    pub quadrics: Vec<abi::Quadric>,
    pub uvs: Vec<Vec2>,
    pub suns: Vec<abi::Sun>,
    /// Without its map.
    pub environment: abi::EnvironmentView,
    pub map: Option<(Arc<Image>, RowPlacement)>,
    pub local_probability: f32,
    pub features: u32,
    pub motions: LightMotions,
    /// One for each entry, until the tree is built.
    pub(super) clusters: Vec<Cluster>,
    /// The entries that are rectangle, disk or sphere lamps.
    pub(super) lamps: Vec<usize>,
}

impl Lights {
    /// Adds the scene's lamps and its environment to the lights of its surfaces.
    pub(super) fn new(scene: &Scene, origin: DVec3, surfaces: &Self) -> Self {
        let mut lights = surfaces.clone();
        for light in &scene.lights {
            lights.add_moving(light, (scene.shutter, origin), |all| all.add_light(light, origin));
        }
        lights.nodes =
            light_tree::build(&std::mem::take(&mut lights.clusters), &mut lights.entries);
        lights.finish_motions();
        lights.lamp_nodes = lights.lamp_tree();
        lights.add_distant(scene.environment.as_ref());
        let is_punctual = |light: &abi::Light| light.traits & abi::LIGHT_KIND >= abi::LIGHT_POINT;
        // Each textured emitter has UVs or a quadric. So has one that seemed black and is no entry,
        // but may still shine outside the tree.
        let has_rare =
            !(lights.suns.is_empty() && lights.uvs.is_empty() && lights.quadrics.is_empty())
                || lights.entries.iter().any(is_punctual);
        lights.features |= flag(!lights.entries.is_empty(), abi::FEATURE_LOCAL_LIGHTS)
            | flag(lights.entries.len() > 1, abi::FEATURE_LIGHT_TREE)
            | flag(has_rare, abi::FEATURE_RARE_LIGHTS);
        lights
    }

    /// Returns the light's index, or `NONE` if it is too dark to be worth sampling.
    pub(super) fn add(&mut self, light: abi::Light, cluster: Cluster) -> u32 {
        if !cluster.intensity.is_normal() || cluster.intensity < 0.0 {
            return abi::NONE;
        }
        self.entries.push(light);
        self.clusters.push(cluster);
        self.entries.len() as u32 - 1
    }

    fn add_light(&mut self, light: &Light, origin: DVec3) {
        let point = |position: DVec3, intensity: Rgb, range: f32| {
            let position = (position - origin).as_vec3();
            let second = Vec3::X / range.max(f32::MIN_POSITIVE);
            let entry = abi::Light {
                position,
                traits: abi::LIGHT_POINT,
                second,
                radiance: intensity,
                ..Default::default()
            };
            (entry, Cluster::new(&[position], luminance(intensity)))
        };
        match light.kind {
            LightKind::Point { position, intensity, range } => {
                let (entry, cluster) = point(position, intensity, range);
                self.add(entry, cluster);
            }
            LightKind::Spot {
                position,
                direction,
                intensity,
                range,
                inner_angle,
                outer_angle,
                falloff,
            } => {
                let (mut entry, cluster) = point(position, intensity, range);
                let (kind, full, dark) = match falloff {
                    SpotFalloff::Angle => {
                        (abi::LIGHT_SPOT_LINEAR, inner_angle.min(outer_angle - 1e-4), outer_angle)
                    }
                    SpotFalloff::CosineSquared => (
                        abi::LIGHT_SPOT_SMOOTH,
                        inner_angle.cos().max(outer_angle.cos() + 1e-5),
                        outer_angle.cos(),
                    ),
                };
                (entry.traits, entry.first) = (kind, direction.as_vec3());
                (entry.second.y, entry.second.z) = (1.0 / (full - dark), -dark / (full - dark));
                self.add(
                    entry,
                    Cluster { axis: entry.first, spread: outer_angle, emission: 0.05, ..cluster },
                );
            }
            LightKind::Sun { direction, irradiance, angle } if luminance(irradiance) > 0.0 => {
                // A disc too small for floats to tell directions within it is a sharp sun.
                let cap_height = if angle < 1e-4 {
                    0.0
                } else {
                    2.0 * (angle.min(PI / 2.0) / 2.0).sin().powi(2)
                };
                self.suns.push(abi::Sun {
                    direction: -direction.as_vec3(),
                    cap_height,
                    irradiance,
                    probability: 0.0,
                });
            }
            LightKind::Sun { .. } => {}
            LightKind::Lamp(lamp) => self.add_lamp(&lamp, origin),
        }
    }

    /// Near and far lights get half of the samples each, and far ones share theirs by irradiance.
    fn add_distant(&mut self, environment: Option<&Environment>) {
        let mut weights: Vec<f32> = self.suns.iter().map(|sun| luminance(sun.irradiance)).collect();
        if let Some(environment) = environment {
            self.features |= abi::FEATURE_ENVIRONMENT;
            self.map = environment.map.clone().zip(Some(environment.rows));
            self.environment = abi::EnvironmentView {
                to_map: environment::to_map(environment),
                radiance: environment.radiance,
                backdrop: environment.backdrop.unwrap_or_default(),
                has_backdrop: environment.backdrop.is_some().into(),
                ..Default::default()
            };
            let mean = environment
                .map
                .as_deref()
                .map_or(1.0, |map| environment::rough_mean(map).max(1e-9));
            weights.extend(
                Some(PI * mean * luminance(environment.radiance)).filter(|weight| *weight > 0.0),
            );
        }
        let distant = if weights.is_empty() {
            0.0
        } else if self.entries.is_empty() {
            1.0
        } else {
            0.5
        };
        self.local_probability = if self.entries.is_empty() { 0.0 } else { 1.0 - distant };
        // Half goes to all alike, since the dimmer one is all there is in the other's shadow.
        let total: f32 = weights.iter().sum();
        let mut chances = weights
            .iter()
            .map(|weight| distant * (weight / total + 1.0 / weights.len() as f32) / 2.0);
        self.suns.iter_mut().zip(&mut chances).for_each(|(sun, chance)| sun.probability = chance);
        self.environment.probability = chances.next().unwrap_or(0.0);
    }
}
