"""A case, and the props that many cases share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, tostring

from markup import (
    Value,
    bsdf,
    emitter,
    film,
    integrator,
    look,
    move,
    rfilter,
    sampler,
    scale,
    sensor,
    shape,
    texture,
    transform,
    turn,
)

SIZE = (32, 24)
EYE = look((1.2, 1.5, 3.5))

SKY = emitter("envmap", filename="sky.exr")
LAMP = shape(
    "rectangle",
    emitter("area", radiance=(9, 8, 6)),
    to_world=transform(scale(0.9, 0.7, 1), look((-2, 3, 3))),
)
FLOOR = shape(
    "rectangle",
    bsdf("diffuse", reflectance=(0.7, 0.6, 0.5)),
    to_world=transform(scale(4, 4, 1), turn("x", -90), move(0, -1.05, 0)),
)
RED = bsdf("diffuse", reflectance=(0.8, 0.2, 0.1))


def bitmap(filename: str = "colors.png", **properties: Value) -> Element:
    return texture("bitmap", filename=filename, **properties)


PAINTED = bsdf("diffuse", reflectance=bitmap())


def camera(kind: str = "perspective", *steps: Element, **properties: Value) -> Element:
    return sensor(kind, to_world=transform(*steps or [EYE]), **properties)


@dataclass
class Case:
    name: str
    contents: Sequence[Element]
    camera: Element = field(default_factory=lambda: camera(fov=34.0))
    integrator: Element = field(default_factory=lambda: integrator("path", max_depth=6))
    filter: Element = field(default_factory=lambda: rfilter("box"))
    film: dict[str, Value] = field(default_factory=dict)
    # Multiplies the samples, for cases that are noisy by nature.
    effort: int = 1
    # Less stratified than the default, for cases whose noise in weft is not stratified either.
    sampler: str = "multijitter"
    # Written as for Mitsuba 0.6.
    legacy: bool = False

    def xml(self) -> str:
        size: dict[str, Value] = {"width": SIZE[0], "height": SIZE[1], "sample_border": True}
        view = Element(self.camera.tag, self.camera.attrib)
        view.extend(self.camera)
        view.extend([film("hdrfilm", self.filter, **size | self.film), sampler(self.sampler)])
        scene = Element("scene", version="0.6.0" if self.legacy else "3.0.0")
        scene.extend([self.integrator, view, *self.contents])
        text = tostring(scene, encoding="unicode")
        return re.sub(r"_([a-z])", lambda match: match[1].upper(), text) if self.legacy else text
