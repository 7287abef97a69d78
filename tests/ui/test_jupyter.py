import re
import sys

import nbformat
from playwright.sync_api import expect

from benchmarks.inputs import serving
from tests.builders import wait_until
from tests.ui.actions import front_atom, press, sees, until_drawn, viewer

CELLS = [
    """import pathlib, gcnviz, ipywidgets
explorer = gcnviz.explore(model="node-edge-average")
explorer.observe(lambda change: pathlib.Path("seen").write_text(str(change.new)), "selection")
explorer""",
    """explorer.selection = ("A:TYR54", "B:PHE86")
small = [explorer.view("structure") for _ in range(9)]
ipywidgets.GridBox(small, layout={"grid_template_columns": "1fr 1fr 1fr"})""",
]


def test_widgets_in_jupyterlab(page, offline, tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "test.ipynb")
    command = [
        sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port={port}",
        "--ip=localhost", "--IdentityProvider.token=test", "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME")}
    with serving(command, cwd=tmp_path, env=offline | private) as (address, _):
        page.set_viewport_size({"width": 1500, "height": 2600})
        page.goto(f"{address}/lab/tree/test.ipynb?token=test")
        sees(page, re.compile(r"\| Idle"))
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.locator(".gv-viewer[data-frames]")).to_have_count(10)
        sees(page, "A:TYR54 × B:PHE86")
        assert len(viewer(page, 9).evaluate("(root) => root.picture()")) > 30_000
        label, at = front_atom(page, 1)
        page.mouse.click(at["x"], at["y"])
        wait_until(lambda: (tmp_path / "seen").read_text() == str((None, label)))
        until_drawn(page, "pane.marks.selected.length == 1", 9)
        press(page, "Convolution")
        press(page, "Mask residue")
        sees(page, f"without {label}")
        page.locator(".slick-row").first.click()
        until_drawn(page, "pane.marks.selected.length == 2")
