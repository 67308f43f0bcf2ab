"""Renders a scene file through weft's Python package."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import weft
from numpy.typing import NDArray

LUMINANCE = np.array([0.212671, 0.715160, 0.072169], np.float32)
AOVS = ("albedo", "normal", "depth", "error", "samples")

this_thread = threading.local()


class Sampling(NamedTuple):
    samples: int
    noise: float
    """The threshold of adaptive sampling, or 0."""
    seed: int


class Layers(NamedTuple):
    """Shaped (row, column), and then by channel if there are three."""

    color: NDArray[np.float32]
    albedo: NDArray[np.float32]
    normal: NDArray[np.float32]
    depth: NDArray[np.float32]
    variance: NDArray[np.float32]
    """Of the mean luminance."""
    samples: NDArray[np.float32]


def open_scene(file: Path, side: int) -> Callable[[Sampling], Layers]:
    """The result renders the scene, until this thread opens another. Its exposure must be 0."""
    scene = weft.Scene.load(file, size=(side, side))
    if not hasattr(this_thread, "renderer"):
        # Guiding would compile kernels of its own, and trace pilot paths for each render.
        this_thread.renderer = weft.Renderer(scene, size=(side, side), guiding="off")
    renderer: weft.Renderer = this_thread.renderer
    renderer.scene = scene

    def render(sampling: Sampling) -> Layers:
        frame = renderer.render(
            sampling.samples, noise=sampling.noise, seed=sampling.seed, aovs=AOVS
        )
        color, albedo, normal, depth, error, count = (
            np.array(frame[name], np.float32) for name in ("color", *AOVS)
        )
        variance = np.square(error) * (np.square(color @ LUMINANCE) + 0.01)
        return Layers(color, albedo, normal, depth, variance, count)

    return render
