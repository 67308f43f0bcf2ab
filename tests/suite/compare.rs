//! `weft compare`, on pictures whose errors are worked out by hand.

use serde_json::Value;

use crate::command::{Folder, assert_near};

/// A grey picture of 50×40 pixels, whose first pixel may differ.
fn write_grey(folder: &Folder, name: &str, first: f32, others: f32) {
    let pixel = |x, y| [if x + y == 0 { first } else { others }; 3].into();
    exr::prelude::write_rgb_file::<f32, f32, f32>(folder.path(name), 50, 40, pixel).unwrap();
}

fn compare(folder: &Folder, flags: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("compare --json {flags}")).0).unwrap()
}

#[test]
fn rel_mse_leaves_out_the_worst_pixels_and_mse_does_not() {
    let folder = Folder::new();
    write_grey(&folder, "a.exr", 10.3, 0.4);
    write_grey(&folder, "reference.exr", 0.3, 0.3);
    let found = compare(&folder, "a.exr reference.exr --difference d.png");
    assert_near(found["rel_mse"].as_f64().unwrap(), 0.01 / (0.09 + 0.01), 1e-6);
    assert_near(found["mse"].as_f64().unwrap(), (100.0 + 1999.0 * 0.01) / 2000.0, 1e-6);
    let difference = folder.picture("d.png").into_rgb8();
    assert!(difference[(0, 0)][1] > difference[(1, 0)][1] && difference[(1, 0)][0] > 200);
}

#[test]
fn psnr_of_eight_bit_pictures_is_the_usual_one() {
    let folder = Folder::new();
    for (name, level) in [("a.png", 100), ("b.png", 110)] {
        image::RgbImage::from_pixel(4, 4, [level; 3].into()).save(folder.path(name)).unwrap();
    }
    assert_near(
        compare(&folder, "a.png b.png")["psnr"].as_f64().unwrap(),
        20.0 * 25.5_f64.log10(),
        1e-3,
    );
    assert!(folder.run("compare a.png a.png").0.contains("inf dB"));
}

#[test]
fn pictures_that_cannot_be_compared_are_named() {
    let folder = Folder::new();
    write_grey(&folder, "good.exr", 1.0, 1.0);
    write_grey(&folder, "nan.exr", f32::NAN, 1.0);
    image::RgbImage::new(4, 4).save(folder.path("small.png")).unwrap();
    let faults =
        [("nan.exr", "NaN"), ("small.png", "4x4"), ("card.toml", "image"), ("gone.exr", "read")];
    for (name, cause) in faults {
        let (_, stderr) = folder.expect(1, &format!("compare {name} good.exr"));
        assert!(stderr.contains(name) && stderr.contains(cause), "{stderr}");
    }
    folder.expect(2, "compare small.png small.png --difference small.png");
}
