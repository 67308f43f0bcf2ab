"""Moves and recolours 100 objects and renders them to a tensor, in a loop, beside Mitsuba 3.

python moving_objects.py [--cpu] [--steps N] [--seconds S] [--rings N] [CONTENDER...]

Each contender runs two loops, which both add up the pictures' means on the device. One waits for
that sum after every step, and the other only at its end, as a training loop does. Each is timed
after a second of warming up.

Mitsuba runs with one merged mesh, also with frozen kernels. With instances it runs only if the
contender `mitsuba` is named, since on a GPU that had no result within a minute. weft then runs for
`--steps` steps, to show its memory. Each contender's pictures are compared with the first's.
"""

import argparse
import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import weft
from numpy.typing import NDArray

COUNT, SIDE, SPP, DEPTH, FOV = 100, 256, 4, 4, 40
EYE, TARGET, UP = (0, 9, 14), (0, 0, 0), (0, 1, 0)
FLOOR = np.array([[-20, 0, -20], [-20, 0, 20], [20, 0, 20], [20, 0, -20]], np.float32)
FLOOR_FACES = np.array([[0, 1, 2], [0, 2, 3]])
# From (COUNT, 4, 4) transforms, (COUNT, 3) colours and a seed, to the picture.
Step = Callable[[NDArray[Any], NDArray[Any], int], torch.Tensor]
Mesh = tuple[NDArray[Any], NDArray[Any]]


def torus(around: int) -> Mesh:
    """The vertices and the triangles of each object, which are the square of its rings."""
    across = around // 2
    i, j = np.indices((around, across)).reshape(2, -1)
    u, v = 2 * np.pi * i / around, 2 * np.pi * j / across
    radius = 0.4 + 0.15 * np.cos(v)
    vertices = np.column_stack([radius * np.cos(u), radius * np.sin(u), 0.15 * np.sin(v)])
    a, b, c, d = ((i + x) % around * across + (j + y) % across for x, y in np.ndindex(2, 2))
    return vertices.astype(np.float32), np.column_stack([a, c, d, a, d, b]).reshape(-1, 3)


def random_states(count: int) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    """Transforms and colours to cycle through, made ahead so that no contender pays for them."""
    random = np.random.default_rng(0)
    transforms = np.tile(np.eye(4), (count, COUNT, 1, 1))
    turns = np.linalg.qr(random.normal(size=(count, COUNT, 3, 3)))[0]
    transforms[..., :3, :3] = turns * np.linalg.det(turns)[..., None, None]
    transforms[..., :3, 3] = random.uniform((-5, 0.6, -5), (5, 3, 5), (count, COUNT, 3))
    return list(zip(transforms, random.random((count, COUNT, 3)), strict=True))


def weft_step(shape: Mesh, cpu: bool, *, attributes: bool) -> Step:
    """With one call for all objects, or with a loop over their attributes."""
    scene, mesh = weft.Scene(), weft.Mesh(*shape)
    scene.camera = weft.Camera.look_at(EYE, TARGET, UP, fov=FOV)
    scene.environment = weft.Environment(1)
    scene.add_mesh(FLOOR, FLOOR_FACES, weft.Material("diffuse", color=0.5))
    materials = [weft.Material("diffuse") for _ in range(COUNT)]
    objects = [scene.add_object(mesh, material) for material in materials]
    renderer = weft.Renderer(scene, backend="cpu" if cpu else "auto", size=(SIDE, SIDE))
    renderer.max_depth, renderer.filter = DEPTH, "box"

    def step(transforms: NDArray[Any], colors: NDArray[Any], seed: int) -> torch.Tensor:
        if attributes:
            for index in range(COUNT):
                objects[index].transform, materials[index].color = transforms[index], colors[index]
        else:
            scene.set_transforms(objects, transforms)
            scene.set_colors(materials, colors)
        return torch.from_dlpack(renderer.render(SPP, seed=seed)["color"])

    return step


def mitsuba_step(shape: Mesh, cpu: bool, *, merged: bool, frozen: bool) -> Step:
    """With 100 instances and BSDFs, or with one mesh whose vertices PyTorch moves and colours."""
    import drjit as dr
    import mitsuba

    mi: Any = mitsuba
    mi.set_variant("llvm_ad_rgb" if cpu else "cuda_ad_rgb")
    vertices, faces = shape

    def mesh(vertices: NDArray[Any], faces: NDArray[Any], reflectance: object) -> Any:
        properties = mi.Properties()
        properties["bsdf"] = mi.load_dict({"type": "diffuse", "reflectance": reflectance})
        made = mi.Mesh("mesh", len(vertices), len(faces), props=properties)
        buffers = mi.traverse(made)
        buffers["vertex_positions"], buffers["faces"] = vertices.ravel(), faces.ravel()
        buffers.update()
        return made

    film = {"type": "hdrfilm", "width": SIDE, "height": SIDE, "rfilter": {"type": "box"}}
    view = mi.ScalarTransform4f().look_at(EYE, TARGET, UP)
    parts = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": DEPTH},
        "sensor": {"type": "perspective", "fov": FOV, "to_world": view, "film": film},
        "sky": {"type": "constant"},
        "floor": mesh(FLOOR, FLOOR_FACES, 0.5),
    }
    if merged:
        offsets = len(vertices) * np.arange(COUNT)[:, None, None]
        by_vertex = {"type": "mesh_attribute", "name": "vertex_color"}
        whole = mesh(np.tile(vertices, (COUNT, 1)), (faces + offsets).reshape(-1, 3), by_vertex)
        whole.add_attribute("vertex_color", 3, [0.5] * (3 * COUNT * len(vertices)))
        parts["all"] = whole
    else:
        for index in range(COUNT):
            shape = mesh(vertices, faces, {"type": "rgb", "value": 0.5})
            parts[f"group{index}"] = {"type": "shapegroup", "shape": shape}
            parts[f"object{index}"] = {
                "type": "instance",
                "of": {"type": "ref", "id": f"group{index}"},
            }
    scene = mi.load_dict(parts, optimize=False)
    parameters = mi.traverse(scene)
    color_keys = sorted(
        (key for key in parameters.keys() if key.startswith("group") and "reflectance" in key),  # noqa: SIM118
        key=lambda key: int(key.split(".")[0].removeprefix("group")),
    )

    def tensor(array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).float().to("cpu" if cpu else "cuda", non_blocking=True)

    if merged:
        # These are written in place, since frozen kernels keep the addresses of a mesh's buffers.
        corners = tensor(vertices).expand(COUNT, -1, -1)
        positions = parameters["all.vertex_positions"].torch().view(corners.shape)
        tints = parameters["all.vertex_color"].torch().view(corners.shape)

    def render(scene: Any, seed: Any) -> Any:
        return mi.render(scene, spp=SPP, seed=seed)

    trace: Any = dr.freeze(render) if frozen else render

    def step(transforms: NDArray[Any], colors: NDArray[Any], seed: int) -> torch.Tensor:
        if merged:
            matrices = tensor(transforms)
            torch.baddbmm(matrices[:, None, :3, 3], corners, matrices[:, :3, :3].mT, out=positions)
            tints.copy_(tensor(colors)[:, None])
            parameters.set_dirty("all.vertex_positions")
        else:
            for index, key in enumerate(color_keys):
                parameters[f"object{index}.to_world"] = mi.ScalarTransform4f(transforms[index])
                parameters[key] = mi.Color3f(colors[index].tolist())
        parameters.update()
        picture: torch.Tensor = trace(scene, dr.opaque(mi.UInt32, seed)).torch()
        return picture

    return step


CONTENDERS: dict[str, Callable[[Mesh, bool], Step]] = {
    "weft": functools.partial(weft_step, attributes=False),
    "weft-attributes": functools.partial(weft_step, attributes=True),
    "mitsuba": functools.partial(mitsuba_step, merged=False, frozen=False),
    "mitsuba-merged": functools.partial(mitsuba_step, merged=True, frozen=False),
    "mitsuba-merged-frozen": functools.partial(mitsuba_step, merged=True, frozen=True),
}
STATES = random_states(64)
WARM_UP_STEPS, WARM_UP_SECONDS, COMPARED_STEPS = 10, 1, 16


def take_step(step: Step, number: int) -> torch.Tensor:
    """Returns the picture's mean, on the device."""
    return step(*STATES[number % len(STATES)], number).mean()


def steps_a_second(step: Step, seconds: float, *, waiting: bool) -> float:
    total = torch.stack([take_step(step, number) for number in range(WARM_UP_STEPS)]).sum()
    total.add_(total).item()
    start, count = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        total += take_step(step, count)
        count += 1
        if waiting:
            total.item()
    total.item()
    return count / (time.perf_counter() - start)


def coarse_pictures(step: Step) -> torch.Tensor:
    """Of some steps in a row, with most of the noise averaged away."""
    pictures = (step(*state, 0).permute(2, 0, 1) for state in STATES[:COMPARED_STEPS])
    return torch.stack([torch.nn.functional.avg_pool2d(picture, 16) for picture in pictures])


def memory(cpu: bool) -> str:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    free, total = (0, 0) if cpu else torch.cuda.mem_get_info()
    return f"{pages / 256:.1f} MiB on the host, {(total - free) / 2**20:.0f} MiB on the GPU"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    quick = [name for name in CONTENDERS if name != "mitsuba"]
    parser.add_argument("contenders", nargs="*", default=quick)
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--rings", type=int, default=32, help="of each torus")
    arguments = parser.parse_args()
    shape = torus(arguments.rings)

    print(f"{'steps a second':22} {'waiting':>8} {'not waiting':>12} {'differs by':>11}")
    first = None
    for name in arguments.contenders:
        step = CONTENDERS[name](shape, arguments.cpu)
        rates = []
        for waiting in (True, False):
            # A loop allocates until it has all the buffers that it goes on to reuse.
            steps_a_second(step, WARM_UP_SECONDS, waiting=waiting)
            rates.append(steps_a_second(step, arguments.seconds, waiting=waiting))
        coarse = coarse_pictures(step)
        first = coarse if first is None else first
        difference = (coarse - first).abs().max()
        print(f"{name:22} {rates[0]:8.1f} {rates[1]:12.1f} {difference:11.3f}", flush=True)

    step = CONTENDERS["weft"](shape, arguments.cpu)
    for number in range(1, arguments.steps + 1):
        take_step(step, number)
        if number % 1000 == 0:
            print(f"after {number} steps: {memory(arguments.cpu)}", flush=True)


if __name__ == "__main__":
    main()
