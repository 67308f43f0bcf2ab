//! Damaged files must give an error or a sound scene. `WEFT_MUTATIONS` sets how many are tried.

use super::super::bitmap::decode;
use super::*;
use crate::scene::{Light, Surface};

const SCENE: &str = "<default name='r' value='2'/><integrator type='volpath'><integer name='max_depth' value='5'/></integrator>
<sensor type='thinlens'><float name='fov' value='40'/><float name='aperture_radius' value='0.1'/>
<transform name='to_world'><lookat origin='0 1 5' target='0 0 0' up='0 1 0'/></transform>
<film type='hdrfilm'><integer name='width' value='8'/><rfilter type='tent'/></film></sensor>
<bsdf type='blendbsdf' id='a'><texture type='checkerboard' name='weight'/><bsdf type='roughplastic'>
<float name='int_ior' value='1.4'/><spectrum name='diffuse_reflectance' value='400:0.1, 700:0.8'/></bsdf>
<bsdf type='mask'><bsdf type='principled'><float name='specular' value='0.3'/></bsdf></bsdf></bsdf>
<shape type='shapegroup' id='g'><shape type='cylinder'><point name='p1' value='1 2 3'/><ref id='a'/></shape>
<shape type='cube'><transform name='to_world'><scale x='-3'/><rotate y='1' angle='30'/></transform></shape></shape>
<shape type='instance'><ref id='g'/><transform name='to_world'><matrix value='1 0 0 0 2 0 0 0 1'/></transform></shape>
<shape type='sphere'><float name='radius' value='$r'/><emitter type='area'><rgb name='radiance' value='1 2 3'/></emitter>
<medium type='homogeneous' name='interior'><float name='scale' value='3'/></medium></shape>
<emitter type='spot'><float name='cutoff_angle' value='30'/></emitter>";

const MTL: &str = "newmtl paint\nKd 1 0.5 0\nKs 0.5\nKe 1 1 1\nNs 10\nNi 1.5\nd 0.5\nillum 2\nPr 0.5\n\
    map_Kd -s 1 2 -o 3 -mm 0 1 a.png\nbump -bm 2 a.png\n";

const WORDS: &[&str] = &[
    "0",
    "-1",
    "nan",
    "inf",
    "1e38",
    "-3e38",
    "1e-40",
    "4294967295",
    "18446744073709551616",
    "é",
    "\\\n",
    "/",
    "$",
    " ",
    "",
];

fn mutate(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let span = start..(start + random.usize(..40)).min(bytes.len());
        let digit =
            bytes[start..].iter().position(u8::is_ascii_digit).map_or(start, |at| start + at);
        let (range, new) = match random.u8(..10) {
            0 => (start..bytes.len(), Vec::new()),
            1 => (span, Vec::new()),
            2 => (start..start, bytes[span].into()),
            3 => (
                start..start + 4,
                random.choice([[0xff; 4], [0; 4], [0xff, 0xff, 0x7f, 0x7f]]).unwrap().into(),
            ),
            4 | 5 => (start..start + 1, vec![random.u8(..)]),
            _ => (digit..digit + 1, random.choice(WORDS).unwrap().as_bytes().into()),
        };
        bytes.splice(range.start..range.end.min(bytes.len()), new);
    }
    bytes
}

fn mutants(original: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let count = std::env::var("WEFT_MUTATIONS").map_or(500, |count| count.parse().unwrap());
    (0..count).map(|seed| mutate(original, &mut fastrand::Rng::with_seed(seed)))
}

/// What the renderer relies on.
fn assert_sound(scene: &Scene) {
    for part in parts(scene) {
        assert!(part.material < scene.materials.len() && part.transform.inverse().is_finite());
        let Shape::Mesh(mesh) = &part.shape else { continue };
        let count = mesh.positions.len();
        assert!(mesh.triangles.as_flattened().iter().all(|&index| (index as usize) < count));
        assert!(
            [mesh.normals.len(), mesh.uvs[0].len(), mesh.colors.len()]
                .iter()
                .all(|&n| n == 0 || n == count)
        );
        assert!(mesh.positions.iter().all(|position| position.is_finite()));
        assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
        assert!(
            mesh.uvs[0].iter().all(|uv| uv.is_finite())
                && mesh.colors.iter().all(|color| color.is_finite())
        );
    }
    for (id, material) in scene.materials.iter().enumerate() {
        if let Surface::Blend { materials, .. } | Surface::Sides { materials } = material.surface {
            assert!(materials.iter().all(|&inner| inner < id));
        }
        let shown = format!("{:?}", Material { name: String::new(), ..material.clone() });
        assert!(!shown.contains("NaN") && !shown.contains("inf"), "{shown}");
    }
    assert!(
        scene
            .instances
            .iter()
            .all(|each| each.group < scene.groups.len() && each.transform.is_finite())
    );
    assert!(!scene.lights.iter().any(|light: &Light| format!("{light:?}").contains("NaN")));
    assert!(scene.camera.transform.is_finite() && scene.settings.validate().is_ok());
}

/// Damages the file `name` and loads `entry`, which may refer to it.
fn survive(name: &str, original: &[u8], entry: Option<(&str, &str)>) {
    let folder = Folder::new();
    folder.write("a.png", png([99; 4]));
    let load = |bytes: &[u8]| match entry {
        Some((entry, contents)) => {
            folder.write(name, bytes);
            folder.import(entry, contents)
        }
        None => folder.import(name, bytes),
    };
    assert_sound(&load(original).unwrap());
    let (mut loaded, mut refused) = (0, 0);
    for bytes in mutants(original) {
        match load(&bytes) {
            Ok(scene) => {
                assert_sound(&scene);
                loaded += 1;
            }
            Err(error) => {
                assert!(error.to_string().contains(name), "{error}");
                refused += 1;
            }
        }
    }
    assert!(loaded > 0 && refused > 0);
}

#[test]
fn mitsuba_scene() {
    survive("a.xml", scene_xml(SCENE).as_bytes(), None);
}

#[test]
fn serialized_mesh() {
    let shape = scene_xml(
        "<shape type='serialized'><string name='filename' value='a.serialized'/>\
        <integer name='shape_index' value='1'/></shape>",
    );
    survive("a.serialized", &serialized(&[1.0, 2.0], 2), Some(("a.xml", &shape)));
}

#[test]
fn obj_and_mtl() {
    let more = "v 0.5 0.2 0 1 0 0\nvn 0 0 1\ns 1\no b\nf 1 2 3 -1 4\nf 1//1 2//1 3\n";
    survive("a.obj", format!("{QUAD_OBJ}{more}").as_bytes(), None);
    survive("a.mtl", MTL.as_bytes(), Some(("a.obj", &format!("mtllib a.mtl\n{QUAD_OBJ}"))));
}

#[test]
fn ply() {
    survive("a.ply", &quad_ply("ascii"), None);
    survive("a.ply", &quad_ply("binary_little_endian"), None);
}

#[test]
fn stl() {
    survive("a.stl", TEXT_STL.as_bytes(), None);
    survive("a.stl", &binary_stl(), None);
}

#[test]
fn images() {
    let picture = image::RgbImage::from_fn(9, 4, |x, y| [x as u8 * 20, y as u8, 7].into());
    let encode = |extension| {
        let (mut bytes, picture) =
            (Cursor::new(Vec::new()), image::DynamicImage::from(picture.clone()));
        let picture = if extension == "hdr" { picture.into_rgb32f().into() } else { picture };
        picture
            .write_to(&mut bytes, image::ImageFormat::from_extension(extension).unwrap())
            .unwrap();
        (extension, bytes.into_inner())
    };
    let common = ["png", "jpg", "hdr", "tga", "bmp", "gif", "webp"].map(encode);
    for (extension, original) in common.into_iter().chain([("exr", bitmap::exr((1.0, 2.0, 3.0)))]) {
        assert!(decode(&original, extension).is_ok(), "{extension}");
        for image in mutants(&original).filter_map(|bytes| decode(&bytes, extension).ok()) {
            let last = image.width as usize * image.height as usize - 1;
            assert!(image.texel(last, true).iter().all(|value| value.is_finite()));
        }
    }
}
