"""Cases for BSDFs and textures."""

from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from markup import (
    Value,
    bsdf,
    emitter,
    integrator,
    medium,
    move,
    point,
    scale,
    shape,
    spectrum,
    texture,
    transform,
    turn,
)
from stage import FLOOR, LAMP, PAINTED, RED, SKY, Case, bitmap

GOLD = bsdf("roughconductor", material="Au", alpha=0.3)
CHECKS = texture(
    "checkerboard", color0=0.15, color1=(0.9, 0.6, 0.3), to_uv=transform(scale(2, 1, 1))
)


def ball(name: str, material: Element, effort: int = 1) -> Case:
    """A sphere that fills most of the picture, under a lamp and a sky."""
    return Case(name, [shape("sphere", material), LAMP, SKY], effort=effort)


def card(name: str, material: Element, degrees: float = 0) -> Case:
    """A rectangle that fills the picture, lit on both sides."""
    placement = transform(scale(1.3, 1, 1), turn("y", degrees))
    return Case(name, [shape("rectangle", material, to_world=placement), LAMP, SKY])


def cases() -> Iterator[Case]:
    yield from reflectors()
    yield from refractors()
    yield from wrappers()
    yield from principled()
    yield from textures()


def reflectors() -> Iterator[Case]:
    yield ball("diffuse", RED)
    yield ball("spectrum", bsdf("diffuse", reflectance=spectrum("400:0.2, 550:0.4, 700:0.8")))
    yield ball("mirror", bsdf("conductor", specular_reflectance=(0.9, 0.5, 0.7)))
    yield ball("conductor", bsdf("conductor", eta=(0.2, 0.9, 1.5), k=(3.9, 2.4, 1.0)))
    for metal in ("Cu", "Al", "Cr"):
        yield ball(f"conductor-{metal}", bsdf("conductor", material=metal))
    for kind in ("ggx", "beckmann"):
        rough: dict[str, Value] = {"distribution": kind, "material": "Ag"}
        yield ball(f"roughconductor-{kind}", bsdf("roughconductor", alpha=0.5, **rough))
        brushed = bsdf("roughconductor", alpha_u=0.08, alpha_v=0.4, **rough)
        yield ball(f"roughconductor-{kind}-anisotropic", brushed)
        plastic = bsdf(
            "roughplastic", distribution=kind, alpha=0.3, diffuse_reflectance=(0.1, 0.4, 0.8)
        )
        yield ball(f"roughplastic-{kind}", plastic)
    yield ball("roughconductor-default", bsdf("roughconductor"))
    yield ball("roughconductor-textured", bsdf("roughconductor", alpha=bitmap("grey.png")))
    yield ball("plastic", bsdf("plastic"))
    deep: dict[str, Value] = {"nonlinear": True, "int_ior": 1.9, "diffuse_reflectance": bitmap()}
    yield ball("plastic-nonlinear", bsdf("plastic", specular_reflectance=(0.4, 0.7, 1), **deep))
    yield ball("roughplastic-nonlinear", bsdf("roughplastic", **deep))


def refractors() -> Iterator[Case]:
    tints: dict[str, Value] = {
        "specular_reflectance": (1, 0.5, 0.2),
        "specular_transmittance": (0.6, 0.9, 0.8),
    }
    yield ball("dielectric", bsdf("dielectric"))
    yield ball("dielectric-named", bsdf("dielectric", int_ior="diamond", ext_ior="water", **tints))
    yield ball("dielectric-bubble", bsdf("dielectric", int_ior="air", ext_ior="water"))
    yield card("dielectric-one-face", bsdf("dielectric"))
    yield ball("thindielectric", bsdf("thindielectric", int_ior=2.0, **tints))
    for kind in ("ggx", "beckmann"):
        frosted = bsdf("roughdielectric", distribution=kind, alpha=0.3, **tints)
        yield ball(f"roughdielectric-{kind}", frosted, effort=2)
    brushed = bsdf("roughdielectric", alpha_u=0.1, alpha_v=0.4)
    yield card("roughdielectric-from-inside", brushed, degrees=180)

    ink = medium("homogeneous", sigma_t=(0.1, 0.3, 0.6), albedo=0.0, scale=1.5)
    volpath = integrator("volpath", max_depth=12)
    for boundary in ("dielectric", "null"):
        drop = shape("sphere", bsdf(boundary), interior=ink)
        yield Case(f"interior-{boundary}", [drop, FLOOR, SKY], integrator=volpath, effort=2)


def wrappers() -> Iterator[Case]:
    yield card("one-sided-back", RED, degrees=150)
    yield card("twosided-back", bsdf("twosided", PAINTED), degrees=180)
    yield card("twosided-pair-front", bsdf("twosided", RED, GOLD))
    yield card("twosided-pair-back", bsdf("twosided", RED, GOLD), degrees=180)
    masks = {
        "mask": bsdf("mask", RED),
        "mask-bitmap": bsdf("mask", bsdf("twosided", GOLD), opacity=bitmap()),
        "mask-checkerboard": bsdf("mask", RED, opacity=CHECKS),
        "blend-null": bsdf("blendbsdf", RED, bsdf("null"), weight=bitmap("grey.png")),
        "blend-mask": bsdf("blendbsdf", bsdf("mask", RED, opacity=0.3), GOLD, weight=0.4),
    }
    for name, material in masks.items():
        yield replace(card(name, material), sampler="independent")
    veil = shape("sphere", bsdf("mask", bsdf("twosided", RED), opacity=0.4), radius=0.8)
    deep = integrator("path", max_depth=-1)
    # Without an environment, Mitsuba drops the light of paths that only pass through masks.
    dusk = emitter("constant", radiance=0.05)
    yield Case("mask-shadow", [veil, FLOOR, LAMP, dusk], integrator=deep, effort=2)
    # Mitsuba misweights a blend with a perfectly smooth part, so these parts are rough.
    yield ball("blend", bsdf("blendbsdf", RED, GOLD, weight=0.7))
    yield ball(
        "blend-bitmap", bsdf("blendbsdf", bsdf("roughplastic"), GOLD, weight=bitmap("grey.png"))
    )
    yield ball("blend-glass", bsdf("blendbsdf", RED, bsdf("roughdielectric"), weight=0.6))
    nested = bsdf("blendbsdf", bsdf("blendbsdf", RED, GOLD, weight=0.3), PAINTED, weight=0.4)
    yield card("blend-nested-back", bsdf("twosided", nested), degrees=180)

    heights, normals = bitmap("heights.png", raw=True), bitmap("normals.png", raw=True)
    for name, inner in (("diffuse", RED), ("gold", GOLD)):
        yield card(f"bumpmap-{name}", bsdf("bumpmap", inner, heights, scale=0.3))
        yield card(f"normalmap-{name}", bsdf("normalmap", inner, normalmap=normals))
    yield ball("bumpmap-sphere", bsdf("bumpmap", GOLD, heights, scale=0.4))
    yield ball("normalmap-sphere", bsdf("normalmap", RED, normalmap=normals))
    bumpy = bsdf("bumpmap", bsdf("twosided", GOLD), heights, scale=0.3)
    yield card("bumpmap-back", bumpy, degrees=180)
    dented = bsdf("twosided", bsdf("bumpmap", GOLD, heights, scale=0.3))
    yield card("bumpmap-inside-twosided-back", dented, degrees=180)
    dented = bsdf("twosided", bsdf("normalmap", GOLD, normalmap=normals))
    yield card("normalmap-inside-twosided-back", dented, degrees=180)
    for name, material in (
        ("bumpmap", bsdf("bumpmap", GOLD, heights, scale=0.2)),
        ("normalmap", bsdf("normalmap", GOLD, normalmap=normals)),
    ):
        yield Case(f"{name}-mesh", [shape("obj", material, filename="hill.obj"), LAMP, SKY])
        yield Case(f"{name}-disk", [shape("disk", material), LAMP, SKY])
        pipe = shape("cylinder", material, p0=point(0, -1, 0), p1=point(0, 1, 0))
        yield Case(f"{name}-cylinder", [pipe, LAMP, SKY])
        # With vertex normals, Mitsuba would turn a mirrored mesh's bump map inwards.
        mirror = transform(scale(-1, 1, 1), turn("y", 180))
        mirrored = shape("obj", material, filename="hill.obj", face_normals=True, to_world=mirror)
        yield Case(f"{name}-mirrored", [mirrored, LAMP, SKY])
        reverse = shape(
            "rectangle", material, flip_normals=True, to_world=transform(turn("y", 180))
        )
        yield Case(f"{name}-flipped", [reverse, LAMP, SKY])


def principled() -> Iterator[Case]:
    variants: dict[str, dict[str, Value]] = {
        "plain": {},
        "metal": {"metallic": 0.8, "roughness": 0.4, "anisotropic": 0.7},
        "tinted": {"specular": 0.9, "spec_tint": 0.8, "roughness": 0.3},
        "cloth": {"sheen": 1.0, "sheen_tint": 0.6, "flatness": 0.7, "roughness": 0.9},
        "coated": {"clearcoat": 1.0, "clearcoat_gloss": 0.4},
        "glass": {"spec_trans": 0.8, "eta": 1.4, "roughness": 0.4},
    }
    for name, properties in variants.items():
        material = bsdf("principled", base_color=(0.7, 0.3, 0.15), **properties)
        yield ball(f"principled-{name}", material, effort=2 if name == "glass" else 1)


def textures() -> Iterator[Case]:
    askew = transform(scale(2.5, 1.7, 1), turn("z", 20), move(-0.4, -0.6, 0))
    patterns = {
        "bitmap": bitmap(),
        "bitmap-raw": bitmap(raw=True),
        "bitmap-grey": bitmap("grey.png"),
        "bitmap-float": bitmap("colors.exr"),
        "bitmap-nearest": bitmap(filter_type="nearest"),
        "bitmap-repeat": bitmap(to_uv=askew),
        "bitmap-mirror": bitmap(to_uv=askew, wrap_mode="mirror"),
        "bitmap-clamp": bitmap(to_uv=askew, wrap_mode="clamp"),
        "checkerboard": texture("checkerboard", to_uv=askew),
    }
    for name, pattern in patterns.items():
        yield card(name, bsdf("diffuse", reflectance=pattern))

    tiled = bitmap(uscale=2.0, vscale=1.5, uoffset=0.2, voffset=0.1)
    plastic = bsdf("roughplastic", diffuse_reflectance=tiled, int_ior="water")
    lamp = emitter("point", position=point(2, 2, 3), intensity=spectrum("30"))
    yield Case("version-0.6", [shape("cube", plastic), lamp, SKY], legacy=True)
