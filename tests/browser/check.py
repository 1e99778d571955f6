"""Opens the built site in headless Chromium, on WebGL2, and compiles the shaders on WebGPU. `scripts/test-web` runs it."""

import functools
import http.server
import io
import json
import shutil
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

WIDTH, HEIGHT = 1280, 720
PATIENCE_SECONDS = 180
# These are the numbers of scene.rs.
PIXELS_IN_A_UNIT = HEIGHT / 20
KNOT = np.array([(-14, -8), (-3, 2), (-3, -8), (-14, 2), (-8, -10), (-8, 4)])
HALF_WIDTH = 0.75
GROUND, PAINTED = (0, 255, 0), (188, 188, 0)
# Two pixels, on the steepest ground.
MARGIN = 0.13


def picture(page: Page) -> np.ndarray:
    return np.array(Image.open(io.BytesIO(page.screenshot(timeout=1000 * PATIENCE_SECONDS))).convert("RGB"), int)


def wait_for(page: Page, what: str, holds: Callable[[np.ndarray], bool]) -> np.ndarray:
    """Shaders compile over the first frames, so a picture may take some time to come right."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds(shown := picture(page)):
        assert time.monotonic() < deadline, f"never saw {what}"
    print("saw", what)
    return shown


def has_colour(shown: np.ndarray, colour: tuple[int, int, int]) -> np.ndarray:
    return np.abs(shown - colour).max(axis=-1) <= 3


def ground_under_pixels() -> np.ndarray:
    """The (x, z) that each pixel sees. The camera is orthographic, and looks down at 45°."""
    columns, rows = np.meshgrid(np.arange(WIDTH) + 0.5, np.arange(HEIGHT) + 0.5)
    x, down = (columns - WIDTH / 2) / PIXELS_IN_A_UNIT, (rows - HEIGHT / 2) / PIXELS_IN_A_UNIT
    return np.stack([x, down * np.sqrt(2) + np.maximum(4 - np.abs(x - 8), 0)], axis=-1)


def distance_to(line: np.ndarray, points: np.ndarray) -> np.ndarray:
    def to_segment(start: np.ndarray, step: np.ndarray) -> np.ndarray:
        share = np.clip((points - start) @ step / (step @ step), 0, 1)
        return np.linalg.norm(points - start - share[..., None] * step, axis=-1)

    return np.min([to_segment(start, end - start) for start, end in zip(line, line[1:])], axis=0)


def check_scene(page: Page) -> None:
    ground = ground_under_pixels()
    for name, line in [("a knot", KNOT), ("a draped knot", KNOT + (17, 0))]:
        distance = distance_to(line, ground)
        inner, outer = distance < HALF_WIDTH - MARGIN, (HALF_WIDTH + MARGIN < distance) & (distance < 2)
        wait_for(
            page,
            f"{name}, right at all {inner.sum()} pixels inside and {outer.sum()} beside it",
            lambda shown: has_colour(shown, PAINTED)[inner].all() and has_colour(shown, GROUND)[outer].all(),
        )

    on_line = distance_to(np.array([(-14, 9), (2, 9)]), ground) < HALF_WIDTH / 2
    x = ground[on_line][:, 0]

    def phase(shown: np.ndarray) -> float:
        """Where the dashes are in their period. It fails unless they have the right shape there."""
        painted = has_colour(shown, PAINTED)[on_line]
        middle = np.angle(np.exp(0.5j * np.pi * x[painted]).sum()) / (0.5 * np.pi)
        from_middle = np.abs((x - middle + 2) % 4 - 2)
        assert painted[from_middle < 1 - MARGIN].all() and has_colour(shown, GROUND)[on_line][from_middle > 1 + MARGIN].all()
        return float(middle)

    first = phase(wait_for(page, "dashes", lambda shown: has_colour(shown, PAINTED)[on_line].any()))
    wait_for(page, "the dashes move", lambda shown: 0.3 < (phase(shown) - first) % 4 < 3.7)


def check_sweep(page: Page) -> None:
    # These are the numbers of sweep.rs.
    heights = [2, 5, 13, 30, 70, 120, 190, 260, 350, 470, 530, 700, 940, 1300, 1700, 2000]
    hook, half_width = np.array([(-0.5, -0.3), (-0.1, 0.2), (-0.4, 0.25)]), 0.05
    columns, rows = np.meshgrid(np.arange(WIDTH) + 0.5, np.arange(HEIGHT) + 0.5)
    right, down = np.array([columns - WIDTH / 2, rows - HEIGHT / 2]) * np.tan(np.pi / 8) / (HEIGHT / 2)
    for pitch in [90, 75, 45, 20]:
        sin, cos = np.sin(np.radians(pitch)), np.cos(np.radians(pitch))
        depth = sin / np.maximum(sin + down * cos, 1e-6)
        ground = np.stack([-np.abs(right * depth), cos + (down * sin - cos) * depth], axis=-1)
        distance = distance_to(hook, ground)
        inner, outer = distance < 0.75 * half_width, (1.25 * half_width < distance) & (distance < 2 * half_width)
        for index, height in enumerate(heights):
            paint = [PAINTED, (0, 188, 188)][index % 2]
            wait_for(
                page,
                f"both paths whole, in {inner.sum()} pixels, from a height of {height} at {pitch}°",
                lambda shown: has_colour(shown, paint)[inner].all() and has_colour(shown, GROUND)[outer].all(),
            )
            if (pitch, height) != (20, heights[-1]):
                page.locator("canvas").press("Space")


def check_variants(page: Page, folder: Path) -> None:
    """Hands each shader variant to WebGPU's own compiler, which is stricter than naga."""
    compile_all = """async (sources) => {
        const device = await (await navigator.gpu.requestAdapter()).requestDevice();
        const errors = async (code) => (await device.createShaderModule({ code }).getCompilationInfo())
            .messages.filter(({ type }) => type == "error").map(({ lineNum, message }) => `${lineNum}: ${message}`);
        return Promise.all(sources.map(errors));
    }"""
    files = sorted(folder.glob("*.wgsl"))
    uneven = "@fragment fn main(@location(0) x: f32) -> @location(0) f32 { if x > 0 { return dpdx(x); } return x; }"
    refusal, *errors = page.evaluate(compile_all, [uneven, *(file.read_text() for file in files)])
    assert "uniform control flow" in refusal[0], refusal
    assert len(files) > 20 and not any(errors), [(file.name, each) for file, each in zip(files, errors) if each]
    print(f"WebGPU compiled all {len(files)} shader variants")


def check_playground(page: Page) -> None:
    def vivid_pixels(shown: np.ndarray) -> int:
        scene = shown[:, 400:]
        return int((scene.max(axis=-1) > 110).sum())

    def act(action: Callable[[], None]) -> None:
        action()
        page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")

    before = vivid_pixels(wait_for(page, "the playground's paths", lambda shown: vivid_pixels(shown) > 10_000))
    for action in [lambda: page.mouse.move(220, 83), page.mouse.down, lambda: page.mouse.move(245, 83), page.mouse.up]:
        act(action)
    wait_for(page, "wider paths after a drag of the slider", lambda shown: vivid_pixels(shown) > 1.5 * before)

    with page.expect_download(timeout=1000 * PATIENCE_SECONDS) as download:
        act(lambda: page.mouse.move(225, 155))
        # A press that lasted several of these slow frames would be no click.
        act(lambda: page.mouse.click(225, 155))
        act(lambda: None)
        page.keyboard.press("Enter")
    saved = json.loads(Path(download.value.path()).read_text())["paths"]
    original = json.loads(Path("assets/playground.paths.json").read_text())["paths"]
    assert download.value.suggested_filename == "playground.paths.json"
    assert [path["points"] for path in saved] == [path["points"] for path in original]
    factors = [new["width"] / old["width"] for new, old in zip(saved, original, strict=True)]
    assert factors[0] > 1.5 and np.allclose(factors, factors[0], rtol=1e-5), factors
    print(f"downloaded {len(saved)} paths, each {factors[0]:.2f} times as wide")


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def main(site: str, variants: str) -> None:
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--enable-unsafe-webgpu", "--disable-background-networking"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        check_variants(page, Path(variants))
        page.close()
        for name, check in [("browser_scene", check_scene), ("browser_sweep", check_sweep), ("playground", check_playground)]:
            page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
            log: list[str] = []
            page.on("console", lambda message: log.append(f"{message.type}: {message.text}"))
            page.on("pageerror", lambda error: log.append(f"error: {error}"))
            try:
                page.goto(f"http://127.0.0.1:{server.server_port}/{name}.html")
                check(page)
            finally:
                page.screenshot(path=f"{site}/{name}.png", timeout=1000 * PATIENCE_SECONDS)
                # Bevy logs its errors as plain lines, and Chromium those of GL as warnings.
                errors = [line for line in log if line.startswith("error") or "ERROR" in line or "GL_INVALID" in line or "WebGL:" in line]
                print(*errors[:20], sep="\n", end="")
            assert not errors and any("WebGL 2.0" in line for line in log), log
            page.close()
    print("The browser test passed.")


if __name__ == "__main__":
    main(*sys.argv[1:])
