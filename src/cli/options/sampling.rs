//! What is traced, and when tracing stops.

use clap::value_parser;

use super::parse;
use crate::{Crop, Error, GlassShadows, Guiding, Limits, PixelFilter, Result, Scene, Settings};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Sampling")]
pub struct SamplingOptions {
    /// Take N samples a pixel; with --noise or --time, at most N
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(Limits::MAX_SAMPLES)))]
    pub spp: Option<u32>,
    /// Stop each pixel at this relative error; 0 samples all alike and is unbiased [default: the
    /// scene's limits, or 0.02 with at most 1024 samples]
    #[arg(long, value_name = "T", value_parser = parse::not_negative)]
    pub noise: Option<f64>,
    /// Stop after this much rendering; without --noise, the threshold falls until then
    #[arg(long, value_name = "SECONDS", value_parser = parse::positive)]
    pub time: Option<f64>,
    /// Different seeds give uncorrelated noise
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The most segments in a path: 1 shows emitters only, 2 adds direct light
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(Settings::MAX_DEPTH)))]
    depth: Option<u32>,
    /// The pixel filter: box, tent[:RADIUS] or gaussian[:DEVIATION]
    #[arg(long, value_name = "NAME", value_parser = parse::pixel_filter)]
    filter: Option<PixelFilter>,
    /// Render only this window of the frame, in pixels from the top left
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse::crop)]
    pub crop: Option<Crop>,
    /// Cap indirect light, which removes fireflies but is biased; 0 is off
    #[arg(long, value_name = "RADIANCE", value_parser = parse::not_negative)]
    clamp: Option<f64>,
    /// Leave the background out, with an alpha of 0
    #[arg(long)]
    transparent: bool,
    /// Hide lamps and the environment from the camera; they still light the scene
    #[arg(long)]
    hide_emitters: bool,
    /// Which smooth glass lets light straight through [default: approximate; a Mitsuba scene keeps
    /// Mitsuba's picture]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    glass_shadows: Option<GlassShadows>,
    /// Take surfaces literally, as Mitsuba does: no nested indices, smoothed shadow edges or
    /// outline shells, and no background through glass [default: only for Mitsuba scenes]
    #[arg(long, value_name = "BOOL", require_equals = true)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    literal: Option<bool>,
    /// Learn where light comes from, as through a window or a door [default: auto]
    #[arg(long, value_name = "WHEN", ignore_case = true)]
    guiding: Option<Guiding>,
}

impl SamplingOptions {
    /// The limits that replace the scene's, if any was given.
    pub fn limits(&self) -> Option<Limits> {
        let mut limits = Limits::NONE;
        limits.samples = self.spp;
        limits.noise = self.noise.map(|noise| noise as f32);
        limits.seconds = self.time;
        (limits != Limits::NONE).then_some(limits)
    }

    /// Passes on limits that end a render sooner or later.
    pub fn refuse_endless(limits: Limits) -> Result<Limits> {
        if limits.samples.is_none()
            && limits.seconds.is_none()
            && limits.noise.unwrap_or(0.0) == 0.0
        {
            return Err(Error::Setting("--noise 0 would never stop: add --spp or --time".into()));
        }
        Ok(limits)
    }

    /// The scene's settings, changed by these options and checked.
    pub fn settings(&self, scene: &Scene) -> Result<Settings> {
        let mut settings = scene.settings();
        settings.limits = self.limits().unwrap_or(settings.limits);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.max_depth = self.depth.unwrap_or(settings.max_depth);
        settings.filter = self.filter.unwrap_or(settings.filter);
        settings.crop = self.crop.or(settings.crop);
        if let Some(clamp) = self.clamp {
            settings.clamp = (clamp > 0.0).then_some(clamp as f32);
        }
        settings.transparent |= self.transparent;
        settings.hide_emitters |= self.hide_emitters;
        settings.glass_shadows = self.glass_shadows.unwrap_or(settings.glass_shadows);
        settings.literal = self.literal.unwrap_or(settings.literal);
        settings.guiding = self.guiding.unwrap_or(settings.guiding);
        settings.validate()?;
        Ok(settings)
    }
}
