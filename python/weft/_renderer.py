"""One scene on one device."""

from __future__ import annotations

import atexit
import functools
import json
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, NoReturn, TypeAlias, Unpack

from . import _arrays, _options, _weft
from ._arrays import Path
from ._camera import Camera
from ._errors import DeviceError, expect
from ._frame import PICTURES, Frame
from ._options import Fields, Keywords, Options
from ._scene import Scene
from ._stage import Stage, StageFrame

Backend: TypeAlias = Literal["auto", "optix", "cuda", "cpu"]

SHORT_VIEW = 0.25
"""In seconds."""


@functools.cache
def open_device(backend: Backend, gpu: int) -> _weft.Device:
    """Renderers on one device share its compiled kernels and its threads."""
    device = _weft.Device(backend, gpu)
    # Python may end without dropping it, as when a daemon thread holds a renderer.
    atexit.register(device.finish_compiling)
    return device


class Span(NamedTuple):
    """Something that a stream did, in seconds since the renderer was made."""

    name: str
    on_post_stream: bool
    start: float
    end: float


class Renderer(Options):
    """Renders a scene, as it is at each call, on the GPU of this index or on the CPU.

    The keywords set the attributes of their names. The GIL is released while it works, and Ctrl-C
    stops it. Calls from several threads take turns.

        renderer = weft.Renderer(scene, size=(640, 480), denoiser="auto")
        renderer.render(spp=16).save("picture.png")
    """

    __slots__ = (
        "__weakref__",
        "_device",
        "_film",
        "_gpu",
        "_last",
        "_lock",
        "_native",
        "_scene",
        "_stages",
    )

    def __init__(
        self, scene: Scene, *, backend: Backend = "auto", gpu: int = 0, **options: Unpack[Keywords]
    ) -> None:
        self._overrides = _options.encode(options)
        self.scene = scene
        self._gpu = _arrays.whole(gpu, "the GPU's index")
        self._device = open_device(backend, self._gpu)
        overrides = _options.serialise(self._overrides)
        self._native = _weft.Renderer(self._device, scene._native, overrides)
        self._stages: dict[str, Stage] = {}
        self._lock = threading.Lock()
        self._film = object()
        # The last film's overrides, also serialised. In a loop only the seed tends to change.
        self._last = self._overrides, overrides

    @property
    def scene(self) -> Scene:
        """What it renders. Assigning another scene is far quicker than making another renderer."""
        return self._scene

    @scene.setter
    def scene(self, scene: Scene) -> None:
        self._scene = expect(scene, Scene, "Scene.load reads a file")
        scene._native.reframe(self.size)

    @property
    def backend(self) -> str:
        """The backend in use: "optix", "cuda" or "cpu"."""
        return self._device.backend()

    @property
    def device(self) -> str:
        """The GPU's name, or a description of the CPU."""
        return self._device.name()

    @property
    def fallback_reason(self) -> str | None:
        """Why "auto" passed over the backends that it would have preferred."""
        return self._device.reason()

    def render(
        self,
        spp: int | None = None,
        *,
        noise: float | None = None,
        time: float | None = None,
        aovs: Iterable[str] = (),
        camera: Camera | None = None,
        flow_to: Scene | Camera | None = None,
        **options: Unpack[Keywords],
    ) -> Frame:
        """Renders a new picture until the first limit is reached; with none, the scene's.

        spp: the samples a pixel or, with another limit, the most.
        noise: a pixel stops at this relative error, such as 0.02.
        time: the most seconds.
        aovs: further layers, of `weft.AOVS`.
        flow_to: what "hit_flow" leads to: a camera, or an earlier or later `copy` of the scene.
        camera, and any attribute such as `seed`: for this render alone.

        A small picture with a fixed `spp` is returned while the device still works on it, so the
        next can be prepared meanwhile. Whatever reads the frame waits for it.
        """
        layers, extra = _layers(aovs), _options.encode_with_limits(options, spp, noise, time)
        with self._lock:
            self._start(None if camera is None else _viewpoint(camera), extra)
            if flow_to is not None:
                target = flow_to._native if isinstance(flow_to, Scene) else _viewpoint(flow_to)
                self._native.set_motion(self._scene._native, target)
            submitted = self._native.submit(layers)
            return self._advance(layers, None) if submitted is None else Frame(submitted, layers)

    def progressive(
        self,
        spp: int | None = None,
        *,
        noise: float | None = None,
        time: float | None = None,
        aovs: Iterable[str] = (),
        camera: Camera | None = None,
        interval: float = 0.1,
        **options: Unpack[Keywords],
    ) -> Iterator[Frame]:
        """Like `render`, but yields a frame every `interval` seconds, and last the finished one.

        The look may be changed between frames. Leaving the loop abandons the render.
        """
        layers, extra = _layers(aovs), _options.encode_with_limits(options, spp, noise, time)
        interval = max(_arrays.number(interval, "the interval"), 0)
        with self._lock:
            film = self._start(None if camera is None else _viewpoint(camera), extra)
        while True:
            with self._lock:
                if self._film is not film:
                    raise RuntimeError("the renderer has begun another picture since this one")
                self._native.set_look(self._scene._native, self._serialised(extra))
                frame = self._advance(layers, interval)
            yield frame
            if frame.stats.stop_reason is not None:
                return

    def render_views(
        self,
        cameras: Iterable[Camera],
        spp: int | None = None,
        *,
        noise: float | None = None,
        time: float | None = None,
        aovs: Iterable[str] = (),
        **options: Unpack[Keywords],
    ) -> list[Frame]:
        """The frames that `render` would give for each camera, with their work overlapped.

        All stay in the device's memory, so give it a batch at a time.
        """
        layers, extra = _layers(aovs), _options.encode_with_limits(options, spp, noise, time)
        viewpoints = [_viewpoint(camera) for camera in cameras]
        frames: list[Frame] = []
        with self._lock, self._watching_stages():
            # Views that can be queued whole overlap best that way.
            while viewpoints:
                self._start(viewpoints[0], extra)
                if (submitted := self._native.submit(layers)) is None:
                    break
                frames.append(Frame(submitted, layers))
                del viewpoints[0]
            # Long views fill the device by themselves, and Ctrl-C must reach into them.
            while viewpoints and not (frames and frames[-1].stats.seconds < SHORT_VIEW):
                self._start(viewpoints.pop(0), extra)
                frames.append(self._advance(layers, None))
            rest = self._native.views(self._scene._native, viewpoints, layers) if viewpoints else []
        return frames + [Frame(frame, layers) for frame in rest]

    def save_views(
        self,
        cameras: Iterable[Camera],
        outputs: Path | Iterable[Path],
        spp: int | None = None,
        *,
        noise: float | None = None,
        time: float | None = None,
        aovs: Iterable[str] = (),
        fps: float = 24,
        save_cameras: Path | None = None,
        skip_existing: bool = False,
        **options: Unpack[Keywords],
    ) -> None:
        """Renders each camera to files, as `weft render --cameras` does, while threads write them.

        In each of `outputs`, `####` stands for the camera's number from 0. Folders are made as they
        are needed. A video's name, such as "path.mp4", gets all of them, at `fps` frames a second.
        `save_cameras` is a `transforms.json` to write for nerfstudio.
        """
        order = {
            "cameras": [_viewpoint(camera) for camera in cameras],
            "turntable": None,
            "save_cameras": save_cameras,
            "skip_existing": skip_existing,
        }
        extra = _options.encode_with_limits(options, spp, noise, time)
        self._save(order, outputs, aovs, fps, extra)

    def save_animation(
        self,
        outputs: Path | Iterable[Path],
        spp: int | None = None,
        *,
        noise: float | None = None,
        time: float | None = None,
        aovs: Iterable[str] = (),
        fps: float = 24,
        turntable: int | None = None,
        skip_existing: bool = False,
        **options: Unpack[Keywords],
    ) -> None:
        """Renders the scene's animation or, in `turntable` frames, one turn about the vertical.

        `outputs` are as for `save_views`: numbered files, or a video such as "spin.mp4".
        """
        order = {
            "cameras": None,
            "turntable": None if turntable is None else _arrays.whole(turntable, "turntable"),
            "save_cameras": None,
            "skip_existing": skip_existing,
        }
        extra = _options.encode_with_limits(options, spp, noise, time)
        self._save(order, outputs, aovs, fps, extra)

    def _save(
        self,
        order: Mapping[str, object],
        outputs: Path | Iterable[Path],
        aovs: Iterable[str],
        fps: float,
        extra: dict[str, Fields],
    ) -> None:
        order = {
            **order,
            "outputs": [outputs] if isinstance(outputs, str | os.PathLike) else list(outputs),
            "aovs": _layers(aovs),
            "fps": _arrays.number(fps, "the frame rate"),
            "overrides": self._serialised(extra),
            "stages": [(name, stage.run) for name, stage in self._stages.items()],
        }
        with self._lock, self._watching_stages():
            _weft.save_views(self._device, self._scene._native, order)

    def add_stage(self, function: Callable[[StageFrame], Any], name: str | None = None) -> None:
        """Runs a function on each frame, after the denoiser and before tone mapping.

        It returns the new colour, (height, width, 3), or changes the frame's in place. On a GPU it
        queues its kernels on weft's post stream, which is current for PyTorch and CuPy, and should
        not wait for them. It must not use the renderer. What it raises, `render` raises.

        Stages run in order, and one replaces another of its name, which the timeline shows.
        """
        if not callable(function):
            raise TypeError(f"a stage must be callable, not {function!r}")
        name = name or str(getattr(function, "__name__", type(function).__name__))
        stage = Stage(function, self._gpu)
        with self._lock:
            # The garbage collector would not see a cycle that led through Rust.
            self._native.add_stage(name, functools.partial(_run_stage, weakref.ref(stage)))
            self._stages[name] = stage

    def remove_stage(self, name: str) -> None:
        """Takes the stage of this name out of later frames."""
        with self._lock:
            del self._stages[name]
            self._native.remove_stage(name)

    def take_timeline(self, save_to: Path | None = None) -> list[Span]:
        """What the two streams have done since the last call, also as a trace file for Perfetto."""
        with self._lock:
            return [Span(*span) for span in self._native.take_timeline(save_to)]

    def _start(self, camera: _weft.Camera | None, extra: dict[str, Fields]) -> object:
        self._film = object()
        overrides = self._overrides | extra
        seed = overrides.pop("seed", {}).get("seed")
        if overrides != self._last[0]:
            self._last = overrides, _options.serialise(overrides)
        self._native.start(self._scene._native, camera, self._last[1], seed)
        return self._film

    def _advance(self, layers: list[str], seconds: float | None) -> Frame:
        with self._watching_stages():
            return Frame(self._native.advance(layers, seconds), layers)

    @contextmanager
    def _watching_stages(self) -> Iterator[None]:
        """Raises what a stage has raised, in place of the error that weft makes of it."""
        try:
            yield
        except DeviceError:
            for stage in self._stages.values():
                if failure := stage.take_failure():
                    raise failure from failure.__cause__
            raise

    def _serialised(self, extra: dict[str, Fields]) -> str:
        return _options.serialise(self._overrides | extra)

    def _fields(self) -> Fields:
        fields: Fields = json.loads(
            _weft.Renderer.options(self._scene._native, self._serialised({}))
        )
        return fields

    def _override(self, overrides: dict[str, Fields]) -> None:
        with self._lock:
            self._native.set_look(self._scene._native, _options.serialise(overrides))
            self._overrides = overrides
        self._scene._native.reframe(self.size)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a renderer cannot be pickled; make one in each process that renders")

    def __repr__(self) -> str:
        return "<weft.Renderer {}x{}, {} on {}>".format(*self.size, self.backend, self.device)


def _viewpoint(camera: Camera) -> _weft.Camera:
    return expect(camera, Camera)._read()


def _layers(aovs: Iterable[str]) -> list[str]:
    return [name for name in ([aovs] if isinstance(aovs, str) else aovs) if name not in PICTURES]


def _run_stage(reference: weakref.ref[Stage], *arguments: Any) -> None:
    if stage := reference():
        stage.run(*arguments)
