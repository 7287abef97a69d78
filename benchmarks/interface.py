"""Paths through the explorer."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import gcnviz
from benchmarks.inputs import Result, serving, timed
from benchmarks.library import EQ2, Inputs, full_prediction
from gcnviz.views.pictures import chromium, mount
from gcnviz.views.standalone import frozen_state
from gcnviz.views.structure_view import StructureView

# Reading a pixel makes the software renderer finish its frame.
_PIXEL = """(canvas) => { const probe = new OffscreenCanvas(1, 1).getContext("2d");
  probe.drawImage(canvas, 0, 0); probe.getImageData(0, 0, 1, 1); }"""
_RERENDER = f"""async (html) => {{
  document.body.replaceChildren(document.createRange().createContextualFragment(html));
  await $3Dmolpromise;
  ({_PIXEL})(document.querySelector("canvas"));
}}"""


def clicks(inputs: Inputs) -> Iterator[Result]:
    for name, paths in inputs.items():
        for label, model in (("default", None), ("Eq. 2", EQ2)):
            explorer = gcnviz.explore(*paths, model, "cpu")
            pairs = cycle(explorer.prediction.top_pairs(50)[::-1].tolist())
            ours = timed(lambda: explorer.state.select(*next(pairs)), 15)  # noqa: B023
            full = full_prediction(paths, model, 3 if model else 1)
            yield Result(f"Click, {label}", name, ours, "full prediction", full, "2")


def _recolour(browser: Any, paths: list[Path]) -> tuple[float, float]:
    prediction = gcnviz.predict(*paths, EQ2)
    state, page = frozen_state(prediction), browser.new_page()
    scene, schemes = StructureView(state).scene, cycle(["relative exposure", "score"])
    send = mount(page, scene, 760, 480)

    def ours() -> None:
        state.update(colour_by=next(schemes))
        send("colours", "values", "marks")
        page.locator(".gv-pane canvas").evaluate(_PIXEL)

    def theirs() -> None:
        html = prediction.to_py3dmol().write_html()
        # After the first time, the page has the library and need not be sent it again.
        start = html.index("data:text/javascript")
        page.evaluate(_RERENDER, html[:start] + html[html.index("'", start) :])

    recolouring = timed(ours)
    page.evaluate(_RERENDER, prediction.to_py3dmol().write_html())
    rendering = timed(theirs, 3)
    page.close()
    return recolouring, rendering


def recolouring(inputs: Inputs) -> Iterator[Result]:
    with chromium() as browser:
        for name, paths in list(inputs.items())[:2] + list(inputs.items())[-2:]:
            ours, theirs = _recolour(browser, paths)
            yield Result("Recolour", name, ours, "py3Dmol again", theirs, "5")


def _first_picture(browser: Any, address: str, selector: str) -> float:
    times = []
    for _ in range(4):
        page = browser.new_page(viewport={"width": 1440, "height": 900})  # with an empty cache
        times.append(timed(partial(_visit, page, address, selector), 1))
        page.wait_for_timeout(2000)
        page.close()
    return sorted(times[1:])[1]


def _visit(page: Any, address: str, selector: str) -> None:
    page.goto(address, wait_until="commit")
    while not page.locator(selector).count():
        page.wait_for_timeout(10)


def first_picture(inputs: Inputs) -> Iterator[Result]:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        empty = Path(folder, "empty.py")
        empty.write_text("import panel as pn\npn.pane.HTML('<b id=ready>ready</b>').servable()")
        local = ["--port", "{port}", "--address", "localhost"]
        quiet = {"stdout": DEVNULL, "stderr": DEVNULL}
        with serving([sys.executable, "-m", "panel", "serve", empty, *local], **quiet) as (url, _):
            theirs = _first_picture(browser, f"{url}/empty", "#ready")
        with serving([sys.executable, "-m", "gcnviz", "serve", *local], **quiet) as (url, _):
            ours = _first_picture(browser, url, ".gv-viewer[data-frames]")
    yield Result("Second visitor's picture", "1EMV, 214", ours, "empty Panel page", theirs, "0.5")
