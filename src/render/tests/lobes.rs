//! Every BSDF samples what it evaluates, and scatters the energy that it should.

use glam::Vec3;

use super::sampling::Directions;
use super::stage::{assert_near, assert_no_faults, flat_texture, grey};
use super::swatches::{
    RUST, disney, facets, glass, mirror, pbr, plastic, swatches, view, white_pbrs,
};
use crate::Device;
use crate::scene::Distribution::{Beckmann, Ggx};
use crate::scene::{Disney, Pbr, Rgb, Surface};

on_cpu_and_cuda!(
    opaque_lobes_follow_their_density,
    rough_glass_follows_its_density,
    gltf_lobes_follow_their_density,
    disney_lobes_follow_their_density,
    single_scattering_lobes_gain_no_energy,
    white_gltf_materials_keep_their_energy,
    coloured_gltf_layers_gain_no_energy,
    disney_gives_mitsubas_values,
);

/// Negative cosines view the back.
fn check_sampling(device: &Device, surfaces: Vec<Surface>, cosines: &[f32]) {
    let (count, probe) = (surfaces.len(), swatches(device, surfaces));
    let cases = (0..count).flat_map(|index| cosines.iter().map(move |&cosine| (index, cosine)));
    assert_no_faults(cases.filter_map(|(index, cosine)| {
        let fault = Directions::of_bsdf(&probe, index, view(cosine)).check().err()?;
        Some(format!("material {index} at cosine {cosine}: {fault}"))
    }));
}

fn opaque_lobes_follow_their_density(device: &Device) {
    let smooth = vec![Surface::Diffuse { reflectance: RUST.into() }, plastic(RUST, None)];
    check_sampling(device, smooth, &[0.6]);
    let rough = |kind| {
        [
            mirror(facets(kind, 0.1, 0.4)),
            mirror(facets(kind, 0.9, 0.9)),
            plastic(RUST, facets(kind, 0.15, 0.15)),
        ]
    };
    check_sampling(device, [rough(Ggx), rough(Beckmann)].concat(), &[1.0, 0.7, 0.2, 0.02]);
}

fn rough_glass_follows_its_density(device: &Device) {
    let rough = |kind| [glass(1.5, facets(kind, 0.15, 0.3)), glass(1.33, facets(kind, 0.8, 0.8))];
    check_sampling(
        device,
        [rough(Ggx), rough(Beckmann)].concat(),
        &[0.8, 0.03, -0.95, -0.7, -0.05],
    );
}

/// With every layer present.
fn layered(roughness: f32) -> Pbr {
    Pbr {
        base_color: RUST.into(),
        roughness: roughness.into(),
        metallic: 0.3.into(),
        specular_color: Rgb::new(2.0, 1.0, 6.0).into(),
        transmission: 0.5.into(),
        clearcoat: 1.0.into(),
        clearcoat_roughness: (roughness * 0.8).into(),
        clearcoat_normal: Some((flat_texture([0.6, 0.45, 0.9]), 1.0)),
        sheen_color: Rgb::new(0.2, 0.9, 0.5).into(),
        sheen_roughness: 0.4.into(),
        iridescence: 0.8.into(),
        ..Pbr::default()
    }
}

fn gltf_lobes_follow_their_density(device: &Device) {
    let whites = white_pbrs(0.5).into_iter().map(|(_, white)| white);
    let (volumes, others): (Vec<_>, Vec<_>) =
        whites.chain([layered(0.4), layered(0.0)]).partition(|each| each.volume);
    check_sampling(device, others.into_iter().map(pbr).collect(), &[0.8, 0.05]);
    check_sampling(device, volumes.into_iter().map(pbr).collect(), &[0.8, 0.05, -0.8, -0.2]);
}

fn disney_lobes_follow_their_density(device: &Device) {
    let surface = |disney| Surface::Disney(Box::new(disney));
    check_sampling(device, vec![surface(disney())], &[1.0, 0.6, 0.05, -0.8, -0.1]);
    let coat = Disney {
        base_color: Rgb::ZERO.into(),
        sheen: 0.0.into(),
        spec_trans: 0.0.into(),
        ..disney()
    };
    check_sampling(device, vec![surface(coat)], &[0.9, 0.2]);
}

fn single_scattering_lobes_gain_no_energy(device: &Device) {
    for kind in [Ggx, Beckmann] {
        // The least that is kept; only light that meets a second facet is lost.
        for (alpha, least) in [(0.01, 0.97), (0.2, 0.6), (1.0, 0.1)] {
            let rough = || facets(kind, alpha, alpha);
            let probe = swatches(
                device,
                [mirror(rough()), glass(1.5, rough()), plastic(Rgb::ONE, rough())],
            );
            for (index, cosine) in
                (0..3).flat_map(|index| [1.0, 0.5, 0.1, -0.9, -0.3].map(|cosine| (index, cosine)))
            {
                let energy = Directions::of_bsdf(&probe, index, view(cosine)).energy(4096).x;
                assert!(
                    (least..1.01).contains(&energy),
                    "{kind:?} {alpha}, material {index} at cosine {cosine}: {energy}"
                );
            }
        }
    }
    // At α = 1 the normals are uniform, and seen from above the albedo is ∫ μ ÷ (1 + μ) dμ.
    let probe = swatches(device, [mirror(facets(Ggx, 1.0, 1.0))]);
    let energy = Directions::of_bsdf(&probe, 0, Vec3::Z).energy(4096);
    assert_near(energy, grey(1.0 - std::f32::consts::LN_2), 0.002, "the roughest mirror");
}

/// Finds the energies outside `range`, and albedo guides that differ from the energy.
fn check_energy(device: &Device, materials: Vec<(&str, Pbr)>, range: std::ops::Range<f32>) {
    let probe = swatches(device, materials.iter().map(|(_, material)| pbr(material.clone())));
    let mut faults = Vec::new();
    for (index, (name, material)) in materials.iter().enumerate() {
        let backs = if material.volume { &[-1.0, -0.75, -0.4, -0.08][..] } else { &[] };
        for &cosine in [1.0, 0.7, 0.35, 0.12, 0.03].iter().chain(backs) {
            let bsdf = Directions::of_bsdf(&probe, index, view(cosine));
            let (energy, guide) = (bsdf.energy(4096), bsdf.evaluate([Vec3::Z])[0].albedo);
            let within = energy.to_array().iter().all(|channel| range.contains(channel));
            if !within || !guide.abs_diff_eq(energy, 0.03) {
                let roughness = material.roughness.factor;
                faults.push(format!(
                    "{name}, roughness {roughness}, cosine {cosine}: {energy}, guide {guide}"
                ));
            }
        }
    }
    assert_no_faults(faults);
}

const ROUGHNESSES: [f32; 12] = [0.0, 0.02, 0.04, 0.1, 0.17, 0.25, 0.37, 0.5, 0.63, 0.76, 0.9, 1.0];

fn white_gltf_materials_keep_their_energy(device: &Device) {
    let all = ROUGHNESSES.into_iter().flat_map(white_pbrs);
    let (brushed, others) = all.partition(|(_, material)| material.anisotropy > 0.0);
    check_energy(device, others, 0.98..1.015);
    check_energy(device, brushed, 0.97..1.025);
}

fn coloured_gltf_layers_gain_no_energy(device: &Device) {
    let bright = |roughness| {
        let layers =
            || Pbr { base_color: Rgb::ONE.into(), clearcoat_normal: None, ..layered(roughness) };
        let film = Pbr {
            metallic: 1.0.into(),
            roughness: roughness.into(),
            iridescence: 1.0.into(),
            ..Pbr::default()
        };
        [("thin", layers()), ("volume", Pbr { volume: true, ..layers() }), ("film on metal", film)]
    };
    check_energy(device, ROUGHNESSES.into_iter().step_by(2).flat_map(bright).collect(), 0.2..1.015);
}

/// The expected values are what Mitsuba 3.9.1's `principled` evaluates to.
fn disney_gives_mitsubas_values(device: &Device) {
    let probe = swatches(device, [Surface::Disney(Box::new(disney()))]);
    for (wo, wi, expected) in [
        ([1.0, 2.0, 3.0], [-1.0, -2.0, 3.0], [0.74831, 0.38464, 0.24826]),
        ([1.0, 2.0, 3.0], [3.0, -1.0, 1.0], [0.03699, 0.016196, 0.0083982]),
        ([6.0, 1.0, 1.0], [-5.0, 1.0, 1.0], [0.059339, 0.036197, 0.027518]),
        ([1.0, 2.0, 3.0], [-1.0, -1.0, -4.0], [0.095624, 0.0626, 0.044265]),
        ([1.0, 1.0, -4.0], [-1.0, -2.0, 3.0], [0.17098, 0.11193, 0.079146]),
        ([3.0, 1.0, -2.0], [-3.0, 0.0, -2.0], [0.077986, 0.077986, 0.077986]),
    ] {
        let found =
            Directions::of_bsdf(&probe, 0, wo.into()).evaluate([Vec3::from(wi).normalize()]);
        assert_near(found[0].value, expected.into(), 1e-3, &format!("{wo:?} to {wi:?}"));
    }
}
