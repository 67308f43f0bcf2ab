//! Video files.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;

use crate::error::{Exception, Result};
use crate::frame::Frame;
use crate::process::{CallersContext, ProcessLocal};

/// It holds nothing once it has been closed.
#[pyclass(module = "weft._weft", frozen)]
pub struct Video(ProcessLocal<Mutex<Option<weft::Video>>>);

#[pymethods]
impl Video {
    #[new]
    fn new(py: Python, path: PathBuf, fps: f64) -> Result<Self> {
        crate::process::claim()?;
        let video = py.detach(|| weft::Video::new(path, fps))?;
        Ok(Self(ProcessLocal::new(Mutex::new(Some(video)))))
    }

    fn add(&self, py: Python, frame: &Frame) -> Result<()> {
        let (video, frame) = (self.0.get()?, frame.finished(py)?);
        py.detach(|| {
            let _context = CallersContext::keep();
            match &mut *video.lock().unwrap_or_else(PoisonError::into_inner) {
                Some(video) => Ok(video.add(frame)?),
                None => Err(Exception::setting("the video has been closed")),
            }
        })
    }

    fn close(&self, py: Python, keep: bool) -> Result<()> {
        let video = self.0.get()?;
        py.detach(|| {
            let video = video.lock().unwrap_or_else(PoisonError::into_inner).take();
            Ok(video.filter(|_| keep).map_or(Ok(()), weft::Video::finish)?)
        })
    }
}
