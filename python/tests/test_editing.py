"""Every edit shows in the next render, and a refused one changes nothing."""

import copy
import pathlib
from typing import Any

import numpy as np
import pytest
import weft
from support import (
    BLUE,
    FACES,
    GREEN,
    RED,
    VERTICES,
    add_card,
    assert_close,
    card_scene,
    cards,
    dark_scene,
    middle,
    picture,
    renderer_of,
)


def test_an_object_moves_and_changes_its_colour() -> None:
    scene = dark_scene()
    card, renderer = add_card(scene), renderer_of(scene)
    assert_close(picture(renderer), cards())
    card.transform = weft.translation((1, 0.5, 0))
    assert_close(picture(renderer), cards(right=6, down=-3))
    card.material.color = GREEN
    card.position = (0, 0, 0)
    assert_close(picture(renderer), cards(GREEN))
    assert_close(card.bounds, [[-1, -1, 0], [1, 1, 0]])


def test_many_objects_change_in_one_call() -> None:
    scene = dark_scene()
    pair = [add_card(scene), add_card(scene)]
    scene.set_transforms(pair, [weft.translation((-1, 0, 0)), weft.translation((1, 0, 0))])
    scene.set_colors([card.material for card in pair], [GREEN, BLUE])
    expected = cards(GREEN, right=-6) + cards(BLUE, right=6)
    assert_close(picture(renderer_of(scene)), expected)
    with pytest.raises(ValueError, match="from 0"):
        scene.set_colors([card.material for card in pair], [RED, (2, 0, 0)])
    with pytest.raises(ValueError, match="not NaN"):
        scene.set_colors([card.material for card in pair], [RED, (np.nan, 0, 0)])
    with pytest.raises(ValueError, match=r"transforms\[1\].* finite"):
        scene.set_transforms(pair, [np.eye(4), np.full((4, 4), np.inf)])
    assert_close(picture(renderer_of(scene)), expected)


def test_the_same_list_follows_its_items_into_and_out_of_scenes() -> None:
    scene, other = dark_scene(), dark_scene()
    objects = [add_card(scene)]
    materials = [objects[0].material]
    scene.set_colors(materials, [GREEN])
    other.add_mesh(VERTICES, FACES, materials[0])
    scene.set_colors(materials, [BLUE])
    assert_close(middle(renderer_of(other)), BLUE)
    scene.set_transforms(objects, [np.eye(4)])
    scene.remove(objects[0])
    with pytest.raises(ValueError, match="not in this scene"):
        scene.set_transforms(objects, [np.eye(4)])


def test_a_mesh_deforms_for_all_its_instances() -> None:
    scene, mesh = dark_scene(), weft.Mesh(VERTICES / 2, [[0, 1, 2, 3]])
    for x, color in [(-1, RED), (1, BLUE)]:
        material = weft.Material("unlit", color=color)
        scene.add_object(mesh, material, transform=weft.translation((x, 0, 0)))
    renderer = renderer_of(scene)
    mesh.vertices = mesh.vertices * 2
    assert_close(picture(renderer), cards(right=-6) + cards(BLUE, right=6))
    assert list(scene.meshes) == [mesh]


def test_a_material_is_one_object_in_all_its_scenes() -> None:
    material, scenes = weft.Material("unlit", color=RED), [dark_scene(), dark_scene()]
    objects = [scene.add_mesh(VERTICES, FACES, material) for scene in scenes]
    assert objects[1].material is material
    scenes[1].set_colors([material], [BLUE])
    for scene in scenes:
        assert_close(middle(renderer_of(scene)), BLUE)


def test_replaced_materials_and_removed_objects_leave_nothing_behind() -> None:
    scene = card_scene()
    card, kept = scene.objects["card"], scene.add(weft.Material(name="kept"))
    first = card.material
    for material in [kept, weft.Material(), weft.Material(), first]:
        card.material = material
    assert list(scene.materials) == [kept, first] or list(scene.materials) == [first, kept]
    assert_close(middle(renderer_of(scene)), RED)
    with pytest.raises(ValueError, match="uses it"):
        scene.remove(first)
    scene.remove(card)
    assert (len(scene.objects), len(scene.meshes), list(scene.materials)) == (0, 0, [kept])
    assert_close(first.color, RED)
    with pytest.raises(ValueError, match="removed"):
        card.position = (0, 0, 0)


def test_a_refused_object_leaves_nothing_behind() -> None:
    scene = dark_scene()
    with pytest.raises(ValueError, match="transpose"):
        add_card(scene, transform=weft.translation((1, 2, 3)).T)
    assert len(scene.meshes) == len(scene.materials) == 0


def test_an_array_that_would_not_reach_the_scene_cannot_be_changed() -> None:
    scene = card_scene()
    card = scene.objects[0]
    arrays: list[Any] = [card.transform, card.position, card.mesh.vertices, scene.camera.transform]
    for array in arrays:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    with pytest.raises(AttributeError):
        card.material.colour = RED  # type: ignore[attr-defined]


def test_items_are_found_by_name() -> None:
    scene = card_scene()
    scene.objects["card"].name = "sheet"
    assert scene.objects["sheet"] is scene.objects[0]
    with pytest.raises(KeyError, match="the nearest is `sheet`"):
        scene.objects["shet"]


def test_a_list_of_items_is_of_its_moment() -> None:
    scene = card_scene()
    before, ball = scene.objects, scene.add_object("sphere")
    assert (len(before), scene.objects[1], len(scene.materials)) == (1, ball, 2)
    scene.remove(before[0])
    assert (list(scene.objects), list(scene.materials)) == ([ball], [ball.material])


def test_an_argument_of_the_wrong_kind_raises_a_type_error() -> None:
    scene = card_scene()
    calls: list[Any] = [scene.remove, scene.add_model, scene.add_volume, weft.Renderer]
    calls += [lambda it: scene.framed(it, (1, 1)), lambda it: scene.add_object("sphere", it)]
    for call in calls:
        with pytest.raises(TypeError, match="expected"):
            call(0)


def test_the_camera_is_an_attribute_that_can_be_put_back() -> None:
    scene = card_scene()
    renderer, first = renderer_of(scene), scene.camera
    first.position = (1, 0, 4)
    assert_close(picture(renderer), cards(right=-6))
    scene.camera = weft.Camera.look_at((0, 0, 4), (0, 0, 9))
    assert not picture(renderer).any()
    scene.camera = first
    assert_close(picture(renderer), cards(right=-6))


def test_a_listed_camera_renders_with_its_later_changes() -> None:
    scene = card_scene()
    camera = scene.add(scene.camera, "front")
    scene.camera = scene.cameras["front"]
    camera.position = (0, 1, 4)
    assert_close(picture(renderer_of(scene)), cards(down=6))


def test_intrinsics_put_a_point_where_they_say() -> None:
    scene, matrix = card_scene(), [[24, 0, 19], [0, 24, 10], [0, 0, 1]]
    scene.camera = weft.Camera.from_intrinsics(weft.translation((0, 0, 4)), matrix, (32, 24))
    frame = renderer_of(scene).render(4)
    assert_close(frame["color"], cards(right=3, down=-2))
    assert_close(frame.intrinsics, matrix)


def test_lights_have_their_stated_strength() -> None:
    scene = dark_scene()
    scene.add_mesh(VERTICES, FACES, weft.Material("diffuse", color=0.5))
    renderer = renderer_of(scene)
    sun = scene.add(weft.Light.sun((0, 0, -1), np.pi, diameter=0))
    assert_close(middle(renderer), [0.5] * 3)
    sun.direction, sun.intensity = (0, -np.sqrt(3), -1), (np.pi, 0, 0)
    assert_close(middle(renderer), [0.25, 0, 0])
    scene.remove(sun)
    far, down = (0, 0, 100), (0, 0, -1)
    for light in [
        weft.Light.point(far, np.pi * 1e4),
        weft.Light.spot(far, down, np.pi * 1e4),
        weft.Light.sphere(far, 1, 4 * np.pi**2 * 1e4),
        weft.Light.disk(far, down, 1, np.pi**2 * 1e4),
        weft.Light.rectangle(far, down, (1, 2), np.pi**2 * 1e4),
    ]:
        scene.add(light)
        assert_close(middle(renderer, 16), [0.5] * 3, 0.01)
        scene.remove(light)


def test_the_environment_is_a_colour_or_a_map() -> None:
    scene = dark_scene()
    renderer = renderer_of(scene)
    scene.environment = sky = weft.Environment((0.1, 0.2, 0.3))
    assert_close(middle(renderer), [0.1, 0.2, 0.3])
    sky.radiance = 2
    assert_close(middle(renderer), [2] * 3)
    pixels = np.zeros((8, 16, 3))
    pixels[:, 4:12] = GREEN
    scene.environment = sky = weft.Environment(pixels)
    assert_close(middle(renderer), [0] * 3)
    sky.rotation = 180
    assert_close(middle(renderer), GREEN)


def test_a_sky_is_exposed_for() -> None:
    scene = dark_scene()
    scene.set_sky(elevation=50)
    assert 40 < renderer_of(scene).render(4)["display"][..., :3].mean() < 220


def test_a_texture_has_its_first_row_on_top() -> None:
    scene = dark_scene()
    texture = weft.Texture(np.array([[RED], [BLUE]]) * 255).sampled(sharp=True)
    card = add_card(scene, texture * 0.5)
    assert_close(picture(renderer_of(scene))[[7, 16], 16], np.array([RED, BLUE]) / 2)
    read = card.material.color
    assert isinstance(read, weft.Texture)
    assert_close(read.pixels[:, 0, :3] * read.factor, np.array([RED, BLUE]) / 2)


def test_a_files_texture_can_be_replaced(tmp_path: pathlib.Path) -> None:
    renderer_of(card_scene()).render(1).save(tmp_path / "wood.png")
    (tmp_path / "a.mtl").write_text("newmtl wood\nmap_Kd wood.png\n")
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nusemtl wood\n{corners}f 1/1 2/1 3/1\n")
    scene = weft.Scene.load(tmp_path / "a.obj")
    assert {name: texture.size for name, texture in scene.textures.items()} == {"wood": (32, 24)}
    scene.textures["wood"] = weft.Texture(np.ones((2, 3))) * 0.5
    color = scene.materials["wood"].color
    assert isinstance(color, weft.Texture) and color.size == (3, 2)
    assert_close(color.pixels[..., :3], 0.5)


def test_an_object_can_be_hidden_from_the_camera() -> None:
    scene = card_scene()
    scene.objects[0].visibility = weft.Visibility(camera=False)
    assert not picture(renderer_of(scene)).any()


def test_a_model_moves_as_a_whole() -> None:
    scene = dark_scene()
    model = scene.add_model(card_scene(), transform=weft.translation((-1, 0, 0)))
    renderer = renderer_of(scene)
    assert_close(picture(renderer), cards(right=-6))
    model.position, model.materials[0].color = (1, 0, 0), BLUE
    assert_close(picture(renderer), cards(BLUE, right=6))
    assert [each.name for each in model.objects] == ["card"]
    scene.remove(model)
    assert not picture(renderer).any()


def test_a_copy_is_edited_separately() -> None:
    scene = card_scene()
    other, renderer = copy.deepcopy(scene), renderer_of(scene)
    other.materials[0].color = BLUE
    assert_close(middle(renderer), RED)
    renderer.scene = other
    assert_close(middle(renderer), BLUE)


def test_a_file_loads_with_its_warnings_and_can_be_edited(tmp_path: pathlib.Path) -> None:
    path = tmp_path / "né.obj"
    path.write_text("mtllib lost.mtl\no sail\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(weft.SceneWarning, match="lost.mtl"):
        scene = weft.Scene.load(path, angle=(0, 0))
    assert (scene.name, scene.sources[0]) == ("né", path)
    scene.objects[0].material = weft.Material("unlit", color=GREEN)
    assert (picture(renderer_of(scene)) == GREEN).all(-1).sum() > 20


def test_a_faulty_file_raises_with_its_place(tmp_path: pathlib.Path) -> None:
    with pytest.raises(FileNotFoundError, match=r"cannot read .*lost\.glb"):
        weft.Scene.load(tmp_path / "lost.glb")
    (tmp_path / "bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
    with pytest.raises(weft.SceneError, match=r"bad\.obj:2"):
        weft.Scene.load(tmp_path / "bad.obj")
    with pytest.raises(TypeError, match="no option 'grund'"):
        weft.Scene.load(grund="solid")  # type: ignore[call-arg]


def test_the_matrices_act_as_their_names_say() -> None:
    matrix = weft.translation((0, 0, 1)) @ weft.rotation((0, 0, 2), 90) @ weft.scale((2, 1, 1))
    assert_close(matrix @ [1, 0, 0, 1], [0, 2, 1, 1])
