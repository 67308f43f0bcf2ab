//! One quantity of a frame, as an array that other libraries can take without a copy.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use crate::device::Lease;
use crate::error::Result;

/// The type of a layer's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// An 8-bit display value.
    U8,
    /// A 16-bit display value.
    U16,
    /// An id or a class.
    I32,
    /// All else.
    F32,
}

impl Element {
    /// The size of one number.
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
        }
    }
}

/// A picture or an AOV: an array of rows, columns and channels, on the host or on a GPU.
///
/// It shares its frame's memory, which stays valid for as long as any clone of the layer lives, even
/// past the frame and the renderer. That memory is complete, unless the frame was
/// [submitted](crate::Renderer::submit): before reading such a layer by its address, call
/// [`Layer::wait`] or [`Layer::order_stream`].
#[derive(Clone)]
pub struct Layer {
    pub(super) lease: Arc<Lease>,
    /// The width and the height.
    pub(super) size: (u32, u32),
    pub(super) element: Element,
    /// How many numbers a pixel of the plane has, and which of them belong to this layer.
    pub(super) pixel_length: usize,
    pub(super) channels: std::ops::Range<usize>,
    /// The plane's first three numbers with no gaps, if the frame came with those.
    pub(super) rgb: Option<Arc<Lease>>,
}

impl Layer {
    /// The numbers of rows, columns and channels.
    pub fn shape(&self) -> [usize; 3] {
        [self.size.1 as usize, self.size.0 as usize, self.channels.len()]
    }

    /// The distances, in elements, from one row, column and channel to the next. Layers are
    /// interleaved, so a pixel may be longer than its channels.
    pub fn strides(&self) -> [usize; 3] {
        [self.size.0 as usize * self.pixel_length, self.pixel_length, 1]
    }

    /// The type of its numbers.
    pub fn element(&self) -> Element {
        self.element
    }

    /// The index of the GPU that holds it; `None` on the host.
    pub fn gpu(&self) -> Option<usize> {
        self.lease.gpu()
    }

    /// Where its first number is: on a GPU a `CUdeviceptr` of the primary context, and otherwise a
    /// pointer whose provenance is exposed.
    pub fn address(&self) -> u64 {
        self.lease.address() + (self.channels.start * self.element.bytes()) as u64
    }

    /// Blocks the host until the layer is complete.
    pub fn wait(&self) -> Result<()> {
        self.lease.wait()
    }

    /// Makes all that is queued on this stream from now on wait until the layer is complete. The host
    /// goes on, unless the layer is in its memory.
    ///
    /// # Safety
    /// `stream` must be a `CUstream` of that GPU's primary context, or one of the driver's special
    /// handles.
    #[expect(unsafe_code, reason = "it takes a raw stream")]
    pub unsafe fn order_stream(&self, stream: *mut c_void) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.lease.order_stream(stream) }
    }

    /// Declares that kernels on this stream use the layer. When the last clone is dropped, the
    /// renderer leaves the memory alone until the stream has run all that it holds by then, so no one
    /// need wait on the host. On the host this has no effect.
    ///
    /// # Safety
    /// `stream` must be a `CUstream` of that GPU's primary context, or one of the driver's special
    /// handles, and outlive the frame and all its layers.
    #[expect(unsafe_code, reason = "it takes a raw stream")]
    pub unsafe fn use_on_stream(&self, stream: *mut c_void) {
        // SAFETY: the caller's promise.
        unsafe { self.lease.add_reader(stream) }
    }

    /// The same layer on the host. From a GPU it is copied, and this waits for that.
    pub fn to_host(&self) -> Result<Self> {
        Ok(Self { lease: self.lease.on_host()?, rgb: None, ..self.clone() })
    }

    /// Its numbers as floats, unscaled and with no gaps: row by row from the top left, and channel
    /// by channel within a pixel. Ids are exact up to 2²⁴.
    pub fn to_vec(&self) -> Result<Vec<f32>> {
        let host = self.to_host()?;
        Ok(match self.element {
            Element::U8 => host.convert(|value: u8| value.into()),
            Element::U16 => host.convert(|value: u16| value.into()),
            Element::I32 => host.convert(|value: i32| value as f32),
            Element::F32 => host.convert(|value: f32| value),
        })
    }

    fn convert<T: bytemuck::Pod>(&self, to_float: impl Fn(T) -> f32) -> Vec<f32> {
        let pixels = self.lease.values::<T>().chunks_exact(self.pixel_length);
        pixels.flat_map(|pixel| &pixel[self.channels.clone()]).map(|it| to_float(*it)).collect()
    }

    /// `count` of its channels from `first` on, in the same memory.
    ///
    /// # Panics
    /// If that is no channel, or one that it does not have.
    pub fn select(&self, first: usize, count: usize) -> Self {
        let start = self.channels.start + first;
        assert!(count > 0 && start + count <= self.channels.end, "the layer has no such channels");
        Self { channels: start..start + count, ..self.clone() }
    }

    /// The same layer with no gaps between its pixels, for libraries that take no strides. If it
    /// has any, it is copied where it is. This waits for that, unless the frame was submitted:
    /// then the copy may still be incomplete, like the frame, and on a GPU this never waits.
    pub fn dense(&self) -> Result<Self> {
        let (pixel_length, bytes) = (self.channels.len(), self.element.bytes());
        if pixel_length == self.pixel_length {
            return Ok(self.clone());
        }
        let wanted = self.channels.start * bytes..self.channels.end * bytes;
        let lease = match &self.rgb {
            Some(rgb) if self.channels == (0..3) => rgb.clone(),
            _ => Arc::new(self.lease.gather(self.pixel_length * bytes, wanted)?),
        };
        Ok(Self { lease, pixel_length, channels: 0..pixel_length, rgb: None, ..*self })
    }
}

impl fmt::Debug for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Layer")
            .field("shape", &self.shape())
            .field("element", &self.element)
            .field("gpu", &self.gpu())
            .finish_non_exhaustive()
    }
}
