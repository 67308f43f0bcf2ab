"""How far a denoised picture is from a target that has some noise of its own."""

import torch
from torch import Tensor

from .features import Snapshot
from .planes import block_sums
from .safeguards import LAMP_SAMPLES
from .targets import Target, near_lamps

DARK = 0.1
"""Errors are relative to the light, down to about this level."""
OUTLIER = 40
"""A squared error of this many times the picture's mean counts for half."""
NEGLIGIBLE = 1.5e-4
"""At one sample, a crop with less relMSE than this adds little to that of a whole picture."""
ABSOLUTE_WEIGHT = 0.5
ENERGY_WEIGHT = 0.6
BLOCK = 32


def per_picture(values: Tensor) -> Tensor:
    return values.mean((0, 2, 3), keepdim=True)


def light_errors(denoised: Tensor, snapshot: Snapshot, target: Target) -> tuple[Tensor, Tensor]:
    """The mean share of a block's light that is lost or gained, and a penalty for dimmed lamps.

    Samples miss a small lamp in some pictures, and overrate it in the others. Held to the target,
    the network would learn to dim the second kind, and could never make up for the first.
    """
    is_lamp = near_lamps(target) & (snapshot.count >= LAMP_SAMPLES)
    wanted = torch.where(is_lamp, snapshot.color, target.color) + DARK / 2
    found = denoised + DARK / 2
    misplaced = block_sums(found - wanted, BLOCK).abs() / block_sums(wanted, BLOCK)
    # Once a lamp is dropped as a firefly, only its logarithm still has a gradient to speak of.
    dimmed = is_lamp * wanted * (wanted / (2 * found)).clamp(min=1).log()
    return per_picture(misplaced), per_picture(dimmed) / per_picture(wanted)


def loss(denoised: Tensor, snapshot: Snapshot, target: Target) -> Tensor:
    """Sums logarithms, so that a picture counts the same however noisy it was."""
    # Dividing by a noisy target would favour its dark pixels, and darken the result. So within the
    # target's noise, the denoised picture stands in for it.
    doubt = 2 * target.error * target.color
    level = denoised.detach().clamp(target.color - doubt, target.color + doubt)
    difference = denoised - target.color
    squared = difference.square() / (level.square() + DARK**2)
    negligible = NEGLIGIBLE * per_picture(snapshot.count[None].clamp(min=1) ** -0.75)
    typical = OUTLIER * (per_picture(squared.detach().clamp(max=4)) + negligible)
    relative_mse = per_picture(typical * torch.log1p(squared / typical)) + negligible
    # Edges dominate the squared error, while the eye also sees blotches on flat walls.
    absolute = per_picture(difference.abs() / (level.abs() + DARK)) + negligible.sqrt() / 4
    # Both would rather lose light than misplace it, so the light in each block is compared too.
    misplaced, dimmed = light_errors(denoised, snapshot, target)
    energy = ENERGY_WEIGHT * misplaced / relative_mse.detach().sqrt() + dimmed
    return (relative_mse.log() + ABSOLUTE_WEIGHT * absolute.log() + energy).mean()
