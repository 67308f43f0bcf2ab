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


def balanced(denoised: Tensor, raw: Tensor) -> Tensor:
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
    height, width = light.shape[-2:]
    enlarged = F.interpolate(change, scale_factor=CELL, mode="bilinear")[:, 0, :height, :width]
    return denoised * (1 + enlarged * is_denoised)
