"""Furnished rooms, lit by lamps, through windows, or through a gap from the next room."""

from . import lights, props
from .builder import Builder, Place

THICKNESS = 0.14


def pierced_wall(scene: Builder, place: Place, length: float, height: float, material: str) -> None:
    """A wall with windows, or with a door that stands ajar."""
    dice = scene.dice
    is_door = dice.chance(0.2)
    count = 1 if is_door else dice.integer(1, 3)
    bay = length / count
    width = dice.uniform(0.1, 0.9) if is_door else bay * dice.uniform(0.3, 0.85)
    sill, lintel = 0.01 if is_door else dice.uniform(0.2, 1.1), height - dice.uniform(0.15, 0.6)
    middle, opening = (sill + lintel) / 2, lintel - sill
    scene.box(material, place.moved(0, sill / 2, 0), [length, sill, THICKNESS])
    scene.box(
        material, place.moved(0, (lintel + height) / 2, 0), [length, height - lintel, THICKNESS]
    )
    pier = [bay - width, opening, THICKNESS]
    props.bars(scene, material, place.moved(-length / 2, middle, 0), [bay, 0, 0], count + 1, pier)
    scene.sights.append(place.at(dice.around(length / 3), middle, 0))
    if is_door:
        return
    frame = scene.name(scene.materials.opaque())
    if dice.chance(0.6):
        step, size = dice.uniform(0.25, 0.8), [dice.scale(0.015, 0.06), opening, 0.04]
        start = place.moved(-length / 2, middle, 0)
        props.bars(scene, frame, start, [step, 0, 0], int(length / step) + 1, size)
    if dice.chance(0.4):
        step = dice.scale(0.04, 0.5)
        slat = [length, dice.scale(0.004, 0.03), dice.uniform(0.02, 0.06)]
        props.bars(
            scene, frame, place.moved(0, sill, 0.1), [0, step, 0], int(opening / step) + 1, slat
        )
    if dice.chance(0.1):
        pane, size = scene.materials.pane(), [length, opening]
        scene.shape(
            "rectangle", pane, place.at(0, middle, -0.04), size=size, rotation=[90, place.turn, 0]
        )


def solid_wall(scene: Builder, place: Place, length: float, height: float, material: str) -> None:
    dice = scene.dice
    scene.box(material, place.moved(0, height / 2, 0), [length + 0.3, height, THICKNESS])
    trim = scene.name(scene.materials.opaque())
    if dice.chance(0.6):
        rails = [length, dice.uniform(0.04, 0.15), THICKNESS + 0.04]
        props.bars(scene, trim, place.moved(0, 0.05, 0), [0, dice.uniform(0.8, 1.3), 0], 2, rails)
    if dice.chance(0.25):
        step, size = dice.scale(0.08, 0.7), [dice.uniform(0.02, 0.06), 1, THICKNESS + 0.03]
        props.bars(
            scene, trim, place.moved(-length / 2, 0.5, 0), [step, 0, 0], int(length / step), size
        )
    for index in range(dice.integer(0, 3)):
        spot = place.moved(
            dice.around(0.4 * length), dice.uniform(1, height - 0.6), 0.08 + 0.01 * index
        )
        width, tall = dice.uniform(0.3, 1.2), dice.uniform(0.3, 1)
        painting = {"type": "diffuse", "color": {"file": dice.pick(scene.assets.textures)}}
        scene.box(trim, spot, [width + 0.08, tall + 0.08, 0.03])
        scene.box(
            scene.materials.metal() if dice.chance(0.25) else painting, spot, [width, tall, 0.04]
        )
        scene.sights.append(spot.position)


def room(scene: Builder) -> None:
    dice = scene.dice
    width, height, depth = dice.uniform(3, 8), dice.uniform(2.4, 4.5), dice.uniform(3, 8)

    def anywhere(low: float, high: float) -> list[float]:
        return [dice.around(0.43 * width), dice.uniform(low, high), dice.around(0.43 * depth)]

    slab = [width + 0.4, THICKNESS, depth + 0.4]
    scene.box(scene.materials.opaque(), Place([0, -THICKNESS / 2, 0]), slab)
    scene.box(scene.materials.wall(), Place([0, height + THICKNESS / 2, 0]), slab)
    has_windows, paint = dice.chance(0.5), scene.name(scene.materials.wall())
    for side in range(4):
        length, distance = (depth, width) if side % 2 else (width, depth)
        place = Place([0, 0, 0], 90 * side).moved(0, 0, -distance / 2)
        material = scene.name(scene.materials.opaque()) if dice.chance(0.25) else paint
        is_pierced = has_windows and (side == 0 or dice.chance(0.15))
        (pierced_wall if is_pierced else solid_wall)(scene, place, length, height, material)
    for _ in range(dice.integer(3, 12)):
        props.any_prop(scene, Place(anywhere(0, 0), dice.pick([0, 90, dice.around(180)])))

    power = dice.scale(3, 40)
    if has_windows and dice.chance(0.35):
        outside = [
            dice.around(width / 2),
            dice.uniform(1, height),
            -depth / 2 - dice.uniform(0.8, 2),
        ]
        lights.panel(scene, outside, [0, 1, 0], 8 * power, dice.scale(0.5, 3))
    elif has_windows:
        lights.daylight(scene, power / 3, 180 + dice.around(60))
    for _ in range(dice.pick([0, 0, 1, 2] if has_windows else [1, 1, 1, 2, 2, 3, 5])):
        position = (
            anywhere(height - 0.05, height - 0.02)
            if dice.chance(0.3)
            else anywhere(1, height - 0.3)
        )
        target = [position[0], 0, position[2]] if position[1] > height - 0.1 else anywhere(0, 1)
        lights.any_lamp(scene, position, target, power * dice.scale(0.3, 2))

    # A narrow view is like a crop of a large picture.
    target = [each + dice.around(0.15) for each in dice.pick(scene.sights)]
    scene.look(anywhere(0.6, 2.2), target, dice.scale(6, 60))
