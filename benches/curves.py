#!/usr/bin/env python3
"""Writes large scenes of curves and points, which are too large to keep.

`hair FOLDER` writes a head of hair as a Mitsuba scene, `FOLDER/scene.xml`.
`points FOLDER` writes a coloured point cloud, `FOLDER/points.ply`.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

SCENE = """<scene version="3.0.0">
  <default name="rfilter" value="box"/><default name="sampler" value="independent"/>
  <default name="resx" value="1280"/><default name="resy" value="720"/>
  <integrator type="path"><integer name="max_depth" value="32"/></integrator>
  <sensor type="perspective">
    <float name="fov" value="44"/>
    <transform name="to_world">
      <lookat origin="3.5 1.2 8" target="0 -0.2 0" up="0 1 0"/>
    </transform>
    <sampler type="$sampler"/>
    <film type="hdrfilm">
      <integer name="width" value="$resx"/><integer name="height" value="$resy"/>
      <rfilter type="$rfilter"/>
    </film>
  </sensor>
  <emitter type="constant"><rgb name="radiance" value="0.35 0.4 0.5"/></emitter>
  <shape type="rectangle">
    <transform name="to_world">
      <scale value="1.5"/><lookat origin="-4 6 5" target="0 0 0"/>
    </transform>
    <emitter type="area"><rgb name="radiance" value="22 20 17"/></emitter>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale value="30"/><rotate x="1" angle="-90"/><translate y="-2"/>
    </transform>
  </shape>
  <shape type="sphere"/>
  <shape type="bsplinecurve">
    <string name="filename" value="hair.txt"/>
    <bsdf type="hair">
      <float name="eumelanin" value="0.5"/><float name="pheomelanin" value="0.4"/>
    </bsdf>
  </shape>
</scene>
"""


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def grow(count: int, segments: int, random: np.random.Generator) -> Array:
    """Control points with radii, (count, segments + 3, 4), of wavy hair that falls off a ball."""
    roots = unit(random.normal(size=(count, 3)))
    roots[:, 1] = np.abs(roots[:, 1])
    step = random.uniform(1.6, 2.1, (count, 1)) / (segments + 2)
    layer = random.uniform(1.02, 1.25, (count, 1))
    heading, points = roots, [roots * 0.9]
    for number in range(segments + 2):
        wave = np.sin(5 * roots[:, [2, 0, 1]] + 14 * number / (segments + 2)) * (0.3, 0, 0.3)
        pull = wave + random.normal(0, 0.08, (count, 3)) - (0, 7 / (segments + 2), 0)
        heading = unit(heading + pull * min(number, 1))
        point = points[-1] + heading * step
        points.append(unit(point) * np.maximum(np.linalg.norm(point, axis=1, keepdims=True), layer))
    radii = np.broadcast_to(
        np.linspace(0.0012, 0.0005, segments + 3)[:, None], (count, segments + 3, 1)
    )
    return np.concatenate([np.stack(points, axis=1), radii], axis=2)


def write_hair(folder: Path, count: int, segments: int) -> None:
    strands = grow(count, segments, np.random.default_rng(1))
    one_strand = "%.5f %.5f %.5f %.5f\n" * (segments + 3)
    np.savetxt(folder / "hair.txt", strands.reshape(count, -1), one_strand)
    (folder / "scene.xml").write_text(SCENE)


def write_points(folder: Path, count: int) -> None:
    """A lumpy ball, sampled at random as a scanner might."""
    directions = unit(np.random.default_rng(1).normal(size=(count, 3)))
    rows = np.empty(count, [("position", "<f4", 3), ("color", "u1", 3)])
    rows["position"] = directions * (1 + 0.15 * np.sin(6 * directions).prod(axis=1, keepdims=True))
    rows["color"] = 140 + 100 * directions
    properties = [f"float {axis}" for axis in "xyz"] + [
        f"uchar {it}" for it in ("red", "green", "blue")
    ]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {count}"]
    header += [f"property {it}" for it in properties] + ["end_header\n"]
    (folder / "points.ply").write_bytes("\n".join(header).encode() + rows.tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["hair", "points"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=100_000, help="of hairs, or of points")
    parser.add_argument("--segments", type=int, default=10, help="in each hair")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    if args.kind == "hair":
        write_hair(args.folder, args.count, args.segments)
    else:
        write_points(args.folder, args.count)


if __name__ == "__main__":
    main()
