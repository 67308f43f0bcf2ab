"""The U-Net that predicts the kernels. src/render/post/neural/layers.rs lists the same layers.

Activations are shaped (picture, row, column, channel), as tensor cores want them.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from . import reconstruction
from .balance import balanced
from .convolution import convolve
from .features import FEATURES, Snapshot, features
from .reconstruction import FINEST_LOGITS, LOGITS, reconstruct
from .safeguards import safeguarded

WIDTHS = (32, 64, 64, 96, 96)
"""The channels of each level. Each has half the resolution of the one before."""


class Convolution(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, 3, 3, inputs) * (1.5 / (9 * inputs)) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return convolve(x, self.weight.to(x.dtype)) + self.bias.to(x.dtype)


class Head(nn.Module):
    """A 1×1 convolution that gives a level's logits, and then what it adds to the finer level."""

    def __init__(self, inputs: int, logits: int, carried: int) -> None:
        super().__init__()
        self.logits = logits
        weight = torch.randn(logits + carried, inputs) * (0.5 / inputs) ** 0.5
        weight[:logits] *= 0.05
        # It starts as a wide blur that keeps textures.
        bias = torch.zeros(logits + carried)
        bias[reconstruction.COARSE_TAPS] = 2.5
        if logits == FINEST_LOGITS:
            bias[reconstruction.TEXTURE] = 2
            bias[reconstruction.EDGE_TAPS][4] = 3
        self.weight, self.bias = nn.Parameter(weight), nn.Parameter(bias)

    def predict(self, x: Tensor) -> Tensor:
        """Shaped (logit, picture, row, column)."""
        weight, bias = (each[: self.logits].to(x.dtype) for each in (self.weight, self.bias))
        return (weight @ x.flatten(0, 2).T + bias[:, None]).unflatten(1, x.shape[:3])

    def carry(self, x: Tensor) -> Tensor:
        """At twice the resolution."""
        weight, bias = (each[self.logits :].to(x.dtype) for each in (self.weight, self.bias))
        coarse = F.linear(x, weight, bias)[:, :, None, :, None]
        return coarse.expand(-1, -1, 2, -1, 2, -1).flatten(3, 4).flatten(1, 2)


class Level(nn.Module):
    def __init__(self, inputs: int, width: int, is_finest: bool) -> None:
        super().__init__()
        self.encode = Convolution(inputs, width)
        self.merge = Convolution(width, width)
        self.refine = Convolution(width, width)
        self.head = Head(width, FINEST_LOGITS, 0) if is_finest else Head(width, LOGITS, inputs)


def max_pooled(x: Tensor) -> Tensor:
    """Of values that are not negative."""
    even = F.pad(x, (0, 0, 0, x.shape[2] % 2, 0, x.shape[1] % 2))
    return even.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).amax((2, 4))


class Denoiser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        inputs = (FEATURES, *WIDTHS)
        self.levels = [Level(inputs[i], width, i == 0) for i, width in enumerate(WIDTHS)]
        for index, level in enumerate(self.levels):
            self.add_module(f"level{index}", level)

    def predict(self, x: Tensor) -> list[Tensor]:
        """The logits of each level, from the finest."""
        encoded: list[Tensor] = []
        for level in self.levels:
            encoded.append(level.encode(max_pooled(encoded[-1]) if encoded else x).relu())
        logits: list[Tensor] = []
        coarser: Level | None = None
        for level, skipped in zip(self.levels[::-1], encoded[::-1], strict=True):
            merged = level.merge(skipped)
            if coarser is not None:
                merged = merged + coarser.head.carry(x)[:, : merged.shape[1], : merged.shape[2]]
            x, coarser = level.refine(merged.relu()).relu(), level
            logits.insert(0, level.head.predict(x))
        return logits

    def forward(self, snapshot: Snapshot) -> Tensor:
        """The denoised colour, as weft gives it. Training leaves out the last two steps."""
        denoised, filtered = reconstruct(snapshot, self.predict(features(snapshot)))
        return balanced(safeguarded(denoised, filtered, snapshot), snapshot.color, snapshot.count)
