//! Lets tests run single functions of the shaders over a scene. `shaders/abi/probe.h` lists them.

use super::gpu::Module;
use super::scene::DeviceScene;
use super::stream::Role;
use super::{BackendKind, Buffer, Device, Kernel, Processor, Stream, Variant, kernels};
use crate::abi::{self, ProbeAnswer, ProbeQuestion};
use crate::error::Result;
use crate::prepare::{Prepared, camera_view};
use crate::scene::Scene;

const PTX: &str = include_str!("../../shaders/ptx/probe.ptx");

pub(crate) struct Probe {
    processor: Processor,
    stream: Stream,
    kernel: Kernel<abi::ProbeArguments>,
    scene: DeviceScene,
    camera: abi::CameraView,
    /// What a question's index may name, for the topics that read it.
    triangles: usize,
    lights: usize,
}

impl Probe {
    pub fn new(device: &Device, scene: &Scene) -> Result<Self> {
        assert_ne!(device.backend(), BackendKind::Optix, "the probe traverses weft's own BVH");
        let (processor, prepared) = (device.processor.clone(), Prepared::new(scene)?);
        let kernel = match &processor {
            Processor::Cpu(_) => processor.kernel(kernels::PROBE)?,
            Processor::Gpu(gpu) => {
                let module =
                    Module::compile(gpu, &Variant::Exact(prepared.features).specialize(PTX), None)?;
                Kernel::in_module(&module, kernels::PROBE)?
            }
        };
        let merged = prepared.layout.all_parts().filter(|_| prepared.layout.placements.is_empty());
        Ok(Self {
            stream: Stream::new(&processor, Role::Trace)?,
            processor,
            kernel,
            camera: camera_view(&scene.camera, &scene.settings, prepared.layout.origin.point),
            triangles: merged.map(|placed| placed.part.triangle_count()).sum(),
            lights: prepared.lights.entries.len(),
            scene: DeviceScene::new(device, prepared, None)?,
        })
    }

    /// Answers questions on one of the `PROBE_` topics. Points are in the scene's space.
    pub fn ask(&self, topic: u32, mut questions: Vec<ProbeQuestion>) -> Result<Vec<ProbeAnswer>> {
        let (indices, shift) = match topic {
            abi::PROBE_BSDF => (self.triangles, glam::Vec3::ZERO),
            abi::PROBE_LIGHT_PICK => (self.lights, self.scene.origin.as_vec3()),
            _ => (1, self.scene.origin.as_vec3()),
        };
        for question in &mut questions {
            assert!((question.index as usize) < indices);
            question.point -= shift;
        }
        self.scene.finish_uploads(&self.processor)?;
        let count = questions.len();
        let asked = Buffer::of(&self.processor, &questions, "the questions")?;
        let answered = Buffer::on_host::<ProbeAnswer>(&self.processor, count, "the answers")?;
        let arguments = abi::ProbeArguments {
            scene: self.scene.view,
            camera: self.camera,
            questions: asked.address(),
            answers: answered.address(),
            topic,
            padding: [0; 3],
        };
        // SAFETY: both buffers hold `count` entries, and they and the scene outlive the wait.
        unsafe { self.stream.launch(&self.kernel, &arguments, count as u32) }?;
        self.stream.finish()?;
        if count == 0 {
            return Ok(Vec::new());
        }
        // SAFETY: the kernel has written every answer, and has finished.
        Ok(unsafe { std::slice::from_raw_parts(answered.pointer(), count) }.to_vec())
    }
}
