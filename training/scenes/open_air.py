"""Scenes without walls."""

import math

from . import lights, props
from .builder import Builder, Place
from .dice import Vector


def on_dome(scene: Builder, distance: float, lowest: float, highest: float) -> Vector:
    """A point at this distance from the origin, between two elevations in degrees."""
    azimuth, elevation = (
        scene.dice.around(math.pi),
        math.radians(scene.dice.uniform(lowest, highest)),
    )
    level = distance * math.cos(elevation)
    return [level * math.sin(azimuth), distance * math.sin(elevation), level * math.cos(azimuth)]


def on_ground(scene: Builder, spread: float) -> Place:
    dice = scene.dice
    return Place([dice.around(spread), 0, dice.around(spread)], dice.around(180))


def ground(scene: Builder, side: float) -> None:
    scene.shape("rectangle", scene.materials.opaque(), [0, 0, 0], size=side)


def outdoors(scene: Builder) -> None:
    dice = scene.dice
    ground(scene, 24)
    for _ in range(dice.integer(4, 12)):
        props.any_prop(scene, on_ground(scene, 3))
    for _ in range(dice.integer(0, 6)):
        props.plant(scene, on_ground(scene, 5), dice.uniform(0.6, 2))
    if dice.chance(0.4):
        blade, scatter = [dice.scale(0.002, 0.02), 0.3], {"count": 4000, "radius": 3}
        grass, jitter = scene.name(scene.materials.matte()), {"rotation": 30, "scale": 0.4}
        scene.shape(
            "rectangle",
            grass,
            [0, 0.1, 0],
            size=blade,
            rotation=[90, 0, 0],
            scatter=scatter,
            jitter=jitter,
        )
    lights.daylight(scene, dice.scale(0.2, 3), dice.around(180))
    scene.look(
        on_dome(scene, dice.uniform(4, 9), 3, 40), dice.pick(scene.sights), dice.scale(6, 55)
    )


def still_life(scene: Builder) -> None:
    """A few things in a studio or under an environment map, as a product would be shown."""
    dice = scene.dice
    if dice.chance(0.6):
        ground(scene, dice.scale(3, 20))
    for _ in range(dice.integer(1, 7)):
        props.ornament(scene, on_ground(scene, 0.7), dice.scale(0.15, 0.5))
    if dice.chance(0.4):
        props.any_prop(scene, on_ground(scene, 0.8))
    target = [each + dice.around(0.2) for each in dice.pick(scene.sights)]
    if dice.chance(0.4):
        scene.environment = {"type": "studio", "rotation": dice.around(180)}
    else:
        lights.daylight(scene, dice.scale(0.2, 3), dice.around(180))
    if dice.chance(0.25):
        lights.any_lamp(scene, on_dome(scene, 2.5, 20, 80), target, dice.scale(2, 20))
    scene.render["transparent"] = dice.chance(0.2)
    scene.look(on_dome(scene, dice.uniform(2.5, 5), 5, 50), target, dice.scale(6, 35))


def dark_stage(scene: Builder) -> None:
    """Glossy things and a few lamps of very different sizes, which give sharp highlights."""
    dice = scene.dice
    ground(scene, 12)
    scene.box(scene.materials.opaque(), Place([0, 2, -4]), [12, 4, 0.1])
    for _ in range(dice.integer(2, 6)):
        props.sculpture(scene, on_ground(scene, 1.5))
    camera, power = on_dome(scene, dice.uniform(3, 3.9), 10, 50), dice.scale(1, 20)
    lamps = [on_dome(scene, dice.uniform(1.5, 3.5), 15, 80) for _ in range(dice.integer(1, 5))]
    for lamp in lamps:
        if dice.chance(0.6):
            lights.bulb(scene, lamp, power * dice.scale(0.3, 2), dice.scale(0.008, 0.5))
        else:
            lights.any_lamp(scene, lamp, [0, 0, 0], power)
    for _ in range(dice.integer(1, 5)):
        # Turned halfway between the camera and a lamp, a sheet shows that lamp's highlight.
        middle, lamp = on_ground(scene, 1.3).at(0, dice.uniform(0.2, 0.8), 0), dice.pick(lamps)
        to_camera, to_lamp = math.dist(middle, camera), math.dist(middle, lamp)
        triples = zip(middle, camera, lamp, strict=True)
        facing = [m + (c - m) / to_camera + (p - m) / to_lamp for m, c, p in triples]
        material = dice.pick([scene.materials.metal, scene.materials.plastic])()
        size = [dice.uniform(0.3, 2), dice.uniform(0.2, 0.8)]
        scene.shape("rectangle", material, middle, size=size, facing=facing)
        scene.sights += [middle, middle]
    scene.look(camera, dice.pick([*scene.sights, lamps[0]]), dice.scale(6, 50))
