"""One array of a frame, wherever it is."""

from __future__ import annotations

from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _weft
from ._arrays import DLPACK_CPU, DLPACK_CUDA

UNNAMED_STREAM = -1
"""What a consumer gives DLPack in place of its stream, to be left to order itself."""


class Layer:
    """A dense array of the shape (height, width) or (height, width, channels), top row first.

    `torch.from_dlpack`, `jax.numpy.from_dlpack` and `cupy.from_dlpack` take it where it is, with no
    copy. Their current stream waits until it is complete, and it stays as it is for as long as
    anyone holds it. `numpy.asarray` and indexing bring it to the host, once.
    """

    def __init__(self, native: _weft.Layer) -> None:
        self._native = native

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of rows, columns and, if there are several, channels."""
        height, width, channels = self._native.shape()
        return (height, width) if channels == 1 else (height, width, channels)

    @property
    def ndim(self) -> int:
        """The length of its shape."""
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """`float32`, but `int32` for ids and classes, and `uint8` or `uint16` for the display."""
        return np.dtype(self._native.dtype())

    @property
    def device(self) -> str:
        """Where it is, as PyTorch names that: "cpu", "cuda:0" and so on."""
        gpu = self._native.gpu()
        return "cpu" if gpu is None else f"cuda:{gpu}"

    def numpy(self) -> NDArray[Any]:
        """The array on the host."""
        return self._on_host

    @cached_property
    def _on_host(self) -> NDArray[Any]:
        host = self._native.to_host()
        interface = {"version": 3, "shape": self.shape, "typestr": self.dtype.str}
        interface["data"] = host.address(), False
        return np.asarray(SimpleNamespace(__array_interface__=interface, owner=host))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._on_host, dtype) if copy else np.asarray(self._on_host, dtype)

    def __getitem__(self, key: Any) -> Any:
        return self._on_host[key]

    def __len__(self) -> int:
        return self.shape[0]

    def __eq__(self, other: object) -> Any:
        return self._on_host == other

    def __ne__(self, other: object) -> Any:
        return self._on_host != other

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process receives it as a NumPy array."""
        return np.array, (self._on_host,)

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu = self._native.gpu()
        return (DLPACK_CPU, 0) if gpu is None else (DLPACK_CUDA, gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        versioned = max_version is not None and max_version[0] >= 1
        if not copy and (dl_device is None or tuple(dl_device) == self.__dlpack_device__()):
            return self._native.export(versioned, None if stream == UNNAMED_STREAM else stream)
        if tuple(dl_device or self.__dlpack_device__()) != (DLPACK_CPU, 0) or copy is False:
            raise BufferError(f"the layer is on {self.device}; take it there, and then copy it")
        own = self._on_host.copy()
        return own.__dlpack__(max_version=max_version) if versioned else own.__dlpack__()

    def __repr__(self) -> str:
        return f"<weft.Layer {self.shape} {self.dtype} on {self.device}>"
