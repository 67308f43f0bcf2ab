"""The page of `weft serve`, in headless Chromium."""

import base64
import contextlib
import io
import json
import re
import shutil
import socket
import struct
import threading
from pathlib import Path
from urllib.parse import urlsplit

from harness import (
    GREEN,
    PATIENCE,
    RED,
    Case,
    Pixels,
    difference,
    pixels,
    read_picture,
    scene_with_ball,
    share_of,
    wait_for,
)
from PIL import Image
from playwright.sync_api import expect, sync_playwright

# Chromium must not try to reach anything by itself.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "<img src=x onerror=document.title='broken'>"
FINISHED = re.compile("Converged|Finished")
expect.set_options(timeout=PATIENCE * 1000)


class Tunnel:
    """Forwards another port to the server's, as ssh does, and can lose its connections."""

    def __init__(self, port: int) -> None:
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self.listener.getsockname()[1]
        self.sockets: list[socket.socket] = []
        self.is_up = True
        threading.Thread(target=self.accept, args=(port,), daemon=True).start()

    def accept(self, port: int) -> None:
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                if not self.is_up:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", port))
                self.sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    @staticmethod
    def copy(source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self) -> None:
        self.is_up = False
        for each in self.sockets:
            with contextlib.suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.cut()
        self.listener.close()


class Page(Case):
    def setUp(self) -> None:
        super().setUp()
        chromium = self.enterContext(sync_playwright()).chromium
        browser = chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        self.addCleanup(browser.close)
        self.page = browser.new_page(viewport={"width": 740, "height": 320}, has_touch=True)
        self.page.set_default_timeout(PATIENCE * 1000)
        self.faults: list[str] = []
        self.requests: list[str] = []
        self.page.on("pageerror", lambda error: self.faults.append(error.message))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def tearDown(self) -> None:
        self.assertEqual(self.faults, [])
        hosts = {urlsplit(url.removeprefix("blob:")).hostname for url in self.requests}
        self.assertEqual(hosts, {"127.0.0.1"})

    def picture(self) -> Pixels:
        url = self.page.locator("#picture").evaluate("canvas => canvas.toDataURL()")
        return pixels(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))

    def finished(self, unlike: Pixels | None = None) -> Pixels:
        """Waits for a finished picture that fills the view and differs from the given one."""

        def is_there() -> bool:
            before, box = self.picture(), self.page.locator("#picture").bounding_box()
            assert box
            return (
                before.shape[:2] == (round(box["height"]), round(box["width"]))
                and (unlike is None or difference(before, unlike) > 2)
                and FINISHED.match(self.page.inner_text("#status")) is not None
                # The status may still be that of the picture before.
                and self.page.evaluate("new Promise(done => setTimeout(done, 400, true))")
                and difference(before, self.picture()) == 0
            )

        wait_for("a finished picture", is_there)
        return self.picture()

    def download(self, button: str) -> Path:
        with self.page.expect_download() as pending:
            self.page.get_by_role("button", name=button, exact=True).click()
        path = self.folder / pending.value.suggested_filename
        pending.value.save_as(path)
        return path

    def touch(self, start: list[tuple[int, int]], end: list[tuple[int, int]]) -> None:
        session = self.page.context.new_cdp_session(self.page)
        for kind, fingers in (("touchStart", start), ("touchMove", end), ("touchEnd", [])):
            points = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def test_looking_around_and_downloading(self) -> None:
        page = self.page
        page.goto(self.serve("ball.toml"))
        first = self.finished()
        self.assertGreater(share_of(RED, first), 0.02)
        self.assertRegex(page.inner_text("#figures"), r"Samples a pixel\s+4\.0")

        page.mouse.move(200, 120)
        page.mouse.down()
        page.mouse.move(280, 130, steps=4)
        page.mouse.up()
        dragged = self.finished(unlike=first)
        self.touch([(180, 110), (220, 110)], [(170, 110), (230, 110)])
        pinched = self.finished(unlike=dragged)
        page.set_viewport_size({"width": 760, "height": 300})
        resized = self.finished(unlike=pinched)

        page.get_by_label("Exposure, as a number").fill("-1")
        page.keyboard.press("Enter")
        darker = self.finished(unlike=resized)
        self.assertLess(darker.mean(), 0.85 * resized.mean())
        saved = read_picture(self.download("PNG"))
        self.assertLess(difference(saved, darker), 1.5)
        self.assertLess(difference(saved, self.render(self.download("View"))), 1)
        self.assertEqual(self.download("EXR").read_bytes()[:4], b"v/1\x01")

        page.get_by_label("View", exact=True).select_option("Normal")
        self.assertGreater(share_of(GREEN, self.finished(unlike=darker)), 0.1)

    def test_it_reconnects_and_shows_what_changed_meanwhile(self) -> None:
        url = self.serve("ball.toml")
        port = urlsplit(url).port or 0
        tunnel = self.enterContext(contextlib.closing(Tunnel(port)))
        self.page.goto(url.replace(f":{port}/", f":{tunnel.port}/"))
        first = self.finished()
        tunnel.cut()
        expect(self.page.locator("#offline")).to_contain_text("lost")
        self.scene.write_text(scene_with_ball(GREEN))
        tunnel.is_up = True
        expect(self.page.locator("#offline")).to_be_hidden()
        self.assertGreater(share_of(GREEN, self.finished(unlike=first)), 0.02)

    def test_names_and_errors_stay_text(self) -> None:
        model = self.folder / f"{MARKUP}.gltf"
        model.write_text(json.dumps(named_triangle(MARKUP)))
        self.page.goto(self.serve(model.name, "--spp", "2"))
        good = self.finished()
        expect(self.page.locator("#name")).to_have_text(MARKUP)
        expect(self.page.get_by_label("Variant")).to_contain_text(MARKUP)
        model.write_text("{")
        expect(self.page.locator("#error")).to_contain_text(MARKUP)
        self.assertEqual(difference(good, self.picture()), 0)
        self.assertEqual(self.page.locator("img").count(), 0)
        self.assertEqual(self.page.title(), f"{MARKUP} – weft")


def named_triangle(variant: str) -> dict[str, object]:
    corners = base64.b64encode(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)).decode()
    return {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_variants"],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": variant}]}},
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{corners}"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
