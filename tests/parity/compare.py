"""Decides whether a picture agrees with a noisy reference."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Scale:
    """Means over squares of this side may differ by a share of their value, plus noise."""

    name: str
    side: int | None  # None for the whole picture
    share: float
    deviations: float
    # The share of squares that may be off, because one rare bright path is enough for that.
    outliers: float = 0


SCALES = (
    Scale("mean", None, 0.005, 4),
    Scale("block", 4, 0.012, 5),
    Scale("pixel", 1, 0.05, 9, outliers=0.01),
)
EDGE_SHARE = 0.01


def average(images: Array, side: int | None) -> Array:
    *leading, height, width, channels = images.shape
    rows, columns = (side or height, side or width)
    shape = (*leading, height // rows, rows, width // columns, columns, channels)
    return np.asarray(images.reshape(shape).mean((-4, -2)))


def brightest_neighbour(image: Array) -> Array:
    padded = np.pad(image, ((1, 1), (1, 1), (0, 0)), mode="edge")
    return np.asarray(
        np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1)).max((-2, -1))
    )


def excess(image: Array, batches: Array, scale: Scale) -> float:
    """The largest difference at this scale, as a multiple of what is allowed.

    The noise is measured on the reference's independent batches. The picture has as many samples
    as all of them together, and is taken to be as noisy.
    """
    means = average(batches, scale.side)
    reference = means.mean(0)
    # The pixels' own variances give a steady estimate; a wide filter can make it too low.
    pixels = batches[0].size / reference.size
    variance = np.maximum(
        average(batches.var(0, ddof=1), scale.side) / pixels, means.var(0, ddof=1)
    )
    noise = np.sqrt(2 * variance / len(batches))
    # In the dark, rare paths that no batch happened to find would otherwise count as errors.
    allowed = scale.share * (reference + 0.25 * batches.mean()) + scale.deviations * noise
    if scale.side == 1:
        # An edge that only a few samples cross is too rare for the batches to measure.
        allowed += EDGE_SHARE * brightest_neighbour(reference)
    ratios = np.abs(average(image, scale.side) - reference) / allowed
    return float(np.quantile(ratios.max(-1), 1 - scale.outliers))


def faults(image: Array, batches: Array) -> list[str]:
    if image.shape != batches.shape[1:] or not np.isfinite(image).all():
        return ["the picture has the wrong size or is not finite"]
    found = ((scale.name, excess(image, batches, scale)) for scale in SCALES)
    return [f"{name} at {ratio:.1f}× its limit" for name, ratio in found if not ratio <= 1]


def blind_spots(batches: Array) -> list[str]:
    """Errors that this reference is too noisy or too symmetric to show."""
    reference = batches.mean(0)
    wrong = {
        "an error of 2%": reference * 1.02,
        "a flip": reference[::-1],
        "a mirroring": reference[:, ::-1],
    }
    return [
        f"the case would miss {name}" for name, image in wrong.items() if not faults(image, batches)
    ]
