//! What a frame needs, known before any device is opened.

use crate::backend;
use crate::scene::Settings;

/// About how many bytes of a GPU's memory a render with these settings needs besides the scene,
/// with the built-in filter as its denoiser.
pub(crate) fn frame_memory(settings: &Settings) -> usize {
    let window = settings.window();
    backend::frame_bytes(window.width as usize * window.height as usize)
}
