//! Lists what a material reads, whatever its kind.

use super::{Color, Material, Opacity, Relief, Roughness, Scalar, Surface, Texture};

pub(super) struct Inputs<'a> {
    pub colors: Vec<&'a Color>,
    pub scalars: Vec<&'a Scalar>,
    /// Those of the colours and scalars, and the maps that stand alone.
    pub textures: Vec<&'a Texture>,
}

impl Material {
    pub(super) fn inputs(&self) -> Inputs<'_> {
        let (mut colors, mut scalars, mut textures) = of_surface(&self.surface);
        colors.push(&self.emission);
        if let Opacity::Blend(share) | Opacity::Cutout(share, _) = &self.opacity {
            scalars.push(share);
        }
        match &self.relief {
            Some(Relief::Bump(height)) => scalars.push(height),
            Some(Relief::Normal { texture, .. }) => textures.push(texture),
            None => {}
        }
        textures.extend(colors.iter().filter_map(|color| color.texture.as_ref()));
        textures.extend(scalars.iter().filter_map(|scalar| Some(&scalar.texture.as_ref()?.0)));
        Inputs { colors, scalars, textures }
    }
}

fn of_surface(surface: &Surface) -> (Vec<&Color>, Vec<&Scalar>, Vec<&Texture>) {
    fn widths(roughness: &Option<Roughness>) -> Vec<&Scalar> {
        roughness.iter().flat_map(|roughness| &roughness.alpha).collect()
    }
    let (colors, scalars) = match surface {
        Surface::Diffuse { reflectance: color }
        | Surface::ShadowCatcher { reflectance: color }
        | Surface::Unlit { color } => (vec![color], vec![]),
        Surface::Conductor { tint, roughness, .. } => (vec![tint], widths(roughness)),
        Surface::Dielectric { reflectance: one, transmittance: other, roughness, .. }
        | Surface::Plastic { diffuse: one, specular: other, roughness, .. } => {
            (vec![one, other], widths(roughness))
        }
        Surface::ThinDielectric { reflectance, transmittance, .. } => {
            (vec![reflectance, transmittance], vec![])
        }
        Surface::Blend { weight, .. } => (vec![], vec![weight]),
        Surface::Sides { .. } => (vec![], vec![]),
        Surface::Disney(it) => {
            let base =
                [&it.roughness, &it.anisotropic, &it.metallic, &it.spec_trans, &it.spec_tint];
            let top = [&it.sheen, &it.sheen_tint, &it.flatness, &it.clearcoat, &it.clearcoat_gloss];
            (vec![&it.base_color], [base, top].concat())
        }
        Surface::Pbr(it) => {
            let base = [&it.metallic, &it.roughness, &it.specular, &it.transmission];
            let coats = [&it.clearcoat, &it.clearcoat_roughness, &it.sheen_roughness];
            let film = [&it.iridescence, &it.iridescence_thickness];
            let maps = it.clearcoat_normal.iter().map(|(map, _)| map).chain(&it.anisotropy_texture);
            let colors = vec![&it.base_color, &it.specular_color, &it.sheen_color];
            return (colors, [&base[..], &coats, &film].concat(), maps.collect());
        }
    };
    (colors, scalars, Vec::new())
}
