"""Holds the denoised light to that of the samples over wide areas. Training leaves this out.

shaders/neural/balance.h does the same.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from .planes import block_sums, luminance

CELL = 16
RADIUS = 4
"""In cells."""
SIGNIFICANCE = 2
"""A difference whose square is this many times its variance, or less, is taken for noise."""
MOST_EXCESS = 1000
HELD_SAMPLES, MOST_HELD_CELLS = 4, 512
MEAN_TOLERANCE, MOST_HELD = 0.012, 0.05


def held(change: Tensor, excess: Tensor, light: Tensor) -> Tensor:
    """What each picture as a whole would still lose or gain, from the sums of its cells."""
    share = (excess - change * light).sum((1, 2)) / (light.sum((1, 2)) + 1e-30)
    return F.softshrink(share, MEAN_TOLERANCE).clamp(-MOST_HELD, MOST_HELD)


def balanced(denoised: Tensor, raw: Tensor, count: Tensor) -> Tensor:
    is_denoised = (denoised != raw).any(0)
    light = luminance(denoised).clamp(min=0) * is_denoised
    excess = (luminance(raw) - light).clamp(-light, MOST_EXCESS * light)
    ramp = RADIUS + 1.0 - torch.arange(-RADIUS, RADIUS + 1, device=raw.device).abs()
    tent = ramp[:, None] * ramp

    def gathered(values: Tensor, weights: Tensor) -> Tensor:
        return F.conv2d(block_sums(values, CELL)[:, None], weights[None, None], padding=RADIUS)

    total, variance = gathered(excess, tent), gathered(excess.square(), tent.square())
    missing = (total - SIGNIFICANCE * variance / total) / gathered(light, tent)
    change = missing.where(total.square() > SIGNIFICANCE * variance, 0)
    if change[0].numel() <= MOST_HELD_CELLS:
        rest = held(change[:, 0], block_sums(excess, CELL), block_sums(light, CELL))
        change = change + (rest * (count[:, 0, 0] >= HELD_SAMPLES))[:, None, None, None]
    height, width = light.shape[-2:]
    enlarged = F.interpolate(change, scale_factor=CELL, mode="bilinear")[:, 0, :height, :width]
    return denoised * (1 + enlarged * is_denoised)
