"""Cases for shapes, emitters, cameras and the integrator."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from markup import (
    Value,
    bsdf,
    emitter,
    integrator,
    look,
    move,
    point,
    ref,
    rfilter,
    scale,
    shape,
    spectrum,
    texture,
    transform,
    turn,
)
from stage import EYE, FLOOR, LAMP, PAINTED, RED, SKY, Case, bitmap, camera

SHAPES: dict[str, tuple[str, dict[str, Value]]] = {
    "rectangle": ("rectangle", {}),
    "disk": ("disk", {}),
    "cube": ("cube", {}),
    "sphere": ("sphere", {"radius": 1.1, "center": point(0.2, 0, 0)}),
    "cylinder": ("cylinder", {"radius": 0.8, "p0": point(-1, -0.6, 0), "p1": point(1, 0.5, -0.4)}),
    "obj": ("obj", {"filename": "hill.obj"}),
    "obj-normals": ("obj", {"filename": "normals.obj"}),
    "obj-face-normals": ("obj", {"filename": "normals.obj", "face_normals": True}),
}
POSE = (scale(0.8, 0.8, 0.8), turn("z", 15), turn("y", -10))
MIRROR = scale(-1, 1, 1)
BALL = shape("sphere", RED, radius=0.5, center=point(0, -0.4, 0))


def posed(name: str, *children: Element, first: Element | None = None, **more: Value) -> Element:
    kind, properties = SHAPES[name]
    steps = POSE if first is None else (first, *POSE)
    return shape(kind, *children, to_world=transform(*steps), **properties, **more)


def cases() -> Iterator[Case]:
    yield from shapes()
    yield from instances()
    yield from emitters()
    yield from cameras()
    yield from depths()


def shapes() -> Iterator[Case]:
    for name in SHAPES:
        yield Case(name, [posed(name, PAINTED), LAMP, SKY])
        # Seen from behind they are black, so this finds which side is the front.
        yield Case(f"{name}-mirrored", [posed(name, PAINTED, first=MIRROR), SKY])
    for name in ("disk", "sphere", "cylinder", "obj"):
        flipped = posed(name, PAINTED, first=scale(1, 1, -1), flip_normals=True)
        yield Case(f"{name}-flipped", [flipped, SKY])
    chrome = bsdf("conductor")
    for name in ("obj", "obj-normals"):
        yield Case(f"{name}-stretched", [posed(name, chrome, first=scale(1.6, 0.9, 0.5)), SKY])
    files: dict[str, Element] = {
        "obj-without-uvs": shape("obj", PAINTED, filename="bare.obj"),
        "obj-unflipped-uvs": shape("obj", PAINTED, filename="hill.obj", flip_tex_coords=False),
        "ply": shape("ply", PAINTED, filename="hill.ply"),
        "serialized": shape("serialized", PAINTED, filename="hills.serialized", shape_index=1),
        "cube-from-behind": shape(
            "cube", PAINTED, to_world=transform(*POSE, turn("z", 180), turn("y", 180))
        ),
        "default-bsdf": shape("sphere"),
    }
    for name, mesh in files.items():
        yield Case(name, [mesh, LAMP, SKY])


def instances() -> Iterator[Case]:
    bead = shape("sphere", RED, radius=0.3, center=point(0.6, 0.6, 0.5))
    group = shape("shapegroup", posed("obj", PAINTED), bead, id="group")
    for name, step in (("instances", scale(0.7, 1, 1.2)), ("instances-mirrored", MIRROR)):
        placements = (
            transform(move(-0.7, 0, -0.3)),
            transform(step, turn("y", 20), move(0.7, 0, 0)),
        )
        copies = [shape("instance", ref("group"), to_world=each) for each in placements]
        yield Case(name, [group, *copies, LAMP, SKY])


def emitters() -> Iterator[Case]:
    wide = camera(fov=60.0)
    glow = emitter("area", radiance=(3, 2, 1))
    for name in ("rectangle", "disk", "cube", "sphere", "cylinder", "obj-face-normals"):
        yield Case(f"area-{name}", [posed(name, glow, first=scale(0.6, 0.6, 0.6)), FLOOR], wide)
    for name, step in (
        ("rectangle", MIRROR),
        ("disk", MIRROR),
        ("obj-face-normals", scale(1, 1, -1)),
    ):
        yield Case(f"area-{name}-mirrored", [posed(name, glow, first=step), FLOOR], wide)
    behind = posed("rectangle", glow, bsdf("twosided", RED), first=turn("y", 130))
    yield Case("area-one-sided", [behind, FLOOR], wide)
    screen = posed("rectangle", emitter("area", radiance=bitmap()))
    yield Case("area-textured", [screen, FLOOR], wide)
    dome = shape("sphere", emitter("area", radiance=0.7), radius=8.0, flip_normals=True)
    yield Case("area-from-inside", [dome, BALL, FLOOR], wide)

    above = transform(look((0.8, 2.5, 1), (0, -1, 0)))
    lamps = {
        "constant": emitter("constant", radiance=(0.5, 0.7, 1)),
        "constant-spectrum": emitter("constant", radiance=spectrum("400:0.2, 550:1, 700:0.7")),
        "envmap": SKY,
        "envmap-turned": emitter(
            "envmap",
            filename="sky.exr",
            scale=0.6,
            to_world=transform(turn("y", 70), turn("x", 25)),
        ),
        "envmap-mirrored": emitter("envmap", filename="sky.exr", to_world=transform(MIRROR)),
        "point": emitter("point", position=point(1, 1.5, 1), intensity=(20, 15, 10)),
        "spot": emitter("spot", to_world=above, intensity=30.0),
        "spot-soft": emitter(
            "spot", to_world=above, intensity=30.0, cutoff_angle=35.0, beam_width=5.0
        ),
        "directional": emitter("directional", direction=point(-1, -2, -0.5), irradiance=(3, 2, 1)),
        "directional-placed": emitter("directional", to_world=above, irradiance=2.0),
    }
    for name, lamp in lamps.items():
        yield Case(name, [lamp, BALL, FLOOR], wide)
    yield Case("envmap-seen", [SKY, BALL], camera("perspective", look((0, -2, 1)), fov=140.0))
    together = [lamps[name] for name in ("point", "spot", "directional", "envmap")]
    yield Case("all-emitters", [*together, LAMP, BALL, FLOOR], wide, effort=2)


def cameras() -> Iterator[Case]:
    checks = texture("checkerboard", color0=0.05, color1=0.9, to_uv=transform(scale(2, 2, 1)))
    chart = shape("cube", emitter("area", radiance=bitmap()), to_world=transform(*POSE))
    ground = shape(
        "rectangle",
        emitter("area", radiance=checks),
        to_world=transform(scale(3, 3, 1), turn("x", -90), move(0, -1, 0)),
    )
    subject = [chart, ground, SKY]
    seen = integrator("path", max_depth=1)
    views = {
        "default-lens": camera(),
        "focal-length": camera(focal_length="28mm"),
        "clipped": camera(fov=60.0, near_clip=3.2, far_clip=6.0),
        "shifted": camera(fov=50.0, principal_point_offset_x=0.2, principal_point_offset_y=-0.1),
        "camera-mirrored": camera("perspective", MIRROR, EYE, fov=50.0),
        "thinlens": camera("thinlens", fov=50.0, aperture_radius=0.5, focus_distance=3.0),
        "orthographic": camera("orthographic", scale(2, 2, 1), EYE),
        "orthographic-clipped": camera(
            "orthographic", scale(2, 2, 2), EYE, near_clip=1.7, far_clip=4.0
        ),
    }
    for name, view in views.items():
        yield Case(name, subject, view, seen)
    portrait: dict[str, Value] = {"width": 20, "height": 36}
    for axis in ("x", "y", "diagonal", "smaller", "larger"):
        yield Case(f"fov-{axis}", subject, camera(fov=50.0, fov_axis=axis), seen, film=portrait)
    crop: dict[str, Value] = {"width": 64, "height": 48, "crop_width": 32, "crop_height": 24}
    crop |= {"crop_offset_x": 24, "crop_offset_y": 20}
    yield Case("crop", subject, camera(fov=60.0), seen, film=crop)
    filters = {
        "tent": rfilter("tent"),
        "tent-wide": rfilter("tent", radius=2.5),
        "gaussian": rfilter("gaussian"),
        # Mitsuba's scalar variant tabulates filters, which widens this one by about 3%.
        "gaussian-wide": rfilter("gaussian", stddev=0.8),
    }
    for name, pixel_filter in filters.items():
        yield Case(name, subject, camera(fov=60.0), seen, pixel_filter, effort=2)


def depths() -> Iterator[Case]:
    walls = bsdf("diffuse", reflectance=(0.85, 0.7, 0.5))
    room = shape("cube", walls, flip_normals=True, to_world=transform(scale(2, 2, 4)))
    bulb = shape("sphere", emitter("area", radiance=4.0), radius=0.4, center=point(-0.6, 0.6, 0))
    mirror = shape("sphere", bsdf("conductor"), radius=0.7, center=point(0.7, -0.5, 0))
    methods = {f"depth-{depth}": integrator("path", max_depth=depth) for depth in (1, 2, 3)}
    methods["depth-unlimited"] = integrator("path")
    methods["direct"] = integrator("direct")
    methods["hide-emitters"] = integrator("path", max_depth=3, hide_emitters=True)
    for name, method in methods.items():
        # The mirror's caustic starts at depth 3, and few paths find it.
        effort = 4 if name in ("depth-3", "hide-emitters") else 1
        yield Case(name, [room, bulb, mirror], camera(fov=50.0), method, effort=effort)
    yield Case("hide-environment", [SKY, mirror, BALL], integrator=methods["hide-emitters"])
