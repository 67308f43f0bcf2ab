"""Writes the tiny textures and meshes that the cases use. None of them is symmetric."""

import struct
import zlib
from pathlib import Path

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def write_all(folder: Path) -> None:
    write_textures(folder)
    write_environment(folder)
    write_meshes(folder)


def write_png(path: Path, values: Array) -> None:
    mi.Bitmap(np.round(values * 255).astype(np.uint8)).write(str(path))


def write_textures(folder: Path) -> None:
    random = np.random.default_rng(1)
    write_png(folder / "colors.png", random.uniform(0.1, 1, (3, 4, 3)))
    write_png(folder / "grey.png", random.uniform(0.1, 0.9, (4, 3, 1)))
    mi.Bitmap(random.uniform(0, 1, (3, 4, 3)).astype(np.float32)).write(str(folder / "colors.exr"))

    v, u = np.meshgrid(*[(np.arange(16) + 0.5) * 2 * np.pi / 16] * 2, indexing="ij")
    write_png(folder / "heights.png", (0.5 + 0.25 * np.sin(u) + 0.2 * np.cos(2 * v + u))[..., None])
    normals = np.stack([0.4 * np.sin(u) + 0.1, 0.4 * np.cos(v + u) + 0.15, np.ones_like(u)], -1)
    write_png(
        folder / "normals.png", normals / np.linalg.norm(normals, axis=-1)[..., None] / 2 + 0.5
    )


def write_environment(folder: Path) -> None:
    """So few texels that half a texel's slip shows."""
    texels = np.random.default_rng(2).uniform(0.1, 0.8, (6, 10, 3))
    texels[1, 6] = (5, 4, 3)
    texels[:3] *= 1.5
    mi.Bitmap(texels.astype(np.float32)).write(str(folder / "sky.exr"))


def write_meshes(folder: Path) -> None:
    """A coarse, uneven hill that faces +Z, in each format."""
    v, u = (each.ravel() for each in np.meshgrid(*[np.linspace(0, 1, 5)] * 2, indexing="ij"))
    x, y = 2 * u**1.4 - 1, 2 * v - 1
    positions = np.stack([x, y, 0.5 * np.cos(1.3 * x + 0.3) * np.cos(1.5 * y)], -1)
    normals = np.stack([0.5 * x, 0.3 * y + 0.1, np.ones_like(x)], -1)
    uvs = np.stack([u, 0.8 * v], -1)
    corners = (np.arange(4)[:, None] * 5 + np.arange(4)).ravel()
    quads = np.stack([corners, corners + 1, corners + 6, corners + 5], -1)
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype("<u4")

    def lines(keyword: str, rows: Array) -> str:
        return "".join(f"{keyword} {' '.join(map(str, row))}\n" for row in rows)

    def faces(corner: str) -> str:
        return "".join(f"f {' '.join(corner.format(i + 1) for i in quad)}\n" for quad in quads)

    vertices = lines("v", positions) + lines("vt", uvs)
    (folder / "hill.obj").write_text(vertices + faces("{0}/{0}"))
    (folder / "bare.obj").write_text(lines("v", positions) + faces("{0}"))
    (folder / "normals.obj").write_text(vertices + lines("vn", normals) + faces("{0}/{0}/{0}"))

    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(positions)}\n"
    header += "".join(f"property float {name}\n" for name in "xyzst")
    header += (
        f"element face {len(triangles)}\nproperty list uchar uint vertex_indices\nend_header\n"
    )
    body = np.hstack([positions, uvs]).astype("<f4").tobytes()
    body += b"".join(b"\3" + triangle.tobytes() for triangle in triangles)
    (folder / "hill.ply").write_bytes(header.encode() + body)

    def serialized(height: float) -> bytes:
        has_normals_and_uvs = 0x1003
        stream = struct.pack("<IxQQ", has_normals_and_uvs, len(positions), len(triangles))
        arrays = (positions * (1, 1, height), normals, uvs)
        stream += b"".join(array.astype("<f4").tobytes() for array in arrays)
        return b"\x1c\x04\x04\x00" + zlib.compress(stream + triangles.tobytes())

    first = serialized(0)
    table = struct.pack("<QQI", 0, len(first), 2)
    (folder / "hills.serialized").write_bytes(first + serialized(1) + table)
