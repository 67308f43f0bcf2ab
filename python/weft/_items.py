"""How the things in a scene keep in step with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar, overload
from weakref import WeakKeyDictionary

from . import _weft
from ._errors import SettingError

if TYPE_CHECKING:
    from ._catalog import Catalog

Native = TypeVar("Native")


class Place(Protocol):
    """Where a scene keeps a value."""

    def read(self, scene: _weft.Scene) -> Any:
        """A copy of the value."""

    def write(self, scene: _weft.Scene, value: Any) -> None:
        """Replaces the value."""


class Value(Generic[Native]):
    """Something that stands alone until it is put into a scene, and then lives there.

    Its value is read from the first scene that it joined, and changes go to all of them.
    """

    __slots__ = ("__weakref__", "_alone", "_home", "_places")

    def __init__(self, value: Native | None) -> None:
        self._alone = value
        self._home: Catalog | None = None
        self._places: WeakKeyDictionary[Catalog, Place] = WeakKeyDictionary()

    @classmethod
    def _of(cls, value: Native | None) -> Self:
        made = cls.__new__(cls)
        Value.__init__(made, value)
        return made

    def _join(self, catalog: Catalog, place: Place) -> None:
        self._places[catalog] = place
        if self._home is None:
            self._alone, self._home = None, catalog
        for known in self._places:
            known.memberships += 1

    def _leave(self, catalog: Catalog, value: Native | None) -> None:
        for known in self._places:
            known.memberships += 1
        del self._places[catalog]
        if self._home is catalog:
            self._home = next(iter(self._places), None)
            self._alone = value if self._home is None else None

    def _read(self) -> Native:
        if self._home is not None:
            value: Native = self._places[self._home].read(self._home.scene)
            return value
        if self._alone is None:
            raise SettingError(f"the {type(self).__name__.lower()} has been removed from its scene")
        return self._alone

    @contextmanager
    def _editing(self) -> Iterator[Native]:
        value = self._read()
        yield value
        for catalog, place in self._places.items():
            place.write(catalog.scene, value)


class Listed:
    """The place of an item that a scene lists."""

    __slots__ = ("handle",)

    def __init__(self, handle: _weft.Handle) -> None:
        self.handle = handle

    def read(self, scene: _weft.Scene) -> Any:
        return scene.get(self.handle)

    def write(self, scene: _weft.Scene, value: Any) -> None:
        scene.set(self.handle, value)


class Item(Value[Native]):
    """A value that a scene lists under a name."""

    __slots__ = ("_name",)
    _name: str

    def _handle_in(self, catalog: Catalog | None) -> _weft.Handle | None:
        place = None if catalog is None else self._places.get(catalog)
        return place.handle if isinstance(place, Listed) else None

    def _check_portable(self) -> None:
        """Raises if it makes sense only in the scene that it came from."""

    @property
    def name(self) -> str:
        """What the scene lists it as. Names may be empty, and need not differ."""
        if self._home is not None and (handle := self._handle_in(self._home)):
            return self._home.scene.name_of(handle)
        return getattr(self, "_name", "")

    @name.setter
    def name(self, name: str) -> None:
        for catalog in self._places:
            if handle := self._handle_in(catalog):
                catalog.scene.rename(handle, name)
        self._name = name

    def __repr__(self) -> str:
        with suppress(SettingError):
            if self.name:
                return f"<weft.{type(self).__name__} {self.name!r}>"
        return f"<weft.{type(self).__name__}>"


Kind = TypeVar("Kind", bound=Item[Any])


class Items(Sequence[Kind]):
    """A scene's items of one kind, as they were when asked for. Index them by position or name."""

    def __init__(self, catalog: Catalog, kind: type[Kind]) -> None:
        self._catalog, self._kind = catalog, kind
        self._handles = catalog.handles(kind.__name__)

    def __len__(self) -> int:
        return len(self._handles)

    @overload
    def __getitem__(self, key: int | str) -> Kind: ...
    @overload
    def __getitem__(self, key: slice) -> list[Kind]: ...
    def __getitem__(self, key: int | str | slice) -> Kind | list[Kind]:
        if isinstance(key, slice):
            return [self._catalog.item(self._kind, handle) for handle in self._handles[key]]
        if isinstance(key, str):
            return self._catalog.item(self._kind, self._catalog.find(self._kind.__name__, key))
        return self._catalog.item(self._kind, self._handles[key])

    def __contains__(self, sought: object) -> bool:
        return any(sought in (item, item.name) for item in self)

    def __repr__(self) -> str:
        return repr(self[:])
