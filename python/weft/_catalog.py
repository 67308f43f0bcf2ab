"""Which Python object stands for which of a scene's items."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self
from weakref import WeakValueDictionary

from . import _weft
from ._errors import SettingError
from ._items import Item, Kind, Listed

STEADY_KINDS = ("Object", "Material", "Mesh")
"""These come and go only by `insert` and `remove`, whereas a sky brings a light with it."""


class Catalog:
    """A native scene, with those of its items that Python holds."""

    def __init__(self, scene: _weft.Scene) -> None:
        self.scene = scene
        self._items: WeakValueDictionary[_weft.Handle, Item[Any]] = WeakValueDictionary()
        # Meshes and materials that came in with an object, and go when no object uses them.
        self._implied: set[_weft.Handle] = set()
        self._listings: dict[str, list[_weft.Handle]] = {}
        self.memberships = 0
        """Counts how often one of its items has joined or left a scene."""

    def handles(self, kind: str) -> list[_weft.Handle]:
        """Those of all items of a kind. They are kept, so that `scene.objects[i]` is quick."""
        if kind not in self._listings or kind not in STEADY_KINDS:
            self._listings[kind] = self.scene.handles(kind)
        return self._listings[kind]

    def insert(self, name: str, native: object) -> _weft.Handle:
        """Adds a native item to the scene."""
        self._listings.clear()
        return self.scene.add(name, native)

    def item(self, kind: type[Kind], handle: _weft.Handle) -> Kind:
        """The one Python object for a handle."""
        item = self._items.get(handle)
        if not isinstance(item, kind):
            item = self._items[handle] = kind._of(None)
            item._join(self, Listed(handle))
        return item

    def find(self, kind: str, name: str) -> _weft.Handle:
        """The first item of this name."""
        try:
            return self.scene.find(kind, name)
        except SettingError as error:
            raise KeyError(str(error)) from None

    def add(self, item: Item[Any], *, implied: bool = False) -> _weft.Handle:
        """Lists an item, unless it is listed already."""
        handle = item._handle_in(self)
        if handle is None:
            item._check_portable()
            handle = self.insert(item.name, item._read())
            self._items[handle] = item
            item._join(self, Listed(handle))
            if implied:
                self._implied.add(handle)
        elif not implied:
            self._implied.discard(handle)
        return handle

    def handle_of(self, item: Item[Any]) -> _weft.Handle:
        """The handle of an item that must be in this scene."""
        if not isinstance(item, Item):
            raise TypeError(f"expected an object or another item of the scene, not {item!r}")
        if (handle := item._handle_in(self)) is None:
            raise SettingError(f"{item!r} is not in this scene")
        return handle

    def remove(self, handle: _weft.Handle) -> None:
        """Removes an item. A mesh, material, light or camera then stands alone again."""
        item = self._items.get(handle)
        name, value = ("", None) if item is None else (item.name, item._read())
        self.scene.remove(handle)
        self._listings.clear()
        self._implied.discard(handle)
        if item is not None:
            del self._items[handle]
            item._name = name
            item._leave(self, None if isinstance(value, _weft.Object | _weft.Model) else value)

    def sweep(self, *parts: _weft.Handle | str) -> None:
        """Removes those of these shapes and materials that were implied and are no longer used."""
        for part in parts:
            if not isinstance(part, str) and part in self._implied:
                with suppress(SettingError):
                    self.remove(part)


class Roster:
    """The items of a scene that a call has named. A loop names the same ones at each step."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._memberships = catalog, catalog.memberships
        self.items: list[Any] = []
        self.handles = _weft.Handles([])
        self.shared: list[int] = []
        """The places in the list of those that are in other scenes too."""

    def of(self, items: Iterable[Item[Any]]) -> Self:
        """That of these items, which must be in the scene: this one, if it still serves."""
        named, catalog = items if type(items) is list else list(items), self._catalog
        if self._memberships == catalog.memberships and named == self.items:
            return self
        roster = type(self)(catalog)
        roster.items = named.copy()
        roster.handles = _weft.Handles([catalog.handle_of(item) for item in named])
        roster.shared = [index for index, item in enumerate(named) if len(item._places) > 1]
        return roster
