"""What is rendered."""

from __future__ import annotations

import os
import pathlib
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _weft
from ._arrays import Doubles, Path
from ._camera import Camera
from ._catalog import Catalog, Roster
from ._curves import Curves, Points
from ._errors import SceneWarning, expect
from ._items import Item, Items
from ._lighting import Environment, Light
from ._loading import LoadOptions, choices
from ._material import Material
from ._medium import BOX_FACES, Medium, native_medium
from ._mesh import Mesh
from ._motion import shutter_times
from ._objects import Model, Object, Shape, enlist_material, enlist_shape
from ._slots import Slot, SlotPlace
from ._texture import Textures

if TYPE_CHECKING:
    from ._renderer import Backend
    from ._viewer import Viewer

Loose = TypeVar("Loose", Light, Camera, Material, Mesh, Curves, Points)


class Scene:
    """Objects, materials, lights and cameras. Every edit shows in the next render.

    Space is right-handed with +Y up, and colours are linear Rec. 709. A new scene is lit by a
    studio until it gets a light, a glowing material or an environment.
    """

    __slots__ = (
        "__weakref__",
        "_camera",
        "_catalog",
        "_colored",
        "_environment",
        "_moved",
        "_native",
    )

    def __init__(self) -> None:
        self._adopt(_weft.Scene())

    def _adopt(self, native: _weft.Scene) -> Self:
        self._native, self._catalog = native, Catalog(native)
        self._camera = Slot(self._catalog, Camera, SlotPlace("camera"))
        self._environment = Slot(self._catalog, Environment, SlotPlace("environment"))
        self._moved = self._colored = Roster(self._catalog)
        return self

    @classmethod
    def load(cls, path: Path | None = None, **options: Unpack[LoadOptions]) -> Self:
        """Reads any file that `weft render` takes or, with no path, the built-in scene.

        A bare model is lit and framed, and framed again by the first renderer of another size.
        What is ignored or approximated gives a `SceneWarning`. The options are the command's:

        size: the frame's width and height.
        camera, scene, variant, animation: one of the file's, by name or by number from 0.
        angle: frames the shapes from this azimuth and elevation, in degrees.
        environment: an HDR or EXR map to light it with.
        preset: a whole way to show the shapes, in place of the file's.
        ground: a floor under the shapes.
        up: the axis that points up in the file.
        ignore_cameras, ignore_lights: frames or lights it as if it had none.
        unit_cube: scales and moves the shapes into the cube of side 1 about the origin.
        time: the moment to pose, in seconds.
        shutter: as the attribute, for motion blur.
        parameters: the values of a Mitsuba scene's `$name`s.
        """
        native = _weft.load_scene(path, choices(options))
        for message in native.warnings():
            warnings.warn(message, SceneWarning, stacklevel=2)
        return cls.__new__(cls)._adopt(native)

    def copy(self) -> Self:
        """A scene to edit separately. It shares meshes and pictures, so it is cheap."""
        return type(self).__new__(type(self))._adopt(self._native.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def show(
        self,
        *,
        backend: Backend = "auto",
        gpu: int = 0,
        port: int = 0,
        browser: bool = True,
        height: int = 600,
    ) -> Viewer:
        """Shows it in the viewer's page, which follows later edits, and returns at once.

        A notebook shows the page in a frame of this `height`. Elsewhere its address is printed and,
        if there is a desktop, opened in a `browser`. A script that ends while its viewer is open
        waits for Ctrl-C. It is served to this machine alone, on `port` or on any that is free.
        """
        from ._viewer import show  # It imports this module.

        return show(self, backend, gpu, port, browser, height)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a scene cannot be pickled; load or build it in the process that renders")

    def add_mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        material: Material | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        smooth: bool = False,
        transform: ArrayLike | None = None,
        name: str = "",
    ) -> Object:
        """Adds an object with a `Mesh` of its own, which explains the arrays."""
        mesh = Mesh(vertices, faces, normals=normals, uvs=uvs, colors=colors, smooth=smooth)
        mesh.name = name
        if material is None and colors is not None:
            material = Material(color=1)
        return self.add_object(mesh, material, transform=transform, name=name)

    def add_volume(
        self, medium: Medium, *, transform: ArrayLike | None = None, name: str = ""
    ) -> Object:
        """Adds an invisible box that holds a medium: that around its grids, or the unit cube."""
        material = Material("boundary", name=name, interior=expect(medium, Medium))
        return self.add_mesh(medium._corners(), BOX_FACES, material, transform=transform, name=name)

    def add_object(
        self,
        shape: Shape,
        material: Material | None = None,
        *,
        transform: ArrayLike | None = None,
        name: str = "",
    ) -> Object:
        """Adds an instance of a mesh, of curves or of points, or an exact shape of radius 1.

        A "sphere" lies about the origin, a "disk" faces +Z there, and an open "cylinder" runs from
        z = 0 to 1. With no material, it gets a light grey one of its own.
        """
        parts: list[_weft.Handle | str] = []
        try:
            parts.append(form := enlist_shape(self._catalog, shape))
            parts.append(
                surface := enlist_material(
                    self._catalog, Material() if material is None else material
                )
            )
            native = _weft.Object(form, surface)
            if transform is not None:
                native.set_transform(_arrays.matrix(transform))
            return self._catalog.item(Object, self._catalog.insert(name, native))
        except BaseException:
            self._catalog.sweep(*parts)
            raise

    def add_model(
        self,
        model: Scene | Path,
        *,
        transform: ArrayLike | None = None,
        movable: bool = True,
        name: str = "",
    ) -> Model:
        """Adds all that a scene or a file holds, but for its environment and its settings."""
        source = Scene.load(model) if isinstance(model, str | os.PathLike) else model
        native = _weft.Model(expect(source, Scene)._native, movable)
        if transform is not None:
            native.set_transform(_arrays.matrix(transform))
        return self._catalog.item(Model, self._catalog.insert(name or source.name, native))

    def add(self, item: Loose, name: str | None = None) -> Loose:
        """Adds a light, or a camera, material or shape for later use, and returns it."""
        if not isinstance(item, Light | Camera | Material | Mesh | Curves | Points):
            raise TypeError(f"expected a Light, Camera, Material or shape, not {item!r}")
        if isinstance(item, Camera) and self._camera.holds(item):
            self._camera.vacate()
            self._native.use_camera(self._catalog.add(item))
        self._catalog.add(item)
        if name is not None:
            item.name = name
        return item

    def remove(self, item: Item[Any]) -> None:
        """Removes an item, unless another uses it.

        The meshes and materials that came in with an object go with the last that uses them.
        """
        handle = self._catalog.handle_of(item)
        primitives = item._read().primitives() if isinstance(item, Object) else []
        self._catalog.remove(handle)
        self._catalog.sweep(*(part for primitive in primitives for part in primitive))

    def set_transforms(self, objects: Iterable[Object], transforms: ArrayLike) -> None:
        """Moves many objects at once, to an array of the shape (N, 4, 4). It beats a loop."""
        moved = self._moved = self._moved.of(objects)
        array = _arrays.doubles(transforms, (len(moved.items), 4, 4), "transforms")
        self._native.set_transforms(moved.handles, array)

    def set_colors(self, materials: Iterable[Material], colors: ArrayLike) -> None:
        """Gives many materials a plain colour at once, from an array of the shape (N, 3)."""
        colored = self._colored = self._colored.of(materials)
        array = _arrays.doubles(colors, (len(colored.items), 3), "colors")
        self._native.set_colors(colored.handles, array)
        for index in colored.shared:
            colored.items[index].color = array[index]

    @property
    def objects(self) -> Items[Object]:
        """Its objects, in the order of their ids. With their names and bounds, the table of ids."""
        return Items(self._catalog, Object)

    @property
    def materials(self) -> Items[Material]:
        """Its materials."""
        return Items(self._catalog, Material)

    @property
    def meshes(self) -> Items[Mesh]:
        """Its meshes."""
        return Items(self._catalog, Mesh)

    @property
    def textures(self) -> Textures:
        """The pictures that its file brought, by name. Assigning one changes all that show it."""
        return Textures(self._catalog)

    @property
    def lights(self) -> Items[Light]:
        """Its lights, without glowing objects."""
        return Items(self._catalog, Light)

    @property
    def cameras(self) -> Items[Camera]:
        """The cameras to choose from."""
        return Items(self._catalog, Camera)

    @property
    def models(self) -> Items[Model]:
        """The scenes that have been added to it."""
        return Items(self._catalog, Model)

    @property
    def camera(self) -> Camera:
        """The camera that renders."""
        return self._camera.get()

    @camera.setter
    def camera(self, camera: Camera) -> None:
        if isinstance(camera, Camera) and (handle := camera._handle_in(self._catalog)):
            self._camera.vacate()
            self._native.use_camera(handle)
        else:
            self._camera.put(camera)

    def framed(self, camera: Camera, size: ArrayLike) -> Camera:
        """A camera that faces as this one, moved until all shapes fill a frame of this size."""
        viewpoint = expect(camera, Camera)._read()
        return Camera._of(self._native.framed(viewpoint, _arrays.frame_size(size)))

    def views(
        self, count: int, size: ArrayLike = (1, 1), *, elevations: ArrayLike | None = None
    ) -> list[Camera]:
        """Cameras spread evenly around the shapes, which each sees whole in a frame of this size.

        They have the lens of the scene's camera. `elevations` are the lowest and the highest, in
        degrees; by default they cover the sphere, or what is above the ground.
        """
        band = None if elevations is None else _arrays.spread(elevations, "the elevations", 2)
        views = self._native.views(_arrays.whole(count, "count"), band, _arrays.frame_size(size))
        return [Camera._of(view) for view in views]

    @property
    def environment(self) -> Environment | None:
        """The light from infinitely far away."""
        return None if self._native.environment() is None else self._environment.get()

    @environment.setter
    def environment(self, environment: Environment | None) -> None:
        if environment is None:
            self._environment.vacate()
            self._native.set_environment(None)
        else:
            self._environment.put(environment)

    @property
    def medium(self) -> Medium | None:
        """What fills all space outside the bodies. An endless one hides suns and environments."""
        return Medium._of(self._native.medium())

    @medium.setter
    def medium(self, medium: Medium | None) -> None:
        self._native.set_medium(native_medium(medium))

    def set_sky(self, elevation: float = 35, azimuth: float = -40, haze: float = 1) -> None:
        """Replaces the environment by a clear sky and its sun, in units of 2¹⁵ cd/m².

        The angles are the sun's, in degrees, with the azimuth from +Z towards +X. A haze of 0 is
        pure air and 10 a hazy day. The sun turns and dims with the environment.
        """
        self._environment.vacate()
        self._native.set_sky(elevation, azimuth, haze)
        sky = self._environment.get()
        sky.radiance = sky.radiance / 2**15

    def pose(self, seconds: float) -> None:
        """Moves all that is animated to where it is at this time."""
        self._native.pose(_arrays.number(seconds, "the time"))

    @property
    def shutter(self) -> tuple[float, float]:
        """When the shutter opens and closes, in seconds after the scene's moment.

        Assign both, or just its length. Whatever moves meanwhile is blurred; 0 keeps all sharp.
        """
        opens, closes = self._native.shutter()
        return opens, closes

    @shutter.setter
    def shutter(self, shutter: ArrayLike) -> None:
        self._native.set_shutter(*shutter_times(shutter))

    @property
    def duration(self) -> float:
        """The seconds until its animations have ended."""
        return self._native.duration()

    @property
    def animations(self) -> list[str]:
        """The names of its animations, for `Scene.load`."""
        return self._native.animations()

    @property
    def variants(self) -> list[str]:
        """The names of its material variants, for `Scene.load`."""
        return self._native.variants()

    @property
    def bounds(self) -> Doubles | None:
        """The lowest and the highest corner of the box around all objects, (2, 3)."""
        boxes = np.array([box for each in self.objects if (box := each.bounds) is not None])
        return _arrays.frozen([boxes[:, 0].min(0), boxes[:, 1].max(0)]) if boxes.size else None

    @property
    def name(self) -> str:
        """Its file's name without the extension."""
        return self._native.name()

    @property
    def sources(self) -> list[pathlib.Path]:
        """Every file that was read for it."""
        return self._native.sources()

    def __repr__(self) -> str:
        return f"<weft.Scene {self.name!r}: {len(self.objects)} objects, {len(self.lights)} lights>"
