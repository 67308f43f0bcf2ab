use weft::BackendKind;

use super::{develop, load, traced};

#[test]
fn the_filter_removes_the_grain_behind_a_blended_pane() {
    // Two or three of a pixel's eight samples meet the pane, which alone is an error of 0.045.
    let scene = load(
        "[[shape]]\ntype = 'rectangle'\nsize = 4\nrotation = [90, 0, 0]\n\
         material = { type = 'diffuse', color = 0.1 }\n\
         [[shape]]\ntype = 'rectangle'\nsize = 4\nrotation = [90, 0, 0]\nposition = [0, 0, 0.5]\n\
         material = { type = 'diffuse', color = 0.9, opacity = 0.3 }\n\
         [environment]\ncolor = 1\n[render]\nfilter = 'box'\n\
         [camera]\nposition = [0, 0, 5]\nprojection = 'orthographic'\nsize = 1",
    );
    let frame = develop(&mut traced(BackendKind::Cpu, &scene, [32, 32], 8), &scene, |_| {});
    let mean_of = |value: &dyn Fn(f32) -> f32| {
        frame.denoised().iter().map(|pixel| value(pixel[1])).sum::<f32>() / 1024.0
    };
    let mean = mean_of(&|value| value);
    let grain = mean_of(&|value| (value - mean).powi(2)).sqrt();
    assert!(grain < 0.035, "{grain}");
}
