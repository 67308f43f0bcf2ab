"""Drives the page of `weft serve` in headless Chromium, as a user would."""

import atexit
import base64
import functools
import io
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from harness import PATIENCE, Case, Pixels, difference, pixels, wait_for
from PIL import Image
from playwright.sync_api import Browser, FloatRect, Page, expect, sync_playwright

Point = tuple[float, float]

# Chromium must not try to reach anything by itself.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The labels that are cut by their own box or the page's edge, or that run into another.
SPOILT_LABELS = """() => {
  const labels = [...document.querySelectorAll("dt, dd, figcaption, li, .row > span, button")]
    .filter((label) => label.checkVisibility() && label.firstChild?.nodeType === Node.TEXT_NODE)
    .map((label) => {
      const text = new Range();
      text.selectNodeContents(label);
      return { label, box: text.getBoundingClientRect(), panel: label.closest("aside, footer") };
    });
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  return labels
    .filter(({ label, box, panel }) =>
      box.right > Math.min(innerWidth, label.getBoundingClientRect().right + 0.5)
      || labels.some((it) => it.label !== label && it.panel === panel && meet(it.box, box)))
    .map(({ label }) => label.textContent);
}"""
# Waits for the frame with which a new layout is reported, and then for a command that does nothing.
CATCH_UP = """async (patience) => {
  const deadline = performance.now() + patience;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  send({ "offer-size": [0, 0] });
  while (commands.obeyed < commands.sent) {
    if (performance.now() > deadline) throw new Error("the server has not obeyed");
    await new Promise((done) => setTimeout(done, 10));
  }
}"""
FINISHED_PICTURE = """() => /Converged|Finished/.test(document.getElementById("status").textContent)
  && document.getElementById("picture").toDataURL()"""
expect.set_options(timeout=PATIENCE * 1000)


@functools.cache
def shared_browser() -> Browser:
    """Starting Chromium takes longer than most tests, so all of them share one."""
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


def decode(url: str) -> Pixels:
    """The pixels of a canvas's data URL."""
    return pixels(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


class PageCase(Case):
    """Has a page, in which no script may fail and which may reach only this machine."""

    def setUp(self) -> None:
        super().setUp()
        self.faults: list[str] = []
        self.requests: list[str] = []
        self.page = self.new_page(740, 320)

    def tearDown(self) -> None:
        self.assertEqual(self.faults, [])
        hosts = {urlsplit(url.removeprefix("blob:")).hostname for url in self.requests}
        self.assertEqual(hosts, {"127.0.0.1"})

    def new_page(self, width: int, height: int) -> Page:
        browser = shared_browser()
        page = browser.new_page(viewport={"width": width, "height": height}, has_touch=True)
        self.addCleanup(page.close)
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("request", lambda request: self.requests.append(request.url))
        return page

    def open(self, *arguments: str) -> Pixels:
        """Serves a scene, opens its page and returns the finished picture."""
        self.url = self.serve(*arguments)
        self.page.goto(self.url)
        return self.finished()

    def canvas(self, selector: str) -> Pixels:
        return decode(self.page.evaluate("it => document.querySelector(it).toDataURL()", selector))

    def picture(self) -> Pixels:
        return self.canvas("#picture")

    def finished(self, unlike: Pixels | None = None) -> Pixels:
        """Waits for a finished picture that differs from the given one."""

        def find() -> str | None:
            url: str = self.page.evaluate(FINISHED_PICTURE)
            if not url or (unlike is not None and difference(decode(url), unlike) <= 2):
                return None
            # The status may still be that of the picture before.
            self.catch_up()
            return url if self.page.evaluate(FINISHED_PICTURE) == url else None

        return decode(wait_for("a finished picture", find))

    def catch_up(self, page: Page | None = None) -> None:
        """Waits until a page shows the effect of all that it has sent."""
        (page or self.page).evaluate(CATCH_UP, PATIENCE * 1000)

    def figure(self, label: str) -> str:
        return self.page.locator(f"#figures dt:text-is('{label}') + dd").text_content() or ""

    def number(self, label: str) -> float:
        return float(self.page.get_by_label(f"{label}, as a number").input_value())

    def type_number(self, label: str, value: float) -> None:
        self.page.get_by_label(f"{label}, as a number").fill(str(value))
        self.page.keyboard.press("Enter")

    def choice(self, label: str) -> str:
        return self.page.get_by_label(label, exact=True).input_value()

    def download(self, button: str) -> Path:
        with self.page.expect_download() as pending:
            self.press(button)
        path = self.folder / pending.value.suggested_filename
        pending.value.save_as(path)
        return path

    def box(self, selector: str) -> FloatRect:
        box = self.page.locator(selector).bounding_box()
        assert box, f"{selector} is not shown"
        return box

    def point(self, shares: Point) -> Point:
        """Where on the page these shares of the picture's width and height are."""
        box = self.box("#picture")
        return box["x"] + shares[0] * box["width"], box["y"] + shares[1] * box["height"]

    def drag(self, start: Point, end: Point) -> None:
        """Drags with the mouse between two points, in shares of the picture."""
        start, end = self.point(start), self.point(end)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def focus(self, shares: Point) -> None:
        """Double-clicks, and goes back from the form of the object that this also selects."""
        self.page.mouse.dblclick(*self.point(shares))
        expect(self.page.locator("#tools")).to_be_visible()
        self.press("View")
        expect(self.page.locator("#tools")).to_be_hidden()

    def press(self, button: str) -> None:
        self.page.get_by_role("button", name=button, exact=True).click()

    def touch(self, start: list[Point], *moves: list[Point]) -> None:
        """Puts fingers down, moves them through these places on the page, and lifts them."""
        session = self.page.context.new_cdp_session(self.page)
        steps = [("touchStart", start), *(("touchMove", each) for each in moves), ("touchEnd", [])]
        for kind, fingers in steps:
            if not fingers:
                # Fingers that lift while moving start a fling, and Chromium then swallows a tap.
                self.page.wait_for_timeout(150)
            points = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
