"""PNG and SVG without a live page: headless Chromium draws them with the app's own code."""

import base64
import json
import os
import shutil
from collections.abc import Callable, Iterator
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
_MOUNT = f"""async (source) => {{
  const [data, listeners] = [{{}}, {{}}];
  const model = {{get: (name) => data[name], on: (event, call) => listeners[event] = call}};
  const el = document.querySelector("div");
  const viewer = ({_IMPORT}).default;
  window.receive = (plain, binary) => new Promise((drawn) => {{
    Object.assign(data, JSON.parse(plain));
    for (const name in binary) {{
      data[name] = Uint8Array.from(atob(binary[name]), (letter) => letter.charCodeAt(0));
    }}
    if (el.firstChild) listeners["change:marks"]();
    else viewer.render({{model, el}});
    new MutationObserver(() => drawn()).observe(el.lastChild, {{attributeFilter: ["data-frames"]}});
  }});
}}"""
_PLOTS = f"""async ([source, root]) => {{
  const models = [...Bokeh.documents[0].roots()[root].references()];
  const {{plotsAsSvg}} = {_IMPORT};
  return plotsAsSvg(models.filter((model) => model.type == "Figure"), "white");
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


def mount(page: Any, scene: Scene, width: int, height: int) -> Callable[..., None]:
    """Draw a scene on a blank page. Returns a function that sends the named parts again."""
    page.set_content(f'<body style="margin:0;width:{width}px;height:{height}px"><div></div></body>')
    page.evaluate(_MOUNT, viewer_module())

    def send(*names: str) -> None:
        parts = {name: getattr(scene, name) for name in names}
        binary = {k: base64.b64encode(v).decode() for k, v in parts.items() if isinstance(v, bytes)}
        plain = json.dumps({k: v for k, v in parts.items() if k not in binary})
        page.evaluate("(parts) => receive(...parts)", [plain, binary])

    send(*Scene.DRAWN)
    return send


def _draw(scene: Scene, report: str) -> Files:
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900}, device_scale_factor=2)
        page.set_default_timeout(300_000)
        mount(page, scene, 900, 600)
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
