"""Writes the weights for weft, and an example that its tests hold each backend against."""

import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from .dataset import unpacked
from .network import Denoiser
from .views import NOISY_RENDERS

EXAMPLE_SIZE = (53, 37)
"""Odd at most levels, and no multiple of any kernel's tile."""


def write_weights(model: Denoiser, file: Path) -> None:
    """Half floats. From the finest level, each layer's weights by output, tap and input, and then
    its biases."""
    values = torch.cat([each.detach().flatten() for each in model.parameters()])
    file.write_bytes(values.cpu().numpy().astype("<f2").tobytes())


def read_weights(model: Denoiser, file: Path) -> None:
    """The reverse of `write_weights`."""
    values = torch.from_numpy(np.fromfile(file, "<f2"))
    parts = values.split([each.numel() for each in model.parameters()])
    with torch.no_grad():
        for parameter, part in zip(model.parameters(), parts, strict=True):
            parameter.copy_(part.view(parameter.shape))


def write_example(model: Denoiser, views: Tensor, file: Path) -> None:
    """Planes of floats: those of a `Snapshot` in their order, and then the denoised colour.

    Of the views, it shows the one with the most varied normals. Each band of columns is from
    another of its renders, so the counts are mixed.
    """
    width, height = EXAMPLE_SIZE
    view = views[views[:, 0, :height, :width, 6:9].float().var((1, 2)).sum(1).argmax()]
    columns = torch.arange(width)
    bands = view.cpu()[columns * NOISY_RENDERS // width, :height, columns]
    snapshot = unpacked(bands.transpose(0, 1)[None])
    with torch.no_grad():
        denoised = copy.deepcopy(model).cpu().half().float()(snapshot)
    values = torch.cat([each.flatten() for each in (*snapshot, denoised)])
    file.write_bytes(values.numpy().astype("<f4").tobytes())
