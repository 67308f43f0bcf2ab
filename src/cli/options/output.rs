//! How pictures are written.

use std::path::PathBuf;
use std::thread;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ValueEnum, value_parser};

use crate::cli::background::joined;
use crate::cli::{Failure, Outcome};
use crate::{Aov, Capture, Format, Frame, Look, SaveOptions, Scene};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct EncodingOptions {
    /// Write PNGs with 16 bits a channel
    #[arg(long)]
    png16: bool,
    /// The quality of JPEGs, from 1 to 100 [default: 92]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// Write EXRs with half floats
    #[arg(long)]
    half: bool,
    /// Add these layers to EXRs
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = aov_parser())]
    aov: Vec<&'static [Aov]>,
}

fn aov_parser() -> impl TypedValueParser<Value = &'static [Aov]> {
    let names = Aov::ALL.iter().filter_map(Aov::to_possible_value);
    PossibleValuesParser::new(names.chain([PossibleValue::new("all")])).map(|name| {
        let named = Aov::from_str(&name, true).ok();
        Aov::ALL.iter().find(|aov| named == Some(**aov)).map_or(Aov::ALL, std::slice::from_ref)
    })
}

impl EncodingOptions {
    /// The scene must have its final look.
    pub fn save_options(&self, scene: &Scene) -> SaveOptions {
        let mut options = self.save_options_for(&scene.look());
        options.scene = Some(scene.name().into());
        options
    }

    pub fn save_options_for(&self, look: &Look) -> SaveOptions {
        let mut options = SaveOptions::for_look(look);
        options.png16 = self.png16;
        options.quality = self.quality.unwrap_or(options.quality);
        options.half = self.half;
        options.aovs = self.aov.concat();
        options
    }

    /// Refuses unknown extensions, and an option that none of these pictures would follow.
    pub fn check(&self, pictures: &[PathBuf]) -> Outcome {
        let formats = pictures.iter().map(Format::of).collect::<Result<Vec<_>, _>>()?;
        let needs = [
            (self.png16, "--png16", Format::Png, "png"),
            (self.quality.is_some(), "--quality", Format::Jpeg, "jpg"),
            (self.half, "--half", Format::Exr, "exr"),
            (!self.aov.is_empty(), "--aov", Format::Exr, "exr"),
        ];
        match needs.iter().find(|(given, _, format, _)| *given && !formats.contains(format)) {
            Some((_, option, _, extension)) => {
                Err(Failure::Usage(format!("{option} needs an output: add -o FILE.{extension}")))
            }
            None => Ok(()),
        }
    }
}

/// The files that one frame goes to.
#[derive(Clone)]
pub struct Outputs {
    pub paths: Vec<PathBuf>,
    pub options: SaveOptions,
}

impl Outputs {
    /// What they need of a frame, and no more.
    pub fn capture(&self) -> Capture {
        self.options.capture(self.paths.iter().filter_map(|path| Format::of(path).ok()))
    }

    /// Writes them side by side, so that one that fails does not cost the others.
    pub fn save(&self, frame: &Frame) -> Outcome {
        thread::scope(|scope| {
            let start = |path| scope.spawn(move || frame.save(path, &self.options));
            for saving in self.paths.iter().map(start).collect::<Vec<_>>() {
                joined(saving.join())?;
            }
            Ok(())
        })
    }
}
