"""The window of `weft view`, under Xvfb."""

import os
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from harness import (
    OUTLINE,
    PATIENCE,
    Case,
    Pixels,
    count,
    difference,
    middle_of,
    pixels,
    read_errors_until,
    read_picture,
    share_of,
    sleeps,
    stop,
    touches_edge,
    wait_for,
    wait_until_asleep,
)
from PIL import ImageGrab

from scenes import BLUE, GREEN, PLANK, RED, scene_with_ball

# From src/viewer/window: the panels' sizes, and the colours of a finished render and of messages.
PANEL, STRIP = 300, 100
FINISHED, FAULT = (0x6F, 0xCF, 0x8F), (0x6B, 0x22, 0x29)
NOTICE = (0x1B, 0x1D, 0x22)
# From src/viewer: the colour of denoising in the timeline.
DENOISING = (0xF0, 0x8A, 0x3C)


class Window(Case):
    def setUp(self) -> None:
        super().setUp()
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"]
        server = subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, text=True)
        self.addCleanup(stop, server)
        assert server.stdout
        self.display = f":{server.stdout.readline().strip()}"

    def open(self, *options: str, scale: int = 1) -> None:
        self.scale = scale
        self.viewer = self.start(
            "view", "ball.toml", *options, DISPLAY=self.display, WINIT_X11_SCALE_FACTOR=str(scale)
        )
        self.window = self.xdotool("search", "--sync", "--name", "ball").strip()
        self.xdotool("windowfocus", "--sync", self.window)

    def xdotool(self, *arguments: object) -> str:
        command = ["xdotool", *map(str, arguments)]
        environment = os.environ | {"DISPLAY": self.display}
        return subprocess.check_output(command, env=environment, text=True, timeout=PATIENCE)

    def whole(self) -> Pixels:
        lines = self.xdotool("getwindowgeometry", "--shell", self.window).split()
        box = {name: int(value) for name, value in (line.split("=") for line in lines)}
        screen = ImageGrab.grab(xdisplay=self.display)
        right = min(box["X"] + box["WIDTH"], screen.width)
        bottom = min(box["Y"] + box["HEIGHT"], screen.height)
        return pixels(screen.crop((box["X"], box["Y"], right, bottom)))

    def screen(self) -> tuple[Pixels, Pixels]:
        """The view, and the panel beside it."""
        upper = self.whole()[: -STRIP * self.scale]
        return upper[:, : -PANEL * self.scale], upper[:, -PANEL * self.scale :]

    def click(self, x: float, y: float) -> None:
        self.xdotool("mousemove", "--window", self.window, int(x), int(y), "sleep", 0.3, "click", 1)

    def saved_view(self, number: int) -> dict[str, Any]:
        return tomllib.loads(self.save("ctrl+shift+s", f"ball-{number:03}.toml").read_text())

    def finished(self, unlike: Pixels | None = None) -> Pixels:
        """Waits for a finished picture that differs from the given one."""

        def is_there() -> bool:
            view, panel = self.screen()
            return count(FINISHED, panel) > 200 and (unlike is None or difference(view, unlike) > 2)

        # Over the picture, the pointer would bring up a pixel's figures.
        self.xdotool("mousemove", 1279, 799)
        wait_for("a finished picture", lambda: sleeps(self.viewer) and is_there())
        return self.screen()[0]

    def save(self, keys: str, name: str) -> Path:
        self.xdotool("key", keys)
        wait_for(name, (self.folder / name).exists)
        return self.folder / name

    def wait_for_ball(self, color: int) -> None:
        wait_for("the ball's colour", lambda: share_of(color, self.screen()[0]) > 0.02)

    def test_looking_around_and_saving(self) -> None:
        self.open()
        first = self.finished()
        self.assertGreater(share_of(RED, first), 0.02)
        # It has been refined as far as an offline render is.
        self.assertLess(difference(first, self.render(self.scene)), 0.1)
        wait_until_asleep(self.viewer)

        self.xdotool("mousemove", "--window", self.window, 100, 100, "mousedown", 1)
        for _ in range(4):
            self.xdotool("mousemove_relative", 12, 2, "sleep", 0.05)
        self.xdotool("mouseup", 1)
        dragged = self.finished(unlike=first)

        # As when a corner is dragged: sizes change faster than frames are drawn.
        for step in range(1, 41):
            self.xdotool("windowsize", self.window, 540 + 2 * step, 320 + step)
        self.xdotool("windowunmap", "--sync", self.window, "windowmap", "--sync", self.window)
        self.xdotool("windowfocus", "--sync", self.window)
        resized = self.finished(unlike=dragged)
        self.assertEqual(resized.shape[:2], (360 - STRIP, 620 - PANEL))

        self.assertLess(difference(resized, read_picture(self.save("ctrl+s", "ball-001.png"))), 0.1)
        view = self.save("ctrl+shift+s", "ball-001.toml")
        self.assertLess(difference(resized, self.render(view)), 0.1)
        self.save("ctrl+s", "ball-002.png")
        self.xdotool("key", "ctrl+e", "ctrl+q")
        self.assertEqual(self.viewer.wait(PATIENCE), 0)
        self.assertEqual((self.folder / "ball-001.exr").read_bytes()[:4], b"v/1\x01")

    def test_an_object_is_dragged_and_hidden_and_quitting_saves_what_is_not_undone(self) -> None:
        self.open()
        first = self.finished()
        (across, down), (height, width) = middle_of(RED, first), first.shape[:2]
        self.click(across * width, down * height)
        wait_for("the outline", lambda: count(OUTLINE, self.screen()[0]) > 100)
        self.xdotool("mousedown", 1)
        for _ in range(4):
            self.xdotool("sleep", 0.1, "mousemove_relative", "--", -10, 0)
        self.xdotool("sleep", 0.1, "mouseup", 1, "sleep", 0.3, "key", "v", "Escape")
        wait_for("the ball to go", lambda: share_of(RED, self.screen()[0]) == 0)
        self.xdotool("key", "ctrl+z")
        wait_for("the notice", lambda: count(NOTICE, self.screen()[0]) > 100)
        self.wait_for_ball(RED)
        wait_for("the notice to go", lambda: count(NOTICE, self.screen()[0]) == 0)
        moved = self.finished()
        self.assertAlmostEqual((across - middle_of(RED, moved)[0]) * width, 40, delta=5)

        self.xdotool("key", "ctrl+q")
        wait_for("the question", lambda: count(FINISHED, self.whole()) == 0)
        self.xdotool("key", "Return")
        self.assertEqual(self.viewer.wait(PATIENCE), 0)
        self.assertLess(difference(moved, self.render(self.folder / "ball-001.toml")), 0.1)
        self.assertEqual(self.scene.read_text(), scene_with_ball(RED))

    def test_the_wheel_the_flight_keys_and_the_panel(self) -> None:
        self.open()
        first = self.finished()
        ball = share_of(RED, first)
        self.xdotool("mousemove", "--window", self.window, 80, 100, "click", "--repeat", 3, 5)
        self.assertLess(share_of(RED, self.finished(unlike=first)), 0.7 * ball)

        self.xdotool("key", "r", "keydown", "w")
        wait_for("the ball to come near", lambda: share_of(RED, self.screen()[0]) > 1.2 * ball)
        self.xdotool("keyup", "w", "key", "r")
        wait_for("the first view", lambda: difference(first, self.screen()[0]) < 0.1)

        exposure_slider = (first.shape[1] + 150, 183)
        self.xdotool("mousemove", "--window", self.window, *exposure_slider, "mousedown", 1)
        wait_for("a darker picture", lambda: self.screen()[0].mean() < 0.7 * first.mean())

    def test_reloading_and_opening_on_a_dense_screen(self) -> None:
        self.open(scale=2)
        self.wait_for_ball(RED)
        self.scene.write_text("version = 1\nshapes = 3\n")
        wait_for("the error", lambda: count(FAULT, self.screen()[0]) > 1000)
        read_errors_until(self.viewer, "error: ball.toml")
        self.scene.write_text(scene_with_ball(GREEN))
        self.wait_for_ball(GREEN)
        wait_for("the error to go", lambda: count(FAULT, self.screen()[0]) == 0)

        (self.folder / "other.toml").write_text(scene_with_ball(BLUE))
        self.xdotool("key", "ctrl+o")
        wait_for("the dialog", lambda: sleeps(self.viewer))
        self.xdotool("type", "other.toml")
        self.xdotool("key", "Return")
        self.wait_for_ball(BLUE)
        saved = read_picture(self.save("ctrl+s", "other-001.png"))
        self.assertEqual(saved.shape, self.screen()[0].shape)

    def test_a_wide_model_is_framed_and_hidden_panels_keep_its_picture(self) -> None:
        self.scene.write_text(PLANK)
        self.open()
        self.xdotool("windowsize", self.window, 480, 320)
        wait_for("the new size", lambda: self.whole().shape[:2] == (320, 480))
        view = self.finished()
        self.assertGreater(share_of(RED, view), 0.01)
        self.assertFalse(touches_edge(RED, view))
        self.xdotool("key", "t")
        wait_for("the panels to go", lambda: count(FINISHED, self.whole()) == 0)
        self.assertEqual(self.saved_view(1)["render"]["size"], [480 - PANEL, 320 - STRIP])

    def test_a_given_size_holds_and_a_drag_stays_above_the_floor(self) -> None:
        self.open("--size", "60x40")
        self.finished()
        self.xdotool("mousemove", "--window", self.window, 90, 140, "mousedown", 1)
        for _ in range(4):
            self.xdotool("sleep", 0.1, "mousemove_relative", "--", 0, -25)
        self.xdotool("mouseup", 1)
        self.finished()
        view = self.saved_view(1)
        self.assertEqual(view["render"]["size"], [60, 40])
        self.assertTrue(0 < view["camera"]["position"][1] < 1, view["camera"])

    def test_a_small_window_has_the_timeline_and_a_dropdown_leaves_the_keys(self) -> None:
        self.open("--size", "60x40")
        view = self.finished()
        post_lane = self.whole()[-STRIP:][52:70]
        self.assertGreater(count(DENOISING, post_lane), 0)
        # The first option of the list of views is chosen again, and then the heat map by its key.
        for height in (158, 187):
            self.click(view.shape[1] + 180, height)
        self.xdotool("sleep", 0.3, "key", "8")
        legend = self.finished(unlike=view)[36, 20:160]
        self.assertGreater(legend[-1].sum() - legend[0].sum(), 400)

    def test_without_a_display_or_vulkan_it_points_to_the_server(self) -> None:
        no_driver = {"DISPLAY": self.display, "VK_ICD_FILENAMES": str(self.folder / "none.json")}
        for environment, lack in (({}, "no display"), (no_driver, "no Vulkan")):
            status, message = self.finish("view", "ball.toml", **environment)
            self.assertEqual(status, 1, message)
            self.assertRegex(message, f"{lack}.*weft serve")
