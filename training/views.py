"""The data: each generated scene, rendered several times with independent noise."""

import itertools
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import weft
from numpy.typing import NDArray

from .rendering import LUMINANCE, Layers, Sampling, open_scene
from .scenes import SIDE, Assets, write_scene

CHANNELS = 12
"""Colour, albedo, normal, depth, the standard error as a share of the luminance, and the count."""
NOISY_RENDERS = 9
"""The last is also the first half of the target's samples, and is followed by the second."""
RENDERS = NOISY_RENDERS + 1
VIEW_SHAPE = (RENDERS, SIDE, SIDE, CHANNELS)
THREADS = 16
"""One small picture does not fill a GPU, and loading a scene does not use it at all."""
MOST_VARIANCE = 60
"""A scene with noisier samples would never give a usable target."""
HELD_OUT = 24
"""The first views are not trained on. They get more samples, to judge small errors by."""


def half_of_target(random: np.random.Generator, variance: float, is_held_out: bool) -> int:
    """A noisier scene gets more samples, and a few get many, to show nearly converged pictures."""
    least = 64 if variance < 8 else 128
    return 4 * least if is_held_out or random.random() < 0.05 else least


def samplings(random: np.random.Generator, half: int) -> list[Sampling]:
    """Of the noisy renders, and then of the second half."""
    ranges = [(1, 2), (1, 2), (2, 4), (4, 5), (4, 5), (5, 12), (16, 17)]
    limits = [(int(random.integers(low, high)), 0.0) for low, high in ranges]
    uniform, adaptive = (int(random.integers(12, 33)), 0.0), (64, random.uniform(0.02, 0.2))
    limits += [adaptive if random.random() < 0.2 else uniform, (half, 0.0), (half, 0.0)]
    return [Sampling(count, noise, int(random.integers(1 << 31))) for count, noise in limits]


def packed(layers: Layers, exposure: float, distance: float) -> NDArray[np.float16]:
    """Brings the light and the depth into the range of half floats."""
    error = np.sqrt(layers.variance) / np.maximum(layers.color @ LUMINANCE, 1e-30)
    planes = [layers.color * exposure, layers.albedo, layers.normal, layers.depth / distance]
    return np.dstack([*planes, error, layers.samples]).clip(-1, 6e4).astype(np.float16)


def block_means(plane: NDArray[np.float32], across: int) -> NDArray[np.float32]:
    return np.asarray(plane.reshape(across, SIDE // across, across, -1).mean((1, 3)))


def sample_variance(layers: Layers, exposure: float) -> float:
    """The relative variance of one sample, in a rather noisy part of the picture."""
    light = block_means(layers.color @ LUMINANCE, 4)
    variance = block_means(layers.variance * layers.samples, 4)
    return float(np.quantile(variance / (light**2 + (0.1 / exposure) ** 2), 0.6))


def is_dull(layers: Layers, random: np.random.Generator) -> bool:
    """Whether it is nearly empty or, by a varying standard, of one even brightness."""
    light = layers.color @ LUMINANCE
    if (light > 0).mean() < 0.15 or (layers.depth > 0).mean() < 0.1:
        return True
    blocks = block_means(light, 16)
    return bool(blocks.std() < random.uniform(0, 0.3) * blocks.mean())


def render_view(assets: Assets, seed: int, index: int) -> NDArray[np.float16]:
    """Draws scenes until one is of use: a camera may land inside a wall, or in the dark."""
    random, file = np.random.default_rng([seed, index]), assets.folder / f"scene-{index}.toml"
    while True:
        write_scene(file, assets, random)
        render = open_scene(file, SIDE)
        probe = render(Sampling(4, 0.0, 0))
        if is_dull(probe, random):
            continue
        light = probe.color @ LUMINANCE
        exposure = 0.25 / float(np.sqrt(light[light > 0]).mean()) ** 2
        if (variance := sample_variance(probe, exposure)) < MOST_VARIANCE:
            half = half_of_target(random, variance, index < HELD_OUT)
            renders = map(render, samplings(random, half))
            distance = float(np.median(probe.depth[probe.depth > 0]))
            view = np.stack([packed(each, exposure, distance) for each in renders])
            # Half floats are slow to test, but their bits are not.
            if (view.view(np.uint16) & 0x7FFF).max() < 0x7C00:
                return view


def fill_file(file: Path, assets: Assets, seed: int, deadline: float) -> list[int]:
    """Writes views to the file, and says which were done in time."""
    views = np.load(file, mmap_mode="r+")

    def fill(index: int) -> bool:
        if time.time() > deadline:
            return False
        try:
            views[index] = render_view(assets, seed, index)
        except weft.SceneError as error:
            print(f"view {index} is left out: {error}", flush=True)
            return False
        if index % 200 == 0:
            print(f"view {index}, {deadline - time.time():.0f} s left", flush=True)
        return True

    indices = range(len(views))
    with ThreadPoolExecutor(THREADS) as threads:
        return list(itertools.compress(indices, threads.map(fill, indices)))


def render_views(folder: Path, seed: int, count: int, seconds: float) -> list[NDArray[np.float16]]:
    """Renders until there are `count` views or the time is up. They lie in a file in the folder."""
    deadline, file = time.time() + seconds, folder / "views.npy"
    views = np.lib.format.open_memmap(file, "w+", np.float16, (count, *VIEW_SHAPE))
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as processes:
        assets = Assets.generate(folder, seed, processes)
        # In a process of their own, the threads need not share Python with PyTorch's compiler.
        done = processes.submit(fill_file, file, assets, seed, deadline).result()
    return [views[index] for index in done]
