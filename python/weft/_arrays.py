"""Checks what users give as numbers, vectors, matrices and arrays, and converts it for Rust."""

import math
import operator
import os
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import SettingError

Path: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
# For each axis its length, the lengths that are allowed, or a letter that stands for any.
Shape: TypeAlias = tuple[int | tuple[int, ...] | str, ...]

DLPACK_CPU, DLPACK_CUDA = 1, 2
MOST_INDEX = 2**32 - 1


def numeric(value: Any, what: str) -> NDArray[Any]:
    """Real numbers on the host, from a sequence or from any library's array on any device."""
    if type(value) is np.ndarray and value.dtype.kind == "f":
        return value
    if hasattr(value, "detach"):  # NumPy takes no PyTorch tensor with a gradient, or of bfloat16.
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):  # CuPy.
        value = value.get()
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise SettingError(f"{what} must be a rectangular array: {error}") from None
    if not np.can_cast(array.dtype, np.float64, "same_kind"):
        found = f"an array of {array.dtype}" if array.ndim else repr(value)
        raise TypeError(f"{what} must be made of real numbers, not {found}")
    return array


def check_shape(array: NDArray[Any], shape: Shape, what: str) -> None:
    """Raises unless the array has this shape."""
    if array.shape == shape:
        return
    axes = [(axis,) if isinstance(axis, int) else axis for axis in shape]
    if array.ndim != len(axes) or not all(
        isinstance(axis, str) or length in axis
        for length, axis in zip(array.shape, axes, strict=True)
    ):
        wanted = ", ".join(" or ".join(map(str, axis)) for axis in axes)
        raise SettingError(f"{what} must have the shape ({wanted}), not {array.shape}")


def doubles(value: ArrayLike, shape: Shape, what: str) -> Doubles:
    """A dense array with this shape, whose numbers Rust is to check."""
    given = numeric(value, what)
    check_shape(given, shape, what)
    array = np.ascontiguousarray(given, np.float64)
    return array if array.flags.aligned else array.copy()


def finite(
    value: ArrayLike, shape: Shape, what: str, dtype: DTypeLike = np.float32
) -> NDArray[Any]:
    """A dense array of finite floats with this shape."""
    given = numeric(value, what)
    check_shape(given, shape, what)
    array = given
    if given.dtype != dtype or not (given.flags.c_contiguous and given.flags.aligned):
        with np.errstate(over="ignore"):
            array = given.astype(dtype, order="C")
    if np.count_nonzero(np.isfinite(array)) < array.size:
        place = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise SettingError(f"{what} must be finite, but {list(place)} is {given[place]}")
    return array


def indices(value: ArrayLike, shape: Shape, what: str) -> NDArray[np.uint32]:
    """A dense array of indices. Floats will do if they are whole."""
    given = numeric(value, what)
    check_shape(given, shape, what)
    if given.dtype.kind not in "iu":
        given = given.astype(np.float64)
    with np.errstate(invalid="ignore"):
        array = np.require(given, np.uint32, ["C", "A"])
    if (array != given).any():
        place = tuple(np.argwhere(array != given)[0].tolist())
        raise SettingError(f"{what} must be indices from 0, but {list(place)} is {given[place]}")
    return array


def vector(value: ArrayLike, what: str, length: int = 3) -> list[float]:
    """A point or a direction."""
    numbers: list[float] = finite(value, (length,), what, np.float64).tolist()
    return numbers


def spread(value: ArrayLike, what: str, length: int = 3) -> list[float]:
    """Like `vector`, but one number stands for all, as a grey does for its channels."""
    array = numeric(value, what)
    return vector(array.repeat(length) if array.ndim == 0 else array, what, length)


def matrix(value: ArrayLike) -> list[list[float]]:
    """The rows of an affine transform, of which the last may be left out. Rust checks them."""
    array = numeric(value, "the transform")
    if array.shape != (4, 4):
        check_shape(array, ((3, 4), 4), "the transform")
        array = np.vstack([array, [0, 0, 0, 1]])
    rows: list[list[float]] = array.astype(np.float64, copy=False).tolist()
    return rows


def moved(transform: Doubles, position: ArrayLike) -> Doubles:
    """A transform with another translation."""
    return np.column_stack([transform[:, :3], [*vector(position, "the position"), 1]])


def number(value: SupportsFloat, what: str) -> float:
    """A finite float."""
    if not math.isfinite(value):
        raise SettingError(f"{what} must be finite, not {value}")
    return float(value)


def whole(value: SupportsIndex, what: str, most: int = MOST_INDEX) -> int:
    """An integer from 0."""
    if not 0 <= (integer := operator.index(value)) <= most:
        raise SettingError(f"{what} must be from 0 to {most}, not {integer}")
    return integer


def frame_size(value: ArrayLike) -> list[int]:
    """A width and a height."""
    size: list[int] = indices(value, (2,), "the size").tolist()
    return size


def frozen(value: ArrayLike) -> Doubles:
    """A read-only copy, so that a change that would not reach the scene raises."""
    array = np.array(value, np.float64)
    array.flags.writeable = False
    return array
