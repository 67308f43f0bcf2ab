//! Pictures between the end of their tracing and the disk.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use crate::cli::Outcome;
use crate::cli::background::joined;
use crate::cli::options::Outputs;
use crate::cli::render::keeper::Keeper;
use crate::{Frame, Renderer};

/// Each picture that is being written holds a frame and a thread.
const MOST_WRITERS: usize = 8;

/// What is to become of a frame.
pub struct Print {
    /// The scene's place in the batch.
    pub scene: usize,
    pub outputs: Outputs,
    pub keeper: Option<Keeper>,
    /// The files to name in the report.
    pub named: Vec<PathBuf>,
    /// Files that these replace.
    pub outdated: Vec<PathBuf>,
}

pub struct Printed {
    pub scene: usize,
    pub named: Vec<PathBuf>,
    pub frame: Outcome<Frame>,
}

#[derive(Default)]
pub struct Darkroom {
    /// In the order in which the renderer will deliver their frames.
    developing: VecDeque<Print>,
    writing: VecDeque<JoinHandle<Printed>>,
}

impl Darkroom {
    /// The frame must have been asked for.
    pub fn expect(&mut self, print: Print) {
        self.developing.push_back(print);
    }

    pub fn awaits_frame(&self) -> bool {
        !self.developing.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.developing.is_empty() && self.writing.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.developing.len() + self.writing.len() >= MOST_WRITERS
    }

    /// Gives up the frames that will never arrive, and tells which scenes they were of.
    pub fn abandon(&mut self) -> Vec<usize> {
        self.developing.drain(..).map(|print| print.scene).collect()
    }

    /// Starts writing the frames that have arrived, and returns the oldest if it is done.
    pub fn tend(&mut self, renderer: &mut Renderer) -> Option<Printed> {
        while self.awaits_frame()
            && let Some(frame) = renderer.take_captured()
            && let Some(print) = self.developing.pop_front()
        {
            self.writing.push_back(thread::spawn(move || print.write(frame)));
        }
        let writer = self.writing.pop_front_if(|writer| writer.is_finished())?;
        Some(joined(writer.join()))
    }
}

impl Print {
    fn write(self, frame: Frame) -> Printed {
        let saved = self.outputs.save(&frame);
        if saved.is_ok() {
            // They are seldom there.
            self.outdated.iter().for_each(|path| drop(std::fs::remove_file(path)));
        }
        let saved = Keeper::finish_any(self.keeper, saved);
        Printed { scene: self.scene, named: self.named, frame: saved.map(|()| frame) }
    }
}

/// Where an interrupted picture goes, so that it is not taken for a finished one.
pub fn unfinished_name(path: &Path) -> PathBuf {
    path.with_extension("unfinished").with_added_extension(path.extension().unwrap_or_default())
}
