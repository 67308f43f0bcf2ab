//! How the samples are divided into passes does not show in the film.

use weft::{BackendKind, Limits};

use crate::backends::{on_all_backends, renderer, settings};

on_all_backends!(uneven_passes_take_each_sample_once_and_in_order);

/// On the way to the limit some pixels catch up, and take several entries of a list.
fn uneven_passes_take_each_sample_once_and_in_order(backend: BackendKind) {
    let uniform = Limits::uniform(150);
    let mut adaptive = Limits::NONE;
    (adaptive.samples, adaptive.seconds) = (uniform.samples, Some(1e6));
    let mut renderers = [uniform, adaptive].map(|it| renderer(backend, &settings(backend, it)));
    let [even, uneven] = renderers.each_mut().map(|renderer| renderer.render().unwrap());
    let pixels = even.progress().pixels;
    assert!(renderers[1].passes().iter().any(|pass| pass.pixels < pixels / 2));
    assert!(renderers[1].passes().iter().all(|pass| pass.pixels <= pixels));
    assert_eq!(uneven.progress().samples, even.progress().samples);
    assert!(uneven.radiance() == even.radiance());
}
