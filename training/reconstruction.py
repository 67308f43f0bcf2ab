"""Filters a noisy picture with predicted kernels. shaders/neural/reconstruct.h does the same.

The colour and the albedo are averaged down a pyramid, and filtered on the way up: each level mixes
3×3 of its own pixels with 2×2 of the level below. The filtered albedo then tells how much texture
was lost, which is put back. A last 3×3 kernel smooths jagged edges, and mixes the samples back in.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from .features import ALBEDO_FLOOR, Snapshot, squash
from .planes import block_sums, doubled, neighbours, shifted

# What the network predicts for a pixel of each level.
OWN_TAPS = slice(0, 9)
COARSE_TAPS = slice(9, 13)
POOLING = 13
LOGITS = 16
# And for the finest level only.
TEXTURE = 14
EDGE_TAPS = slice(16, 25)
RAW = 25
GAIN = slice(26, 29)
FINEST_LOGITS = 32

Logits = Sequence[Tensor]


class Reconstruction(NamedTuple):
    denoised: Tensor
    filtered: Tensor
    """Before the last kernel, and without the samples that it mixes in."""


def weight(logit: Tensor) -> Tensor:
    return logit.clamp(-20, 20).exp()


def with_ones(planes: Tensor) -> Tensor:
    """Adds a plane that sums the weights of whatever is done to the others."""
    return torch.cat([planes, torch.ones_like(planes[:1])])


def weighted_sum(weights: Sequence[Tensor], taps: Sequence[Tensor]) -> Tensor:
    total = weights[0] * taps[0]
    for each, tap in zip(weights[1:], taps[1:], strict=True):
        total = total + each * tap
    return total


def normalized(sums: Tensor) -> Tensor:
    return sums[:-1] / sums[-1]


def bilinear_share(length: int, offset: int, device: torch.device) -> Tensor:
    """The weight of the coarse pixel that holds each pixel's neighbour at this offset."""
    position = torch.arange(length, device=device)
    return torch.where((position + offset) >> 1 == position >> 1, 0.75, 0.25)


def filter_pyramid(signal: Tensor, logits: Sequence[Logits]) -> Tensor:
    """Filters a level with the first of `logits`, and those below it with the others."""
    own, summable = logits[0], with_ones(signal)
    weights, taps = [weight(logit) for logit in own[OWN_TAPS]], list(neighbours(summable))
    if len(logits) > 1:
        height, width = signal.shape[-2:]
        pooled = normalized(block_sums(summable * weight(own[POOLING]), 2))
        coarse = F.pad(with_ones(filter_pyramid(pooled, logits[1:])), (1, 1, 1, 1))
        padded = doubled(coarse)[..., 1 : height + 3, 1 : width + 3]
        corners = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
        for logit, (down, across) in zip(own[COARSE_TAPS], corners, strict=True):
            rows = bilinear_share(height, down, signal.device)
            columns = bilinear_share(width, across, signal.device)
            weights.append(weight(logit) * rows[:, None] * columns)
            taps.append(shifted(padded, down, across))
    return normalized(weighted_sum(weights, taps))


def reconstruct(snapshot: Snapshot, predicted: Sequence[Tensor]) -> Reconstruction:
    logits = [level.float().unbind() for level in predicted]
    finest = logits[0]
    albedo = snapshot.albedo.clamp(min=0) + ALBEDO_FLOOR
    color, filtered_albedo = filter_pyramid(torch.cat([snapshot.color, albedo]), logits).split(3)
    textured = color * (1 + finest[TEXTURE].sigmoid() * (albedo / filtered_albedo - 1))

    edge_weights = [weight(logit) for logit in finest[EDGE_TAPS]]
    smoothed, total = weighted_sum(edge_weights, list(neighbours(with_ones(textured)))).split(3)
    gain = torch.exp(1.5 * squash(torch.stack(list(finest[GAIN])), 4))
    # The samples' weight grows with their count, so the result converges to their mean.
    raw_weight = weight(finest[RAW]) * snapshot.count.clamp(min=1) / 16
    denoised = (smoothed * gain + snapshot.color * raw_weight) / (total + raw_weight)
    return Reconstruction(denoised, textured)
