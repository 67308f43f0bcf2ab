"""Makes renders with many samples fit to be targets, at first by rule and later by the network."""

import itertools
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from .features import TINY, Snapshot
from .network import Denoiser
from .planes import block_sums, luminance

LAMP_CONTRAST = 20
"""A lamp, or its reflection, is this many times as bright as a typical pixel of its picture."""


class Target(NamedTuple):
    color: Tensor
    error: Tensor
    """The standard error, as a share of the colour."""


def merged(first: Snapshot, second: Snapshot) -> Snapshot:
    """Two renders with equal counts, as one with the samples of both."""
    mean = Snapshot(*((one + other) / 2 for one, other in zip(first, second, strict=True)))
    return mean._replace(variance=mean.variance / 2, count=2 * mean.count)


def near_lamps(target: Target) -> Tensor:
    """The pixels within a filter's reach of one that many samples found to be very bright."""
    light = luminance(target.color).clamp(min=0)
    typical = light.sqrt().mean((1, 2), keepdim=True).square()
    is_lamp = (light > LAMP_CONTRAST * typical) & (target.error < 0.25)
    return F.max_pool2d(is_lamp.float(), 5, stride=1, padding=2) > 0


def spread(light: Tensor, guides: Tensor, step: int) -> Tensor:
    """Shares out each pixel's light among those of 5×5 pixels around it whose guides are alike."""
    side = light.shape[-1]
    axis = [
        (slice(max(-to, 0), side - max(to, 0)), slice(max(to, 0), side - max(-to, 0)))
        for to in range(-2 * step, 3 * step, step)
    ]
    pairs = [((..., y[0], x[0]), (..., y[1], x[1])) for y, x in itertools.product(axis, axis)]
    weights = [(-(guides[source] - guides[to]).square().sum(0)).exp() for source, to in pairs]
    totals, result = torch.zeros_like(light[0]), torch.zeros_like(light)
    for (source, _), weight in zip(pairs, weights, strict=True):
        totals[source] += weight
    shares = light / totals
    for (source, to), weight in zip(pairs, weights, strict=True):
        result[to] += shares[source] * weight
    return result


def without_fireflies(snapshot: Snapshot) -> Target:
    """Spreads the light that a pixel owes to a few samples over its surface, and loses none.

    The loss heeds outliers less, so it would learn to leave that light out. A lamp's rim is as
    noisy as a firefly, but spreading it would teach the network to draw halos.
    """
    color = snapshot.color
    error = (snapshot.variance.clamp(min=0).sqrt() / luminance(color).clamp(min=TINY)).clamp(max=1)
    doubtful = ((error - 0.15) / 0.2).clamp(0, 1) * ~near_lamps(Target(color, error))
    excess = color * error * doubtful
    guides = torch.cat([4 * snapshot.normal, 8 * snapshot.albedo.clamp(min=0).sqrt()])
    return Target(
        color - excess + spread(spread(excess, guides, 1), guides, 3), error.clamp(max=0.2)
    )


def with_light_of(target: Target, color: Tensor) -> Tensor:
    """Scales the colour smoothly, so that away from lamps it has as much light as the target."""
    light = luminance(color).clamp(min=0)
    weight = ~near_lamps(target) / (light + 0.05)
    wanted, found = (block_sums(each * weight, 16) + 1 for each in (target.color, color))
    wanted, found = (F.avg_pool2d(each, 3, stride=1, padding=1) for each in (wanted, found))
    return color * F.interpolate(wanted / found, light.shape[1:], mode="bilinear")


def cleaned(target: Target, snapshot: Snapshot, model: Denoiser, share: float) -> Target:
    """Replaces a share of the target by what the network makes of its samples.

    On a smooth wall, a target's noise is far above the error that is left of a noisy picture, and
    drowns what there is to learn. With many times that picture's samples, the network errs far
    less than either. The rest of the target keeps its faults from going uncorrected.
    """
    with torch.no_grad():
        color = target.color.lerp(with_light_of(target, model(snapshot)), share)
    return Target(color, target.error * (1 - share))
