"""Rules that overrule the network, and that training leaves out. shaders/neural/safeguards.h has
the same."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .features import Snapshot
from .planes import luminance

STARVED_VARIANCE = 0.15
STARVED_BLACK_SAMPLES = 128
LAMP_SAMPLES = 4
"""From this count on, lamps keep the light that their samples found."""
LONE_LAMP_CONTRAST = 500


def windows(plane: Tensor) -> Tensor:
    """Each pixel's 3x3 values, along a new last axis."""
    padded = F.pad(plane[:, None], (1, 1, 1, 1), mode="replicate")[:, 0]
    return padded.unfold(1, 3, 1).unfold(2, 3, 1).flatten(-2)


def starvation(snapshot: Snapshot) -> Tensor:
    """1 where most of 3x3 pixels have their light from a handful of samples, or from none."""
    light = windows(luminance(snapshot.color))
    unlit = (windows(snapshot.depth) > 0) & (snapshot.count < STARVED_BLACK_SAMPLES)[..., None]
    scarce = windows(snapshot.variance) > STARVED_VARIANCE * light.square()
    return ((torch.where(light == 0, unlit, scarce).sum(-1) - 3) / 2).clamp(0, 1)


def restrained(denoised: Tensor, snapshot: Snapshot) -> Tensor:
    """Beyond 16 samples, lets a pixel change by little more than four standard errors."""
    raw, slack = snapshot.color, (16 / snapshot.count.clamp(min=1)).square()
    # A pixel that has missed its rare bright paths has too low a variance of its own.
    variance = snapshot.variance.maximum(windows(snapshot.variance).median(-1).values)
    allowed = 4 * variance.clamp(min=0).sqrt() + slack * luminance(raw.abs())
    allowed = allowed + (slack.square() + starvation(snapshot)) * luminance(denoised.abs())
    change = luminance((denoised - raw).abs())
    return torch.where(change > allowed, raw.lerp(denoised, allowed / change), denoised)


def shows_lone_lamp(snapshot: Snapshot, filtered: Tensor) -> Tensor:
    """Where a pixel far outshines most around it, and its albedo shows that a sample hit a lamp."""
    light, albedo = luminance(snapshot.color), luminance(snapshot.albedo)
    level = (LONE_LAMP_CONTRAST * luminance(filtered)).maximum(8 * light.abs())
    is_dim = windows(level) < light[..., None]
    highest = windows(albedo).where(is_dim, 0).amax(-1)
    lowest = windows(albedo).where(is_dim, 1).amin(-1)
    step = (0.5 * (1 - highest) / snapshot.count).maximum(highest - lowest)
    return (snapshot.count >= LAMP_SAMPLES) & (is_dim.sum(-1) >= 5) & (albedo > highest + step)


def safeguarded(denoised: Tensor, filtered: Tensor, snapshot: Snapshot) -> Tensor:
    is_lamp = shows_lone_lamp(snapshot, filtered)
    return torch.where(is_lamp, snapshot.color, restrained(denoised, snapshot))
