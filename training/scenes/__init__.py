"""Random scenes, as TOML files."""

from pathlib import Path

import numpy as np

from .assets import Assets
from .builder import Builder
from .camera import SIDE
from .dice import Dice
from .effects import add_effects, cast_shadows, small_lamps
from .open_air import dark_stage, outdoors, still_life
from .rooms import room
from .specks import add_effect_specks, add_specks

__all__ = ["SIDE", "Assets", "write_scene"]

EFFECT_SHARE = 0.22
"""Of the scenes, those with media, fur, points or motion."""
SMALL_LAMP_SHARE = 0.2
SHADOW_SHARE = 0.25


def write_scene(file: Path, assets: Assets, random: np.random.Generator) -> None:
    """The file must lie in the assets' folder."""
    dice = Dice(random)
    scene = Builder(assets, dice, has_effects=dice.chance(EFFECT_SHARE))
    dice.weighted([(room, 13), (outdoors, 2), (still_life, 3), (dark_stage, 3)])(scene)
    if dice.chance(SMALL_LAMP_SHARE):
        small_lamps(scene)
    if dice.chance(SHADOW_SHARE):
        cast_shadows(scene)
    if scene.has_effects:
        add_effects(scene)
        add_effect_specks(scene)
    add_specks(scene)
    file.write_text(scene.toml())
