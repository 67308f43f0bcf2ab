"""Draws varied crops from views that lie on the device."""

from typing import NamedTuple

import torch
from torch import Tensor

from .dataset import SECOND_HALF, WHOLE, Dataset, snapshot_of
from .features import Snapshot
from .scenes import SIDE
from .targets import Target
from .views import NOISY_RENDERS

CROP = 160
MIXED_SHARE = 0.1
"""Of the crops, those that are patched together from two renders with different counts."""


class Batch(NamedTuple):
    """Pixels as the views store them, shaped (picture, row, column, channel)."""

    noisy: Tensor
    target: Tensor
    tint: Tensor
    """Multiplies the light. Shaped (channel, picture, 1, 1)."""
    rotation: Tensor
    """Reflects the normals in the plane with this normal. Shaped as `tint`."""
    channel_shift: Tensor
    """Turns red into green or blue, and so on."""


def draw_batch(dataset: Dataset, size: int) -> Batch:
    device = dataset.views.device

    def uniform(*shape: int) -> Tensor:
        return torch.rand(*shape, size, 1, 1, device=device)

    def below(limit: Tensor | int) -> Tensor:
        return (uniform() * limit).long() % limit

    steps = torch.arange(CROP, device=device)
    rows, columns = (
        below(SIDE - CROP + 1) + torch.where(uniform() < 0.5, axis, CROP - 1 - axis)
        for axis in (steps[:, None], steps[None, :])
    )
    transposed = uniform() < 0.5
    pixel = torch.where(transposed, columns * SIDE + rows, rows * SIDE + columns)

    phase, frequency = 7 * uniform(2), 0.6 * uniform(2) ** 2
    waves = torch.sin(phase[0] + frequency[0] * rows) + torch.sin(phase[1] + frequency[1] * columns)
    patched = (uniform() < MIXED_SHARE) & (waves > 0)
    render = torch.where(patched, below(NOISY_RENDERS), below(NOISY_RENDERS))

    view = below(dataset.count)

    def gathered(pictures: Tensor, index: Tensor) -> Tensor:
        # Gathering is faster in wide words.
        words = pictures.flatten(0, 3).view(torch.int64)
        return words[(view * pictures.shape[1] + index) * SIDE**2 + pixel].view(pictures.dtype)

    is_first_half = render == NOISY_RENDERS - 1
    return Batch(
        noisy=gathered(dataset.views, render),
        target=gathered(dataset.targets, torch.where(is_first_half, SECOND_HALF, WHOLE)),
        tint=torch.exp2(3 * uniform() - 1.5 + (uniform(3) - 0.5) * 2 * uniform() ** 2),
        rotation=torch.randn(3, size, 1, 1, device=device),
        channel_shift=below(3),
    )


def unpack(batch: Batch) -> tuple[Snapshot, Target]:
    def recolored(rgb: Tensor) -> Tensor:
        shift = batch.channel_shift
        return torch.where(shift == 0, rgb, torch.where(shift == 1, rgb.roll(1, 0), rgb.roll(2, 0)))

    noisy, target = batch.noisy.movedim(-1, 0).float(), batch.target.movedim(-1, 0).float()
    color, albedo, normal, others = noisy.split(3)
    axis = batch.rotation / batch.rotation.norm(dim=0)
    normal = normal - 2 * axis * (axis * normal).sum(0)
    snapshot = snapshot_of(recolored(color) * batch.tint, recolored(albedo), normal, others)
    return snapshot, Target(recolored(target[:3]) * batch.tint, target[3])
