"""What is put before the camera of a finished scene: media, fur, points, motion, lamps, shadows."""

import math

import numpy as np

from . import lights, props
from .builder import Builder, Place
from .camera import SIDE
from .dice import Vector
from .materials import Table


def in_view(scene: Builder) -> tuple[Vector, float]:
    """The middle and the radius of a subject that covers a good part of the picture."""
    middle, width = scene.camera.point_in_view(scene.dice, spread=0.25)
    return middle, min(width * scene.dice.uniform(0.15, 0.45), 1.2)


def fog(scene: Builder) -> None:
    """Around all of the scene, and often with a beam across the view."""
    dice = scene.dice
    interior = scene.materials.medium(dice.scale(0.015, 0.25))
    scene.shape("box", {"type": "boundary", "interior": interior}, [0, 2, 0], size=[19, 7, 19])
    if dice.chance(0.6):
        (position, _), (target, _) = (scene.camera.point_in_view(dice, 0.6) for _ in range(2))
        angle = dice.uniform(8, 35)
        scene.light("spot", dice.scale(5, 150), position=position, target=target, outer_angle=angle)


def smoke(scene: Builder) -> None:
    """A cloud on a grid, which may burn."""
    dice, (middle, radius) = scene.dice, in_view(scene)
    grid, size = {"file": dice.pick(scene.assets.grids)}, [3 * radius] * 3
    interior = scene.materials.medium(dice.scale(1.5, 25) / radius)
    interior |= {"density_grid": grid, "size": size}
    if dice.chance(0.25):
        interior["temperature_grid"] = grid | {"kelvin": dice.uniform(1500, 4000)}
        interior["emission"] = dice.scale(2, 60) / radius
    material = {"type": "boundary", "interior": interior}
    scene.shape("box", material, middle, size=size, rotation=dice.rotation())


def translucent_bodies(scene: Builder) -> None:
    for _ in range(scene.dice.integer(1, 3)):
        middle, radius = in_view(scene)
        material = scene.materials.translucent(radius)
        props.ornament(scene, Place(middle).moved(0, -radius, 0), radius, material)


def fur(scene: Builder) -> None:
    """From a few thick strands to many that are far thinner than a pixel."""
    dice, (middle, radius) = scene.dice, in_view(scene)
    count, length = int(dice.scale(300, 20_000)), radius * dice.scale(0.25, 1.2)
    strands: Table = {
        "on": {"type": "sphere", "radius": 0.6 * radius},
        "count": count,
        "seed": dice.integer(0, 9999),
        "length": length,
        "radius": radius * dice.scale(0.1, 0.7) / math.sqrt(count),
        "profile": dice.pick(["round", "round", "flat"]),
        "comb": [dice.around(0.7), dice.uniform(-2, 0.3), dice.around(0.7)],
        "frizz": dice.scale(0.05, 0.8),
        "clumping": dice.pick([0, dice.uniform(0.2, 0.9)]),
        "curls": dice.pick([0, 0, 0, 1, 2]),
    }
    material = scene.materials.hair() if dice.chance(0.7) else scene.materials.opaque()
    scene.shape("fur", material, middle, **strands)
    scene.shape("sphere", scene.materials.matte(), middle, radius=0.6 * radius)


def point_cloud(scene: Builder) -> None:
    dice, (middle, radius) = scene.dice, in_view(scene)
    material = {"type": "diffuse", "color": 0.9} if dice.chance(0.6) else scene.materials.opaque()
    cloud = {"file": dice.pick(scene.assets.point_clouds), "radius": dice.scale(0.004, 0.03)}
    scene.shape("points", material, middle, **cloud, scale=radius, rotation=dice.rotation())


def motion(scene: Builder) -> None:
    """Things that fly and spin through a shutter of one second, and perhaps a panning camera."""
    dice = scene.dice
    for _ in range(dice.integer(1, 4)):
        middle, radius = in_view(scene)
        speed, rate = radius * dice.scale(0.05, 1.5), dice.pick([0, dice.scale(5, 90)])
        scene.motion = {"velocity": dice.vector(speed), "spin": dice.vector(rate)}
        props.ornament(scene, Place(middle).moved(0, -radius / 2, 0), 0.7 * radius)
    scene.motion = {}
    if dice.chance(0.4):
        scene.camera.spin = dice.vector(scene.camera.fov * dice.scale(0.005, 0.08))


def small_lamps(scene: Builder) -> None:
    """Bulbs of a few pixels or less, which hold much of the light and look like fireflies."""
    dice = scene.dice
    for _ in range(dice.integer(2, 10)):
        position, width = scene.camera.point_in_view(dice, spread=0.48)
        radius = width / SIDE * dice.scale(0.4, 6)
        lights.bulb(scene, position, dice.scale(20, 3000) * math.pi * radius**2, radius)


def cast_shadows(scene: Builder) -> None:
    """A lamp that throws the shadows of slats or leaves, sharp or soft, on what the camera sees."""
    dice, camera = scene.dice, scene.camera
    target, distance = np.array(camera.target), math.dist(camera.position, camera.target)
    lamp = target + (camera.position - target) * dice.uniform(0.4, 1) + dice.vector(0.6 * distance)
    lamp[1] = max(lamp[1], dice.uniform(0.5, 2))
    share = dice.uniform(0.2, 0.6)
    middle = (lamp + (target - lamp) * share).tolist()
    span = 1.5 * share * distance * math.radians(camera.fov)
    material, count = scene.name(scene.materials.matte()), int(dice.scale(3, 24))
    pitch = span / count
    if dice.chance(0.6):
        across = np.cross(target - lamp, dice.vector(1))
        across *= pitch / np.linalg.norm(across)
        along = np.cross(target - lamp, across)
        along *= span / np.linalg.norm(along)
        rod = {"radius": pitch * dice.uniform(0.1, 0.35), "height": span}
        for index in range(count):
            position = middle + across * (index - count / 2)
            end = (position + along).tolist()
            scene.shape("cylinder", material, position.tolist(), facing=end, **rod)
    else:
        leaves = {"scatter": {"count": count**2, "size": [span] * 3}, "jitter": {"rotation": 180}}
        scene.shape("rectangle", material, middle, size=[1.5 * pitch, 0.7 * pitch], **leaves)
    power = dice.scale(1.5, 25) * math.dist(lamp, target) ** 2
    lights.panel(scene, lamp.tolist(), camera.target, power, pitch * dice.scale(0.03, 1.5))


def add_effects(scene: Builder) -> None:
    effects = [
        (fog, 4),
        (smoke, 3),
        (translucent_bodies, 3),
        (fur, 4),
        (point_cloud, 2),
        (motion, 3),
    ]
    for effect in dict.fromkeys(
        scene.dice.weighted(effects) for _ in range(scene.dice.pick([1, 1, 2]))
    ):
        effect(scene)
