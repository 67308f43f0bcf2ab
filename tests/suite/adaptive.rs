//! Limits mean what they say.

use weft::{BackendKind, Limits, StopReason};

use crate::backends::{adaptive, luminances, on_all_backends, renderer, settings};

on_all_backends!(
    uniform_sampling_traces_exactly_what_was_asked,
    the_threshold_is_the_true_error,
    a_time_limit_alone_samples_adaptively
);

fn uniform_sampling_traces_exactly_what_was_asked(backend: BackendKind) {
    for samples in [1, 7, 33] {
        let settings = settings(backend, Limits::uniform(samples));
        let mut renderer = renderer(backend, &settings);
        let progress = *renderer.render().unwrap().progress();
        let pixels = settings.width * settings.height;
        assert_eq!(
            (progress.samples, progress.non_finite_samples),
            (u64::from(pixels * samples), 0)
        );
        assert_eq!(progress.stop_reason, Some(StopReason::Samples));
        assert_eq!(
            renderer.passes().iter().map(|pass| pass.samples).sum::<u64>(),
            progress.samples
        );
        assert!(renderer.passes().iter().all(|pass| pass.pixels == pixels));
        assert!(renderer.passes().is_sorted_by_key(|pass| pass.seconds));
    }
}

fn the_threshold_is_the_true_error(backend: BackendKind) {
    const NOISE: f64 = 0.03;
    let mut settings = settings(backend, adaptive(NOISE as f32, None));
    let mut first = renderer(backend, &settings);
    let frame = first.render().unwrap();
    assert_eq!(frame.progress().stop_reason, Some(StopReason::Converged));
    let passes = first.passes();
    assert!(passes[passes.len() - 1].pixels < passes[0].pixels / 4);

    (settings.seed, settings.limits) = (1, Limits::uniform(2048));
    let (ours, truth) =
        (luminances(&frame), luminances(&renderer(backend, &settings).render().unwrap()));
    let exposure = f64::from(weft::Scene::builtin().look().exposure).exp2();
    let mut errors: Vec<f64> = ours
        .iter()
        .zip(&truth)
        .map(|(x, r)| (x - r).powi(2) / (r * r + 0.01 / exposure.powi(2)))
        .collect();
    // The reference has fireflies of its own.
    errors.sort_by(f64::total_cmp);
    errors.truncate(errors.len() * 995 / 1000);
    let error = (errors.iter().sum::<f64>() / errors.len() as f64).sqrt();
    assert!((NOISE / 1.5..NOISE * 1.5).contains(&error), "{error}");
    let bias = ours.iter().sum::<f64>() / truth.iter().sum::<f64>() - 1.0;
    assert!(bias.abs() < 0.01, "{bias}");
}

fn a_time_limit_alone_samples_adaptively(backend: BackendKind) {
    let mut limits = Limits::NONE;
    limits.seconds = Some(1e6);
    let mut renderer = renderer(backend, &settings(backend, limits));
    while renderer.poll().unwrap().passes < 16 {
        renderer.pause();
    }
    renderer.interrupt();
    assert_eq!(renderer.render().unwrap().progress().stop_reason, Some(StopReason::Interrupted));
    let sizes: Vec<u32> = renderer.passes().iter().map(|pass| pass.pixels).collect();
    assert!(sizes.iter().any(|&size| size < sizes[0] / 2), "{sizes:?}");
    assert!(sizes.windows(2).any(|pair| pair[1] > pair[0]), "the threshold never fell: {sizes:?}");
}
