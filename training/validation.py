"""The figures on views that training never saw."""

import torch
from torch import Tensor

from .dataset import unpacked
from .loss import DARK, per_picture
from .network import Denoiser


def validate(model: Denoiser, views: Tensor) -> list[dict[str, float]]:
    """For each render that is no part of the target: the shares of error and light that stay."""
    first, second = (unpacked(half).color for half in views[:, -2:].unbind(1))
    target = (first + second) / 2

    def error(color: Tensor) -> Tensor:
        """Each picture's relMSE without its worst 0.1% of pixels."""
        # The halves' noise is independent, so it cancels in the mean of this product.
        products = ((color - first) * (color - second) / (target.square() + DARK**2)).mean(0)
        limit = products.abs().flatten(1).quantile(0.999, dim=1)[:, None, None]
        return (products * (products.abs() <= limit)).mean((1, 2)).clamp(min=1e-5)

    figures = []
    for snapshot in map(unpacked, views[:, :-2].unbind(1)):
        with torch.no_grad():
            denoised = model(snapshot)
        left = (error(denoised) / error(snapshot.color)).log().mean().exp()
        light = (per_picture(denoised) / per_picture(snapshot.color)).mean()
        values = {"samples": snapshot.count.mean(), "error_left": left, "light_kept": light}
        figures.append({name: round(value.item(), 4) for name, value in values.items()})
    return figures
