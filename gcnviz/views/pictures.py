"""PNG and SVG without a live page: headless Chromium draws them with the app's own code."""

import base64
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from gcnviz.errors import GcnvizError
from gcnviz.export.request import Files, Request
from gcnviz.views.case import Case
from gcnviz.views.scene import Scene, viewer_module
from gcnviz.views.standalone import frozen_state, report_html
from gcnviz.views.structure_view import StructureView
from gcnviz.views.view import asset

_FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-quic"]
_IMPORT = "await import(URL.createObjectURL(new Blob([source], {type: 'text/javascript'})))"
_MOUNT = f"""async ([source, parts]) => {{
  const decode = (data) => data.base64 === undefined ? data : Uint8Array.from(atob(data.base64), (c) => c.charCodeAt(0));
  const data = Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, decode(part)]));
  ({_IMPORT}).default.render({{model: {{get: (name) => data[name], on() {{}}}}, el: document.querySelector("div")}});
}}"""
_PLOTS = f"""async ([source, root]) => {{
  const plots = [...Bokeh.documents[0].roots()[root].references()].filter((m) => m.type == "Figure");
  return ({_IMPORT}).plotsAsSvg(plots, "white");
}}"""


def find_chromium() -> str | None:
    names = (os.environ.get("GCNVIZ_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


@contextmanager
def chromium() -> Iterator[Any]:
    try:
        from playwright.sync_api import sync_playwright
    except ImportError as error:
        raise GcnvizError('pictures need Playwright: pip install ".[images]"') from error
    if (path := find_chromium()) is None:
        raise GcnvizError("pictures need Chromium on PATH, or its path in GCNVIZ_CHROMIUM")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=_FLAGS)


def _draw(scene: Scene, report: str) -> Files:
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900}, device_scale_factor=2)
        page.set_default_timeout(300_000)
        parts = {name: getattr(scene, name) for name in Scene.DRAWN}
        encoded = {
            k: {"base64": base64.b64encode(v).decode()}
            for k, v in parts.items()
            if isinstance(v, bytes)
        }
        page.set_content('<body style="margin:0;width:900px;height:600px"><div></div></body>')
        page.evaluate(_MOUNT, [viewer_module(), parts | encoded])
        picture = page.locator(".gv-viewer[data-frames]").evaluate("(root) => root.picture()")
        files: Files = {"view.png": base64.b64decode(picture.partition(",")[2])}
        page.set_content(report)
        page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
        for root, name in enumerate(("matrix", "accuracy")):
            if svg := page.evaluate(_PLOTS, [asset("svg.js"), root]):
                files[f"{name}.svg"] = svg
    return files


def pictures(request: Request, case: Case | None = None) -> Files:
    state = frozen_state(request.prediction, case)
    state.top = min(len(request.drawn_pairs()), 100)
    scene, report = StructureView(state).scene, report_html(request, state.case)
    with ThreadPoolExecutor(1) as thread:  # Playwright refuses to share a notebook's event loop
        return thread.submit(_draw, scene, report).result()
