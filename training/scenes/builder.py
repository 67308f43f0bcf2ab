"""Collects the tables of a TOML scene."""

import json
import math
from dataclasses import asdict, dataclass

from .assets import Assets
from .camera import Camera
from .dice import Dice, Vector
from .materials import Materials, Table


def toml_value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value)


@dataclass(frozen=True)
class Place:
    """A position, and a turn about the vertical in degrees."""

    position: Vector
    turn: float = 0

    def at(self, x: float, y: float, z: float) -> Vector:
        cos, sin = math.cos(math.radians(self.turn)), math.sin(math.radians(self.turn))
        offset = [cos * x + sin * z, y, cos * z - sin * x]
        return [a + b for a, b in zip(self.position, offset, strict=True)]

    def moved(self, x: float, y: float, z: float, turn: float = 0) -> "Place":
        return Place(self.at(x, y, z), self.turn + turn)


class Builder:
    def __init__(self, assets: Assets, dice: Dice, *, has_effects: bool) -> None:
        self.assets, self.dice, self.has_effects = assets, dice, has_effects
        self.materials = Materials(assets, dice, may_disperse=has_effects)
        self.lists: dict[str, list[Table]] = {"shape": [], "model": [], "light": []}
        self.named: Table = {}
        self.environment: Table = {"type": "none"}
        self.camera = Camera()
        self.render: Table = {
            "filter": dice.pick(["box", "box", "box", "gaussian", "gaussian", "tent"]),
            "max_depth": dice.pick([3, 5, 8, 8, 12, 16]),
        }
        self.sights: list[Vector] = []
        """Points that are worth looking at."""
        self.motion: Table = {}
        """The keys that move the shapes and models added next."""

    def name(self, material: Table) -> str:
        """Defines a material that several shapes can share."""
        name = f"m{len(self.named)}"
        self.named[name] = material
        return name

    def shape(self, kind: str, material: object, position: Vector, **keys: object) -> None:
        self.lists["shape"].append(
            {"type": kind, "material": material, "position": position} | self.motion | keys
        )

    def box(self, material: object, place: Place, size: Vector, **keys: object) -> None:
        """Centred on the place."""
        keys = {"rotation": [0, place.turn, 0]} | keys
        self.shape("box", material, place.position, size=size, **keys)

    def model(self, file: str, material: object, position: Vector, **keys: object) -> None:
        self.lists["model"].append(
            {"file": file, "material": material, "position": position} | self.motion | keys
        )

    def light(self, kind: str, intensity: float, **keys: object) -> None:
        color = self.dice.light_color()
        self.lists["light"].append({"type": kind, "intensity": intensity, "color": color} | keys)

    def look(self, position: Vector, target: Vector, fov: float) -> None:
        dice, self.camera = self.dice, Camera(position, target, fov)
        if dice.chance(0.4):
            self.camera.up = [dice.around(0.3), 1, dice.around(0.3)]
        if dice.chance(0.15):
            extent = math.dist(position, target) * math.radians(fov)
            self.camera.aperture = extent * dice.scale(0.01, 0.15)

    def toml(self) -> str:
        camera = asdict(self.camera) | {"shutter": 1 if self.has_effects else 0}
        tables: Table = {"version": 1, "material": self.named, "environment": self.environment}
        tables |= {"camera": camera, "render": self.render, "look": {"exposure": 0}}
        return "".join(
            f"{key} = {toml_value(each)}\n" for key, each in (tables | self.lists).items()
        )
