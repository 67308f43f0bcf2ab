"""The views and their targets, on the device."""

import torch
from torch import Tensor

from .features import Snapshot
from .network import Denoiser
from .planes import luminance
from .scenes import SIDE
from .targets import Target, cleaned, merged, without_fireflies
from .views import VIEW_SHAPE

WHOLE, SECOND_HALF = 0, 1
"""A view's two targets. The second is for when the first half is the noisy picture."""
CHUNK = 64
"""The views whose targets are made at once."""


def snapshot_of(color: Tensor, albedo: Tensor, normal: Tensor, others: Tensor) -> Snapshot:
    """From a view's channels in threes, on the first axis."""
    depth, error, count = others
    variance = torch.where(count > 1, (error * luminance(color)).square(), -1)
    return Snapshot(color, albedo, normal, depth, variance, count)


def unpacked(renders: Tensor) -> Snapshot:
    """From pixels as the views store them, shaped (picture, row, column, channel)."""
    return snapshot_of(*renders.movedim(-1, 0).float().contiguous().split(3))


def packed(target: Target) -> Tensor:
    return torch.cat([target.color.clamp(0, 6e4), target.error[None]]).movedim(0, -1)


class Dataset:
    """Its tensors stay in their places, so that a CUDA graph can read them."""

    def __init__(self, capacity: int, device: torch.device) -> None:
        self.views = torch.zeros(capacity, *VIEW_SHAPE, dtype=torch.float16, device=device)
        self.targets = self.views.new_zeros(capacity, 2, SIDE, SIDE, 4)
        self.count = torch.ones((), dtype=torch.long, device=device)
        """The views that are in use."""

    def make_targets(self, teacher: Denoiser | None = None, share: float = 0) -> None:
        count = int(self.count)
        chunks = (each[:count].split(CHUNK) for each in (self.views, self.targets))
        for views, targets in zip(*chunks, strict=True):
            first, second = unpacked(views[:, -2]), unpacked(views[:, -1])
            whole = merged(first, second)
            target = without_fireflies(whole)
            if teacher is None:
                targets[:, SECOND_HALF] = packed(without_fireflies(second))
            else:
                target = cleaned(target, whole, teacher, share)
            targets[:, WHOLE] = packed(target)
