"""Rendering, and what comes out."""

import gc
import json
import pathlib
import pickle
from typing import Any

import numpy as np
import pytest
import weft
from support import (
    BACKEND,
    FACES,
    VERTICES,
    assert_close,
    card_scene,
    cards,
    dark_scene,
    picture,
    read_png,
    renderer_of,
)


def test_a_new_scene_is_lit() -> None:
    scene = weft.Scene()
    scene.add_mesh(VERTICES, FACES, material=weft.Material(color=(0.8, 0.1, 0.1)))
    scene.camera = weft.Camera.look_at((0, 0, 5), (0, 0, 0), fov=30)
    color = picture(weft.Renderer(scene, size=(64, 48), backend=BACKEND))
    red, green, _ = color[20:28, 28:36].mean((0, 1))
    assert color.shape == (48, 64, 3) and red > 2 * green > 0


def test_aovs_are_dense_arrays_with_known_values() -> None:
    frame = renderer_of(card_scene(), transparent=True).render(4, aovs=weft.AOVS)
    mask = cards()[..., 0]
    assert_close(frame["alpha"], mask)
    assert_close(frame["depth"], 4 * mask)
    assert_close(frame["normal"], cards((0, 0, 1)))
    assert_close(frame["samples"], np.full_like(mask, 4))
    assert_close(frame["display"][12, 16], [255, 0, 0, 255], 1)
    for layer in frame.values():
        array = np.asarray(layer)
        assert (array.shape, array.dtype) == (layer.shape, layer.dtype)
        assert array.flags.c_contiguous and array.shape[:2] == (24, 32)


def test_ground_truth_has_the_conventions_of_the_manual() -> None:
    scene = card_scene()
    card, mask = scene.objects[0], cards()[..., 0]
    card.class_id = 7
    renderer, later = renderer_of(scene, filter="gaussian"), scene.copy()
    later.objects[0].position = (1, 0.5, 0)
    frame = renderer.render(1, aovs=weft.AOVS, flow_to=later)
    assert_close(frame["hit_depth"], 4 * mask)
    assert_close(frame["hit_id"], card.id * mask)
    assert_close(frame["hit_class"], 7 * mask)
    assert_close(frame["hit_normal"], cards((0, 0, 1)))
    assert_close(frame["hit_uv"][6, 10], [0.5 / 12, 0.5 / 12])
    assert_close(frame["hit_flow"], mask[..., None] * [6, -3], 1e-3)
    x, y, z, _ = np.linalg.inv(frame.camera.transform) @ [*frame["hit_position"][7, 20], 1]
    (fx, _, cx), (_, fy, cy), _ = frame.intrinsics
    assert_close([cx + fx * x / -z, cy - fy * y / -z], [20.5, 7.5], 1e-3)
    aside = weft.Camera(weft.translation((1, 0, 4)), fov=scene.camera.fov or 0)
    flow = renderer.render(1, aovs=["hit_flow"], flow_to=aside)["hit_flow"]
    assert_close(flow, mask[..., None] * [-6, 0], 1e-3)


def test_a_layer_that_was_not_asked_for_says_so() -> None:
    with pytest.raises(KeyError, match="aovs"):
        renderer_of(card_scene()).render(1)["depth"]


def test_a_frame_outlives_later_renders_and_its_renderer() -> None:
    scene = card_scene()
    renderer = renderer_of(scene)
    kept, array = renderer.render(4), np.from_dlpack(renderer.render(4)["color"], device="cpu")
    scene.materials[0].color = 1
    for _ in range(20):
        renderer.render(1)
    del renderer
    gc.collect()
    assert_close(kept["color"], cards())
    assert_close(array, cards())


@pytest.mark.skipif(BACKEND != "cpu", reason="NumPy takes only the host's memory")
@pytest.mark.parametrize("max_version", [None, (1, 0)])
def test_both_forms_of_dlpack_share_the_frames_memory(max_version: Any) -> None:
    layer = renderer_of(card_scene()).render(4)["color"]

    class Producer:
        def __dlpack__(self, **_: object) -> Any:
            return layer.__dlpack__(max_version=max_version)

    layer.__dlpack__(max_version=max_version)  # A capsule that no one takes frees itself.
    producer: Any = Producer()
    assert np.shares_memory(np.from_dlpack(producer), np.asarray(layer))
    assert not np.shares_memory(np.from_dlpack(layer, copy=True), np.asarray(layer))


def test_layers_are_pickled_as_arrays() -> None:
    layers = pickle.loads(pickle.dumps(dict(renderer_of(card_scene()).render(4))))
    assert isinstance(layers["color"], np.ndarray)
    assert_close(layers["color"], cards())


def test_the_seed_decides_the_noise_and_a_keyword_lasts_one_render() -> None:
    renderer = renderer_of(weft.Scene.load())
    first, other = renderer.render(2), renderer.render(2, seed=1)
    assert np.array_equal(first["color"], renderer.render(2)["color"])
    assert not np.array_equal(first["color"], other["color"])


def test_each_render_of_a_loop_has_its_own_seed_and_keywords() -> None:
    scene = weft.Scene.load()
    renderer = renderer_of(scene, seed=3)
    for keywords in list[Any]([{}, {"seed": 0}, {"seed": 0, "max_depth": 2}, {"max_depth": 2}, {}]):
        expected = renderer_of(scene, **{"seed": 3} | keywords).render(2)
        assert np.array_equal(renderer.render(2, **keywords)["color"], expected["color"])


def test_a_renderer_takes_the_settings_of_each_scene_that_it_is_given() -> None:
    renderer = weft.Renderer(weft.Scene.load(size=(8, 6)), backend=BACKEND)
    assert renderer.render(1).size == (8, 6)
    renderer.scene = weft.Scene.load(size=(4, 2))
    assert renderer.render(1).size == (4, 2)


def test_attributes_are_the_scenes_until_they_are_assigned() -> None:
    renderer = renderer_of(card_scene())
    default = renderer.max_depth
    renderer.max_depth, renderer.crop, renderer.filter = 3, (10, 6, 4, 2), ("tent", 0.25)
    assert (renderer.max_depth, renderer.filter) == (3, ("tent", 0.25))
    assert_close(picture(renderer), cards()[6:8, 10:14])
    del renderer.max_depth
    with pytest.raises(ValueError, match="exposure"):
        renderer.exposure = 1000
    assert (renderer.max_depth, renderer.exposure) == (default, 0)


def test_the_look_changes_the_display_and_not_the_colour() -> None:
    frame = renderer_of(card_scene(), exposure=-1, dither=False).render(4)
    assert_close(frame["color"], cards())
    assert frame["display"][12, 16].tolist() == [188, 0, 0, 255]


def test_only_a_denoiser_that_is_asked_for_changes_the_colour() -> None:
    renderer = renderer_of(weft.Scene.load(), size=(64, 48))
    reference, raw = picture(renderer, 256), renderer.render(2, seed=1)
    clean = renderer.render(2, seed=1, denoiser="filter", aovs=["noisy"])
    assert (raw.stats.denoiser, clean.stats.denoiser) == ("off", "filter")
    assert np.array_equal(clean["noisy"], raw["color"])
    errors = [np.median(abs(frame["color"].numpy() - reference)) for frame in (clean, raw)]
    assert errors[0] < errors[1]


def test_progressive_frames_end_with_the_whole_render() -> None:
    renderer = renderer_of(weft.Scene.load(), size=(160, 90))
    frames = list(renderer.progressive(128, interval=0))
    counts = [frame.stats.spp for frame in frames]
    assert counts == sorted(counts) and counts[0] < counts[-1] == 128
    assert np.array_equal(frames[-1]["color"], picture(renderer, 128))


def test_an_abandoned_render_gives_way_to_the_next() -> None:
    renderer = renderer_of(card_scene())
    frames = renderer.progressive(2**30, interval=0)
    next(frames)
    renderer.exposure = -1
    assert next(frames).stats.exposure == -1
    assert renderer.render(4).stats.spp == 4
    with pytest.raises(RuntimeError, match="another picture"):
        next(frames)


def test_views_are_the_same_alone_together_and_in_files(tmp_path: pathlib.Path) -> None:
    renderer = renderer_of(weft.Scene.load(), denoiser="filter")
    cameras, saved = renderer.scene.views(5), tmp_path / "transforms.json"
    renderer.save_views(cameras, tmp_path / "views/##.png", 2, save_cameras=saved)
    frames = renderer.render_views(cameras, 2)
    for index, camera in enumerate(weft.load_cameras(saved)):
        assert np.array_equal(
            frames[index]["color"], renderer.render(2, camera=cameras[index])["color"]
        )
        assert np.array_equal(
            read_png(tmp_path / f"views/0{index}.png"), frames[index]["display"][..., :3]
        )
        assert_close(camera.transform, frames[index].camera.transform)
    assert len(frames) == index + 1 == 5
    # Adaptive views cannot be queued whole, and overlap in another way.
    for camera, frame in zip(cameras, renderer.render_views(cameras, 2, noise=0.1), strict=True):
        assert np.array_equal(frame["color"], renderer.render(2, noise=0.1, camera=camera)["color"])


def test_a_bare_model_is_framed_for_its_renderer(tmp_path: pathlib.Path) -> None:
    path = tmp_path / "plank.obj"
    path.write_text("v 0 0 0\nv 9 0 0\nv 9 1 0\nv 0 1 0\nf 1 2 3 4\n")
    scene = weft.Scene.load(path)
    frame = renderer_of(scene, size=(24, 32)).render(1)
    assert_close(frame.camera.transform, weft.Scene.load(path, size=(24, 32)).camera.transform)
    assert_close(frame.camera.transform, scene.camera.transform)


def test_files_hold_the_frame(tmp_path: pathlib.Path) -> None:
    frame = renderer_of(card_scene()).render(4, aovs=["depth"])
    frame.save(tmp_path / "card.png")
    frame.save(str(tmp_path / "card.exr"))
    assert np.array_equal(read_png(tmp_path / "card.png"), frame["display"][..., :3])
    assert_close(weft.Texture.load(tmp_path / "card.exr").pixels[..., :3], cards())
    assert b"depth.Z" in (tmp_path / "card.exr").read_bytes()
    assert frame._repr_png_() == (tmp_path / "card.png").read_bytes()
    with pytest.raises(FileNotFoundError, match="no folder"):
        frame.save(tmp_path / "lost" / "card.png")


def test_a_frame_is_not_saved_over_its_scenes_files(tmp_path: pathlib.Path) -> None:
    path = tmp_path / "sky.exr"
    renderer_of(card_scene()).render(1).save(path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match="inputs"):
        renderer_of(weft.Scene.load(environment=path)).render(1).save(path)
    assert path.read_bytes() == before


def test_a_stage_changes_the_frame_and_shows_in_the_timeline(tmp_path: pathlib.Path) -> None:
    def tint_by_normal(frame: weft.StageFrame) -> Any:
        return take(frame["color"]) + take(frame["normal"])

    def halve(frame: weft.StageFrame) -> None:
        take(frame["color"])[...] /= 2

    take = pytest.importorskip("numpy" if BACKEND == "cpu" else "cupy").from_dlpack
    renderer = renderer_of(card_scene())
    renderer.add_stage(tint_by_normal)
    renderer.add_stage(halve)
    frame = renderer.render(4, aovs=["noisy"])
    assert_close(frame["color"], cards((0.5, 0, 0.5)))
    assert_close(frame["noisy"], cards())
    spans = renderer.take_timeline(tmp_path / "trace.json")
    assert {"tint_by_normal", "halve"} <= {span.name for span in spans if span.on_post_stream}
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert "halve" in [event["name"] for event in events]
    renderer.remove_stage("halve")
    assert_close(picture(renderer), cards((1, 0, 1)))


def test_a_stages_exception_comes_out_and_the_renderer_goes_on() -> None:
    renderer = renderer_of(dark_scene())
    renderer.add_stage(lambda frame: 1 / 0, "broken")
    with pytest.raises(ZeroDivisionError):
        renderer.render(1)
    renderer.add_stage(lambda frame: np.zeros(3), "broken")
    with pytest.raises(ValueError, match=r"shape \(24, 32, 3\)"):
        renderer.render(1)
    renderer.remove_stage("broken")
    assert not picture(renderer).any()


def test_frames_that_are_read_later_show_the_scene_as_it_was() -> None:
    scene = card_scene()
    renderer, frames = renderer_of(scene), []
    for step in range(8):
        scene.set_transforms(scene.objects, [weft.translation((step / 6, 0, 0))])
        scene.set_colors(scene.materials, [(step / 8, 0, 1)])
        frames.append(renderer.render(4))
    del renderer
    for step, frame in enumerate(frames):
        assert (frame.stats.spp, frame.stats.stop_reason) == (4, "samples")
        assert_close(frame["color"], cards((step / 8, 0, 1), right=step))
