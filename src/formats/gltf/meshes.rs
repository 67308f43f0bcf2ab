//! Reads the meshes that nodes show, with the materials and images that they need and no others.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::buffers::Views;
use super::json::Json;
use super::primitive::{self, Needs};
use super::textures::Textures;
use super::{loose, materials};
use crate::error::Result;
use crate::formats::files::Files;
use crate::scene::animation::Deformable;
use crate::scene::limits;
use crate::scene::{MaterialId, Scene, Shape};
use crate::staging::LoadOptions;

const VARIANTS: &str = "KHR_materials_variants";
/// All of a primitive that its geometry depends on.
const SOURCES: [&str; 5] = ["attributes", "indices", "mode", "targets", "extensions"];

/// A primitive that has something to show.
pub(super) struct Piece {
    pub geometry: Arc<Deformable>,
    /// Points or lines, in the place of the geometry, which is then empty.
    pub loose: Option<Shape>,
    pub material: MaterialId,
    /// The material for each variant that changes it.
    pub choices: Vec<(String, MaterialId)>,
}

/// A primitive that has not been read yet.
struct Plan<'a> {
    mesh: usize,
    json: Json<'a>,
    material: MaterialId,
    choices: Vec<(String, MaterialId)>,
}

/// The materials in use, numbered as in the scene.
#[derive(Default)]
struct Palette<'a> {
    used: Vec<Json<'a>>,
    numbers: HashMap<Option<usize>, MaterialId>,
}

impl<'a> Palette<'a> {
    fn number(&mut self, index: Json<'a>) -> Result<MaterialId> {
        let entry = index.present().map(|it| it.entry_of(it.list("materials"))).transpose()?;
        Ok(*self.numbers.entry(entry.map(|(at, _)| at)).or_insert_with(|| {
            self.used.push(entry.map_or(index, |(_, json)| json));
            self.used.len() - 1
        }))
    }
}

/// The pieces of each of these meshes. The scene gets their materials, variants and warnings.
pub(super) fn read<'a>(
    root: Json<'a>,
    meshes: &BTreeMap<usize, Json<'a>>,
    views: &'a Views,
    files: &Files,
    options: &LoadOptions,
    scene: &mut Scene,
) -> Result<HashMap<usize, Vec<Piece>>> {
    let variants = root.extension(VARIANTS).get("variants").items()?;
    scene.variants.names = variants.iter().zip(0..).map(|(it, at)| it.name_or(at)).collect();
    let mut palette = Palette::default();
    let plans = plan(meshes, &mut palette, options, scene)?;
    let needs = add_materials(&palette, views, files, scene)?;

    let geometries = read_geometries(&plans, &needs, views, options)?;
    let mut pieces: HashMap<usize, Vec<Piece>> = HashMap::new();
    let mut matt = None;
    for (plan, (geometry, loose)) in plans.into_iter().zip(geometries) {
        let Plan { mesh, json, mut material, choices } = plan;
        // glTF's default material is a rough metal, which would dull a cloud's own colours.
        if loose.is_some()
            && json.get("attributes").member("COLOR_0").is_some()
            && !json.get("material").exists()
        {
            material = *matt
                .get_or_insert_with(|| scene.add_material(crate::formats::loose::material(true)));
        }
        if loose.is_some() || !geometry.rest.triangles.is_empty() {
            let piece = Piece { geometry, loose, material, choices };
            pieces.entry(mesh).or_default().push(piece);
        }
    }
    Ok(pieces)
}

/// Each plan's `Piece::geometry` and `Piece::loose`. Primitives that name the same accessors share
/// theirs: that is how a file shows one shape in several materials.
fn read_geometries(
    plans: &[Plan],
    needs: &[Needs],
    views: &Views,
    options: &LoadOptions,
) -> Result<Vec<(Arc<Deformable>, Option<Shape>)>> {
    let (mut numbers, mut distinct) = (HashMap::new(), Vec::new());
    let order = Vec::from_iter(plans.iter().map(|Plan { json, material, choices, .. }| {
        let all = choices.iter().map(|&(_, id)| needs[id]);
        let needs = all.fold(needs[*material], |sum: Needs, other| Needs {
            tangents: sum.tangents.or(other.tangents),
            second_uvs: sum.second_uvs || other.second_uvs,
        });
        let sources = SOURCES.map(|key| json.get(key).contents());
        *numbers.entry((sources, needs)).or_insert_with(|| {
            distinct.push((*json, needs));
            distinct.len() - 1
        })
    }));
    let read = |&(json, needs): &(Json, Needs)| {
        if !primitive::is_surface(json)? {
            return Ok((Arc::default(), Some(primitive::read_loose(json, views)?)));
        }
        let mut geometry = primitive::read(json, needs, views)?;
        if !options.first_release {
            primitive::turn_normals_to_the_front(&mut geometry);
        }
        Ok((Arc::new(geometry), None))
    };
    // In order, so that the fault that is reported is the first.
    let read: Vec<Result<_>> = distinct.par_iter().map(read).collect();
    let read = read.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(order.into_iter().map(|number| read[number].clone()).collect())
}

fn plan<'a>(
    meshes: &BTreeMap<usize, Json<'a>>,
    palette: &mut Palette<'a>,
    options: &LoadOptions,
    scene: &mut Scene,
) -> Result<Vec<Plan<'a>>> {
    let (mut plans, mut triangles) = (Vec::new(), 0);
    for (&mesh, owner) in meshes {
        for json in owner.get("primitives").items()? {
            let is_loose = !primitive::is_surface(json)?;
            if !primitive::position_of(json).exists() || is_loose && options.first_release {
                scene.warn(json.path, "primitives without a surface are left out");
                continue;
            } else if let Some(shortfall) = loose::shortfall(json).filter(|_| is_loose) {
                scene.warn(json.path, shortfall);
            }
            triangles += primitive::claimed_triangles(json)?;
            limits::TRIANGLES.check(triangles).map_err(|message| json.fault(message))?;
            let material = palette.number(json.get("material"))?;
            let (names, mut choices) = (&scene.variants.names, Vec::new());
            for mapping in json.extension(VARIANTS).get("mappings").items()? {
                let material = palette.number(mapping.get("material"))?;
                for variant in mapping.get("variants").items()? {
                    choices.push((names[variant.index_below(names.len())?].clone(), material));
                }
            }
            plans.push(Plan { mesh, json, material, choices });
        }
    }
    Ok(plans)
}

fn add_materials(
    palette: &Palette,
    views: &Views,
    files: &Files,
    scene: &mut Scene,
) -> Result<Vec<Needs>> {
    let mut textures = Textures::default();
    palette.used.iter().try_for_each(|&json| materials::read(json, &mut textures).map(drop))?;
    textures.decode_wanted(views, files)?;
    let mut all_needs = Vec::new();
    for &json in &palette.used {
        let (material, needs) = materials::read(json, &mut textures)?;
        scene.add_material(material);
        all_needs.push(needs);
        textures.warnings.drain(..).for_each(|warning| scene.warn(json.path, warning));
    }
    Ok(all_needs)
}
