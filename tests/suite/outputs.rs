//! What picture files hold, read back with other code than wrote them.

use std::io::Cursor;

use serde_json::{Value, json};

use crate::command::{BALL, CARD, Folder, assert_near};

/// The card's radiance, and that in sRGB from 0 to 1 by the standard's formula.
const LINEAR: [f64; 3] = [0.5, 0.25, 0.125];
const SRGB: [f64; 3] = [0.735_357, 0.537_099, 0.388_573];

fn png_info(folder: &Folder, name: &str) -> png::Info<'static> {
    png::Decoder::new(Cursor::new(folder.read(name))).read_info().unwrap().info().clone()
}

#[test]
fn every_format_holds_the_known_colour() {
    let folder = Folder::new();
    folder.run("render card.toml --denoise off --size 64x32 -o a.png -o a.JPEG -o a.exr");
    folder.run("render card.toml --denoise off --png16 --half -o b.png -o b.exr");
    for (index, name) in ["R", "G", "B"].into_iter().enumerate() {
        assert_near(
            folder.picture("a.png").as_rgb8().unwrap()[(0, 0)][index],
            SRGB[index] * 255.0,
            0.5,
        );
        assert_near(folder.picture("a.JPEG").to_rgb8()[(0, 0)][index], SRGB[index] * 255.0, 2.5);
        assert_near(
            folder.picture("b.png").as_rgb16().unwrap()[(0, 0)][index],
            SRGB[index] * 65535.0,
            1.0,
        );
        assert_near(folder.exr("a.exr").channels[name][0], LINEAR[index], 0.0);
        assert_near(folder.exr("b.exr").channels[name][0], LINEAR[index], 0.0);
    }
    assert!(png_info(&folder, "a.png").srgb.is_some() && png_info(&folder, "b.png").srgb.is_some());
    assert!(folder.exr("a.exr").half_channels.is_empty());
    assert_eq!(folder.exr("b.exr").half_channels, ["B", "G", "R"]);
}

#[test]
fn a_half_covered_pixel_is_straight_in_png_and_premultiplied_in_exr() {
    let folder = Folder::new();
    folder.run("render card.toml --transparent -o a.png -o a.exr");
    let (png, exr) = (folder.picture("a.png").into_rgba8(), folder.exr("a.exr").channels);
    for (column, alpha) in [(3, 1.0), (4, 0.5), (5, 0.0)] {
        assert_near(png[(column as u32, 0)][3], alpha * 255.0, 2.0);
        assert_near(exr["A"][column], alpha, 0.005);
        assert_near(exr["R"][column], alpha * LINEAR[0], 0.003);
    }
    (0..3).for_each(|index| assert_near(png[(4, 0)][index], SRGB[index] * 255.0, 2.0));
    folder.run("render card.toml --transparent --size 64x32 -o a.jpg");
    assert_eq!(folder.picture("a.jpg").to_rgb8()[(63, 0)].0, [255; 3]);
}

#[test]
fn exr_is_before_exposure_and_denoised_only_by_a_named_denoiser() {
    let folder = Folder::new();
    folder.run("render ball.toml --spp 8 -o raw.exr --denoise off");
    folder.run("render ball.toml --spp 8 -o auto.exr -o auto.png --exposure 3");
    folder.run("render ball.toml --spp 8 -o named.exr --denoise filter --aov noisy");
    let [raw, auto, named] = ["raw.exr", "auto.exr", "named.exr"].map(|name| folder.exr(name));
    assert!(raw.channels == auto.channels);
    assert!(
        raw.channels["G"] == named.channels["noisy.G"] && raw.channels["G"] != named.channels["G"]
    );
    assert_eq!(
        (&auto.metadata()["denoised"], &named.metadata()["denoised"]),
        (&json!(false), &json!(true))
    );
}

#[test]
fn half_floats_do_not_overflow() {
    let folder = Folder::new();
    folder.write("sun.toml", CARD.replace("color = 1 }", "color = 100000 }"));
    folder.run("render sun.toml --half -o a.exr");
    assert_eq!(folder.exr("a.exr").channels["R"][7], 65504.0);
}

#[test]
fn aovs_describe_the_card_and_the_sky() {
    let folder = Folder::new();
    folder.run("render card.toml --spp 3000 --half --aov all,depth -o a.exr");
    let exr = folder.exr("a.exr");
    let known = [
        ("noisy.G", 0.25, 1.0),
        ("normal.X", 0.0, 0.0),
        ("normal.Z", 1.0, 0.0),
        ("depth.Z", 3.0, 0.0),
        ("object.Y", 1.0, 0.0),
        ("samples.Y", 3000.0, 3000.0),
        ("error.Y", 0.0, 0.0),
    ];
    for (name, card, sky) in known {
        assert_near(exr.channels[name][0], card, 2e-3);
        assert_near(exr.channels[name][7], sky, 2e-3);
    }
    assert_near(exr.channels["albedo.B"][0], 0.125, 1e-3);
    assert_eq!((exr.channels.len(), exr.half_channels.len()), (16, 12));
}

#[test]
fn a_crop_is_that_part_of_the_whole_frame() {
    let folder = Folder::new();
    folder.run("render ball.toml --spp 4 -o whole.exr");
    folder.run("render ball.toml --spp 4 --crop 10,20,7,5 -o part.exr -o part.png");
    let (whole, part) = (folder.exr("whole.exr"), folder.exr("part.exr"));
    assert_eq!((part.display_size, part.size), ((48, 32), (7, 5)));
    assert_eq!(part.attributes.layer_position, (10, 20).into());
    let rows = whole.channels["R"].chunks(48).skip(20).take(5);
    assert_eq!(rows.flat_map(|row| &row[10..17]).copied().collect::<Vec<_>>(), part.channels["R"]);
    assert_eq!(folder.picture("part.png").to_rgb8().dimensions(), (7, 5));
}

#[test]
fn metadata_tells_how_it_was_made_and_keeps_a_name_as_text() {
    let (folder, name) = (Folder::new(), "球'{é}\"<b>");
    folder.write(&format!("{name}.toml"), BALL);
    let flags = "--seed 77 --noise 0.2 --clamp 5 --denoise filter -o a.png -o a.jpg -o a.exr";
    folder.run(&format!("render {name}.toml {flags}"));
    let png = png_info(&folder, "a.png").utf8_text[0].get_text().unwrap();
    let jpeg = folder.read("a.jpg");
    let comment = jpeg.windows(2).position(|pair| pair == [0xFF, 0xFE]).unwrap();
    let length = usize::from(u16::from_be_bytes([jpeg[comment + 2], jpeg[comment + 3]]));
    let parse = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap();
    for found in [
        parse(png.as_bytes()),
        parse(&jpeg[comment + 2..][2..length]),
        folder.exr("a.exr").metadata(),
    ] {
        let expected = json!({
            "scene": name, "seed": 77, "max_depth": 4, "denoiser": "filter",
            "adaptive": true, "clamped": true, "denoised": true,
        });
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&found[key], value));
    }
    folder.run("render ball.toml --spp 2 -o b.exr");
    let unbiased = folder.exr("b.exr").metadata();
    assert!(["adaptive", "clamped", "denoised"].iter().all(|key| unbiased[key] == false));
}

#[test]
fn save_at_gives_the_pictures_of_separate_runs() {
    let folder = Folder::new();
    folder.run("render ball.toml --save-at 20,3 --spp 50 -o run.exr --stats s.json");
    for (name, samples) in [("run-3spp.exr", 3), ("run-20spp.exr", 20), ("run.exr", 50)] {
        folder.run(&format!("render ball.toml --spp {samples} -o alone.exr"));
        assert!(folder.exr(name).channels == folder.exr("alone.exr").channels, "{name}");
    }
    assert_eq!(folder.json("s.json")["samples"], 48 * 32 * 50);
    assert_eq!(folder.json("s.json")["saved"][1]["samples"], 48 * 32 * 20);
    assert!(folder.expect(2, "render ball.toml --save-at 9 --spp 8").1.contains("past the limit"));
}

#[test]
fn save_at_times_keeps_a_uniform_render_uniform() {
    let folder = Folder::new();
    folder.run("render ball.toml --save-at 0.02s,0.1s --noise 0 --aov samples --stats s.json");
    let counts = ["ball-0.02s.exr", "ball-0.1s.exr"].map(|name| {
        let counts = &folder.exr(name).channels["samples.Y"];
        assert!(counts.iter().all(|count| *count == counts[0]));
        counts[0]
    });
    assert!(counts.is_sorted());
    assert_eq!(folder.json("s.json")["stop_reason"], "time");
}

#[test]
fn different_seeds_give_uncorrelated_noise() {
    let folder = Folder::new();
    let render = |seed: u64| {
        folder.run(&format!("render ball.toml --size 96x64 --spp 4 --seed {seed} -o a.exr"));
        folder.exr("a.exr").channels["G"].clone()
    };
    // Related noise would make two seeds' pictures closer, or further apart, than others: the mean
    // squared difference is twice the variance times one minus the correlation.
    let pictures = [0, 1, 2, 3, 1 << 32, u64::MAX].map(render);
    let mut distances = Vec::new();
    for (index, one) in pictures.iter().enumerate() {
        for other in &pictures[..index] {
            let squares =
                one.iter().zip(other).map(|(a, b)| f64::from((a - b) / (a + b + 0.1)).powi(2));
            distances.push(squares.sum::<f64>());
        }
    }
    let mean = distances.iter().sum::<f64>() / distances.len() as f64;
    distances.iter().for_each(|distance| assert_near(distance / mean, 1.0, 0.15));
    // A difference of two pictures is pure noise, so two such can be correlated directly.
    let noise = |a: usize, b: usize| -> Vec<f64> {
        pictures[a]
            .iter()
            .zip(&pictures[b])
            .map(|(a, b)| f64::from((a - b) / (a + b + 0.1)))
            .collect()
    };
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    for (one, other) in [(noise(0, 2), noise(1, 3)), (noise(0, 1), noise(4, 5))] {
        for shift in [0, 1, 96] {
            let correlation =
                dot(&one, &other[shift..]) / (dot(&one, &one) * dot(&other, &other)).sqrt();
            assert_near(correlation, 0.0, 0.07);
        }
    }
}

#[test]
fn a_frame_that_lacks_a_part_is_refused() {
    let (folder, scene) = (Folder::new(), weft::Scene::builtin());
    let mut settings = scene.settings();
    (settings.width, settings.height, settings.limits) = (4, 4, weft::Limits::uniform(1));
    let device = weft::Device::open(weft::BackendKind::Cpu).unwrap();
    let frame = weft::Renderer::new(&device, &scene, &settings).unwrap().render().unwrap();
    let mut options = weft::SaveOptions::default();
    frame.save(folder.path("a.exr"), &options).unwrap();
    options.aovs = vec![weft::Aov::Depth];
    assert!(frame.save(folder.path("a.exr"), &options).unwrap_err().to_string().contains("aovs"));
}

#[cfg(unix)]
#[test]
fn an_open_descriptor_is_written_to() {
    let (printed, _) = Folder::new().run("render card.toml --stats /dev/stdout");
    assert!(printed.contains("render_seconds"));
}
