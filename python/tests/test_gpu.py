"""Frames reach PyTorch, JAX and CuPy on the GPU. Run: `WEFT_TEST_BACKEND=cuda pytest -m gpu`."""

import gc
import importlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import weft
from support import FACES, VERTICES, assert_close, card_scene, cards, renderer_of

pytestmark = pytest.mark.gpu

# About a tenth of a second, in a GPU's clock cycles.
LONG_WAIT = 200_000_000
# Over twice as many as weft keeps before it reuses their memory.
MANY_LAYERS = 600
ADDRESS_OF: dict[str, Callable[[Any], int]] = {
    "torch": lambda tensor: tensor.data_ptr(),
    "jax.numpy": lambda array: array.unsafe_buffer_pointer(),
    "cupy": lambda array: array.data.ptr,
}


@pytest.fixture
def torch() -> Any:
    return importlib.import_module("torch")


@pytest.mark.parametrize("name", ADDRESS_OF)
def test_each_library_takes_every_layer_without_a_copy(name: str) -> None:
    library = importlib.import_module(name)
    frame = renderer_of(card_scene()).render(4, aovs=weft.AOVS)
    for layer in frame.values():
        tensor = library.from_dlpack(layer)
        assert layer.device == "cuda:0"
        assert ADDRESS_OF[name](tensor) == layer._native.address()
        assert tensor.tolist() == np.asarray(layer).tolist()
    color = library.from_dlpack(frame["color"])
    del frame, layer
    gc.collect()
    assert_close(color.tolist(), cards())


@pytest.mark.parametrize("name", ADDRESS_OF)
def test_each_librarys_arrays_go_in(name: str) -> None:
    library = importlib.import_module(name)
    where = {"device": "cuda"} if name == "torch" else {}
    vertices = library.asarray(VERTICES, dtype=getattr(library, "bfloat16", "f2"), **where)
    assert_close(weft.Mesh(vertices, library.asarray(FACES, **where)).vertices, VERTICES)


def test_a_dropped_tensor_is_left_alone_until_its_stream_has_read_it(torch: Any) -> None:
    scene, copies = card_scene(), torch.zeros((MANY_LAYERS, 24, 32, 4), dtype=torch.uint8).cuda()
    renderer, stream = renderer_of(scene, dither=False), torch.cuda.Stream()
    expected = []
    for level, copy in enumerate(copies):
        scene.materials[0].color = level / len(copies)
        frame = renderer.render(1)
        expected.append(np.array(frame["display"]))
        with torch.cuda.stream(stream):
            if level % 50 == 0:
                torch.cuda._sleep(LONG_WAIT)
            copy.copy_(torch.from_dlpack(frame["display"]))
    stream.synchronize()
    assert np.array_equal(copies.cpu(), expected)


@pytest.mark.parametrize("name", ADDRESS_OF)
def test_each_library_waits_for_a_frame_that_is_still_being_traced(name: str) -> None:
    library, scene, random = importlib.import_module(name), weft.Scene(), np.random.default_rng(0)
    scene.camera = weft.Camera.look_at((0, 0, 12), (0, 0, 0), fov=40)
    mesh = weft.Mesh(VERTICES, FACES)
    objects = [scene.add_object(mesh, weft.Material("diffuse")) for _ in range(50)]
    places = random.uniform(-4, 4, (20, len(objects), 3))
    transforms = [[weft.translation(place) for place in step] for step in places]
    renderer, copies = renderer_of(scene, size=(256, 256)), []
    for seed, step in enumerate(transforms):
        scene.set_transforms(objects, step)
        copies.append(library.from_dlpack(renderer.render(4, seed=seed)["color"]) * 1)
    for seed, (step, copy) in enumerate(zip(transforms, copies, strict=True)):
        scene.set_transforms(objects, step)
        *_, in_passes = renderer_of(scene, size=(256, 256)).progressive(4, seed=seed)
        assert np.array_equal(weft._arrays.numeric(copy, "the copy"), in_passes["color"])


def test_a_tensor_may_outlive_the_stream_that_took_it() -> None:
    cupy, renderer = importlib.import_module("cupy"), renderer_of(card_scene())
    for _ in range(MANY_LAYERS):
        with cupy.cuda.Stream(non_blocking=True):
            color = cupy.from_dlpack(renderer.render(1)["color"])
    # Only the stream that is gone waited for the frame.
    cupy.cuda.Device().synchronize()
    assert_close(color.get(), cards())


def test_a_slow_pytorch_stage_runs_on_the_post_stream_before_the_frame_is_taken(torch: Any) -> None:
    network, kept = torch.nn.Linear(3, 3, bias=False).cuda(), []
    torch.nn.init.constant_(network.weight, 0.5)

    def stage(frame: weft.StageFrame) -> Any:
        assert torch.cuda.current_stream().cuda_stream == frame.stream
        kept.append(frame["color"])
        torch.cuda._sleep(LONG_WAIT)
        return network(torch.from_dlpack(frame["color"]))

    renderer = renderer_of(card_scene())
    renderer.add_stage(stage)
    assert_close(renderer.render(4)["color"], cards(0.5), 1e-3)
    span = [span for span in renderer.take_timeline() if span.name == "stage"][-1]
    assert span.on_post_stream and span.end - span.start > 0.05
    with pytest.raises(BufferError):
        torch.from_dlpack(kept[0])


def test_python_may_end_while_kernels_are_being_compiled_for_a_renderer_that_lives_on() -> None:
    script = """if True:
        import threading, time
        from support import *
        scene = card_scene()
        renderer = renderer_of(scene)
        threading.Thread(target=lambda held=renderer: time.sleep(600), daemon=True).start()
        scene.set_colors(scene.materials, [(0, 1, 0)])
        renderer.render(1).stats
        time.sleep(0.3)
    """
    uncached = os.environ | {"CUDA_CACHE_DISABLE": "1", "OPTIX_CACHE_MAXSIZE": "0"}
    ended = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, env=uncached)
    assert ended.returncode == 0
