//! Frames and their layers.

mod loan;

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use weft::files::Inputs;
use weft::{Aov, Element, SaveOptions};

use self::loan::Loan;
use crate::convert::{choose, name_of, to_json};
use crate::dlpack::Array;
use crate::error::{Exception, Result};
use crate::process::{CallersContext, ProcessLocal};
use crate::viewpoint::Camera;

/// What a frame remembers of its scene, so that it need not keep the scene alive.
pub struct Provenance {
    name: String,
    sources: Vec<PathBuf>,
}

impl Provenance {
    pub fn of(scene: &weft::Scene) -> Arc<Self> {
        Arc::new(Self { name: scene.name().into(), sources: scene.sources().into() })
    }
}

#[pyclass(module = "weft._weft", frozen)]
pub struct Frame(ProcessLocal<weft::Frame>, Arc<Provenance>);

impl Frame {
    pub fn new(frame: weft::Frame, provenance: &Arc<Provenance>) -> Self {
        Self(ProcessLocal::new(frame), provenance.clone())
    }

    /// The frame, which this waits for.
    pub fn finished(&self, py: Python) -> Result<&weft::Frame> {
        let (frame, _context) = (self.0.get()?, CallersContext::keep());
        py.detach(|| frame.wait())?;
        Ok(frame)
    }
}

#[pymethods]
impl Frame {
    #[staticmethod]
    fn aov_names() -> Vec<String> {
        Aov::value_variants().iter().filter_map(name_of).collect()
    }

    fn layer(&self, py: Python, name: &str) -> Result<Layer> {
        let frame = self.0.get()?;
        let layer = match name {
            "color" => frame.denoised_layer().map(|layer| layer.select(0, 3)),
            "alpha" => frame.denoised_layer().map(|layer| layer.select(3, 1)),
            "display" => frame.display_layer(),
            "display16" => frame.display16_layer(),
            _ => frame.aov(choose("layer", name)?),
        };
        let layer = layer.ok_or_else(|| Exception::setting(format!("the frame lacks {name}")))?;
        let _context = CallersContext::keep();
        Ok(py.detach(|| layer.dense())?.into())
    }

    fn size(&self) -> Result<(u32, u32)> {
        Ok(self.0.get()?.size())
    }

    fn camera(&self) -> Result<Camera> {
        Ok(Camera(self.0.get()?.camera().clone()))
    }

    /// The fields of Python's `Stats`, as JSON.
    fn stats(&self, py: Python) -> Result<String> {
        let frame = self.finished(py)?;
        let progress = frame.progress();
        let stats = serde_json::json!({
            "seconds": progress.seconds,
            "spp": progress.samples as f64 / f64::from(progress.pixels),
            "non_finite_samples": progress.non_finite_samples,
            "stop_reason": progress.stop_reason,
            "denoiser": frame.denoiser(),
            "exposure": frame.exposure(),
        });
        Ok(stats.to_string())
    }

    fn settings(&self) -> Result<String> {
        Ok(to_json(self.0.get()?.settings()).to_string())
    }

    fn save(
        &self,
        py: Python,
        path: PathBuf,
        aovs: Vec<String>,
        quality: u8,
        half: bool,
    ) -> Result<()> {
        let (frame, Provenance { name, sources }) = (self.0.get()?, &*self.1);
        let mut options = SaveOptions::default();
        options.aovs = choose_aovs(&aovs)?;
        options.png16 = frame.display16_layer().is_some();
        (options.quality, options.half, options.denoised) = (quality, half, true);
        options.scene = Some(name.clone()).filter(|name| !name.is_empty());
        Ok(py.detach(|| {
            let _context = CallersContext::keep();
            Inputs::default().with(sources).check_spared(&path)?;
            frame.to_host()?.save(&path, &options)
        })?)
    }
}

pub fn choose_aovs(names: &[String]) -> Result<Vec<Aov>> {
    names.iter().map(|name| choose("AOV", name)).collect()
}

/// A layer with no gaps between its numbers.
#[pyclass(module = "weft._weft", frozen)]
pub struct Layer(ProcessLocal<weft::Layer>);

impl From<weft::Layer> for Layer {
    fn from(layer: weft::Layer) -> Self {
        Self(ProcessLocal::new(layer))
    }
}

#[pymethods]
impl Layer {
    fn shape(&self) -> Result<[usize; 3]> {
        Ok(self.0.get()?.shape())
    }

    fn dtype(&self) -> Result<&'static str> {
        Ok(match self.0.get()?.element() {
            Element::U8 => "uint8",
            Element::U16 => "uint16",
            Element::I32 => "int32",
            _ => "float32",
        })
    }

    fn gpu(&self) -> Result<Option<usize>> {
        Ok(self.0.get()?.gpu())
    }

    fn address(&self) -> Result<u64> {
        Ok(self.0.get()?.address())
    }

    fn to_host(&self, py: Python) -> Result<Self> {
        let layer = self.0.get()?;
        let _context = CallersContext::keep();
        Ok(py.detach(|| layer.to_host())?.into())
    }

    /// The consumer's stream is made to wait until the layer is complete; with none, the host waits.
    #[expect(unsafe_code, reason = "DLPack names a stream by its raw handle")]
    fn export<'py>(
        &self,
        py: Python<'py>,
        versioned: bool,
        stream: Option<usize>,
    ) -> Result<Bound<'py, PyCapsule>> {
        let (layer, _context) = (self.0.get()?, CallersContext::keep());
        py.detach(|| match stream.map(std::ptr::with_exposed_provenance_mut) {
            // SAFETY: by the protocol, it is a live stream on the layer's device.
            Some(stream) => unsafe { layer.order_stream(stream) },
            None => layer.wait(),
        })?;
        let array = Array {
            address: layer.address(),
            gpu: layer.gpu(),
            element: layer.element(),
            shape: layer.shape(),
            strides: layer.strides(),
        };
        Ok(array.export(py, versioned, ProcessLocal::new(Loan(layer.clone())))?)
    }
}
