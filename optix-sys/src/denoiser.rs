//! The driver's denoiser.

use crate::DevicePointer;

/// The network for one linear image. Wants [`DenoiserParams::hdr_intensity`].
pub const DENOISER_MODEL_KIND_HDR: u32 = 0x2323;
/// The kernel-predicting network for one or more linear layers.
/// Wants [`DenoiserParams::hdr_average_color`].
pub const DENOISER_MODEL_KIND_AOV: u32 = 0x2324;
/// Alpha passes through unchanged.
pub const DENOISER_ALPHA_MODE_COPY: u32 = 0;
/// Alpha is denoised too.
pub const DENOISER_ALPHA_MODE_DENOISE: u32 = 1;
/// Three `f32` a pixel.
pub const PIXEL_FORMAT_FLOAT3: u32 = 0x2203;
/// Four `f32` a pixel.
pub const PIXEL_FORMAT_FLOAT4: u32 = 0x2204;

/// An image in device memory. The default is no image.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Image2D {
    /// The first pixel.
    pub data: DevicePointer,
    /// Pixels a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// From one row to the next.
    pub row_stride_in_bytes: u32,
    /// From one pixel to the next.
    pub pixel_stride_in_bytes: u32,
    /// A `PIXEL_FORMAT_*`.
    pub format: u32,
}

/// What a denoiser will be given, fixed when it is made.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct DenoiserOptions {
    /// Non-zero if there is an albedo guide.
    pub guide_albedo: u32,
    /// Non-zero if there is a normal guide.
    pub guide_normal: u32,
    /// A `DENOISER_ALPHA_MODE_*`.
    pub denoise_alpha: u32,
}

/// The images that show the denoiser where the edges are.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct DenoiserGuideLayer {
    /// Surface colour, from 0 to 1.
    pub albedo: Image2D,
    /// Surface normals.
    pub normal: Image2D,
    /// Room for the four guides that only temporal models read.
    pub temporal: [Image2D; 4],
}

/// One image to denoise.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct DenoiserLayer {
    /// The noisy image.
    pub input: Image2D,
    /// The last frame's result, which only temporal models read.
    pub previous_output: Image2D,
    /// Where the result goes.
    pub output: Image2D,
    /// The kind of light in the layer; 0 leaves it unsaid.
    pub kind: u32,
}

/// Settings of one invocation.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct DenoiserParams {
    /// The `f32` that `denoiser_compute_intensity` wrote.
    pub hdr_intensity: DevicePointer,
    /// The share of the noisy image to mix back in.
    pub blend_factor: f32,
    /// The three `f32` that `denoiser_compute_average_color` wrote.
    pub hdr_average_color: DevicePointer,
    /// Read only by temporal models.
    pub temporal_mode_use_previous_layers: u32,
}

/// The device memory that a denoiser needs.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct DenoiserSizes {
    /// Kept from setup through every invocation.
    pub state_size_in_bytes: usize,
    /// Scratch when denoising in tiles.
    pub with_overlap_scratch_size_in_bytes: usize,
    /// Scratch when denoising the whole image at once.
    pub without_overlap_scratch_size_in_bytes: usize,
    /// The margin that a tile needs on each side.
    pub overlap_window_size_in_pixels: u32,
    /// Scratch for `denoiser_compute_average_color`.
    pub compute_average_color_size_in_bytes: usize,
    /// Scratch for `denoiser_compute_intensity`.
    pub compute_intensity_size_in_bytes: usize,
    /// One pixel of a temporal model's private guide.
    pub internal_guide_layer_pixel_size_in_bytes: usize,
}

assert_sizes! {
    Image2D = 32,
    DenoiserOptions = 12,
    DenoiserGuideLayer = 192,
    DenoiserLayer = 104,
    DenoiserParams = 32,
    DenoiserSizes = 56,
}
