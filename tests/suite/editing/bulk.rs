//! Edits of many items in one call.

use clap::ValueEnum;

use super::*;

#[test]
fn many_objects_move_together_or_not_at_all() {
    let mut scene = empty_scene();
    let [red, green] =
        [RED, GREEN].map(|color| add_square(&mut scene, "", color, shifted(9.0, 0.0)));
    scene.set_transforms(&[(red, shifted(-1.0, 1.0)), (green, shifted(1.0, -1.0))]).unwrap();
    let refused = scene.set_transforms(&[(red, shifted(9.0, 0.0)), (green, shifted(1e300, 0.0))]);
    assert!(refused.unwrap_err().to_string().contains("cannot change object"));
    assert_eq!(colors_at(&scene, [[-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]), [RED, GREEN, BLACK]);
}

#[test]
fn many_materials_take_colours_as_each_would_or_none_does() {
    for &kind in MaterialKind::value_variants() {
        for color in [GREEN, [2.0; 3], [f32::NAN; 3]] {
            let mut scene = empty_scene();
            let before = [unlit(BLACK), Material::of(kind)];
            let ids = before.clone().map(|material| scene.add("", material).unwrap());
            let outcome = scene.set_colors(&[(ids[0], RED), (ids[1], color)]);
            let expected = match Material::of(kind).with(Parameter::Color, color) {
                Ok(changed) => [unlit(RED), changed],
                Err(error) => {
                    assert_eq!(outcome.unwrap_err().to_string(), error.to_string());
                    before
                }
            };
            assert_eq!(ids.map(|id| scene.get(id).unwrap()), expected);
        }
    }
}
