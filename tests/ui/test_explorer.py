import gzip
import io
import re
import sys
import zipfile
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import gcnviz
from benchmarks.inputs import serving
from gcnviz.nn.shelf import shipped_models
from gcnviz.structure.write import cif_text
from tests.builders import COMPLEX, ROOT, rechained
from tests.ui.actions import drawn, front_atom, on_plot, press, sees, until_drawn, upload, viewer

MATRIX = "m.center.filter((part) => part.type == 'Span').length == 2"


def visit(page, server, query=""):
    page.goto(f"{server[0]}/{query}")
    viewer(page).wait_for()
    sees(page, "Which residues can reach")
    expect(page.locator("progress")).to_have_count(0)


def saved(page, action):
    with page.expect_download() as download:
        action()
    return download.value.path().read_bytes()


def partner_areas(page):
    """The shares of the saved picture, above its legend, that are blue and orange."""
    pixels = np.asarray(Image.open(io.BytesIO(saved(page, lambda: press(page, "PNG")))), int)
    warmth = pixels[: len(pixels) * 3 // 4, :, 0] - pixels[: len(pixels) * 3 // 4, :, 2]
    return (warmth < -40).mean(), (warmth > 40).mean()


def test_it_opens_predicted_and_one_selection_is_shared(page, server, partners):
    visit(page, server)
    result = gcnviz.predict(*partners, "gcnviz-structure")
    sees(page, "Using gcnviz-structure in place of gcnviz-esm")
    sees(page, "This complex was in the training data")
    expect(page.locator(".slick-row").first).to_contain_text(result.named_pairs(1)[0][0])
    assert (
        drawn(page, "pane.residues.map((r) => r.label)") == partners[0].labels + partners[1].labels
    )
    assert min(partner_areas(page)) > 0.003

    camera = drawn(page, "(window.atoms = pane.models[0], pane.viewer.getView())")
    (first, at), (second, to) = front_atom(page, 0), front_atom(page, 1)
    page.mouse.move(at["x"], at["y"])
    expect(page.locator(".gv-hover")).to_contain_text(first)
    page.mouse.click(at["x"], at["y"])
    expect(page.get_by_role("heading", name=first, exact=True)).to_be_visible()
    page.keyboard.down("Shift")
    page.mouse.click(to["x"], to["y"])
    page.keyboard.up("Shift")
    sees(page, f"{first} × {second}")

    page.locator(".slick-row").first.hover()
    page.mouse.wheel(0, -5000)  # the table has followed the selection
    page.locator(".slick-cell.l0", has_text=re.compile("^3$")).click()
    i, j = result.top_pairs(3)[2]
    until_drawn(page, f"String(pane.marks.selected) == '{i},{83 + j}'")
    i, j = result.top_pairs(5)[4]
    place = on_plot(page, MATRIX, int(j), int(i))
    page.mouse.move(*place)
    expect(page.locator(".bk-tooltip-content")).to_contain_text(f"{result.scores[i, j]:.2g}")
    page.mouse.click(*place)
    expect(page.locator(".slick-cell.selected").first).to_have_text("5")
    page.get_by_placeholder("Find").fill("phe86")
    page.keyboard.press("Enter")
    until_drawn(page, "String(pane.marks.selected) == '168'")
    page.mouse.click(*on_plot(page, "m.height == 22", 51, 0))
    until_drawn(page, "String(pane.marks.selected) == '51'")
    assert drawn(page, "window.atoms === pane.models[0] && pane.viewer.getView()") == camera


def test_every_tab(page, server):
    visit(page, server, "?example=1EMV&model=node-edge-average&r=A:TYR54")
    sees(page, re.compile(r"A:TYR54\s*Which residues"))
    sees(page, "21 of 83")
    sees(page, "A relative, 7CEI")
    press(page, "Hops in 3D")
    until_drawn(page, "pane.marks.legend.title == 'Hops, layer 2'")
    picture = ElementTree.fromstring(saved(page, lambda: page.get_by_text("SVG").last.click()))
    assert "Features that move it" in "".join(picture.itertext())

    press(page, "Convolution")
    sees(page, "Layer 2 at A:TYR54")
    press(page, "Mask edge to")
    sees(page, "without A:TYR54–")
    press(page, "Undo")
    sees(page, "Mask something")

    press(page, "Activations")
    sees(page, "512 channels")
    press(page, "Paint")
    press(page, "Play layers")
    until_drawn(page, "pane.marks.legend.title.startsWith('Layer 1, channel')")
    press(page, "Play layers")

    press(page, "Accuracy")
    sees(page, "from the loaded complex")
    press(page, "Compare")
    until_drawn(page, "root.panes.length == 3", 1)
    sees(page, "(0.898)")
    first = viewer(page, 1).locator(".gv-pane").first
    first.drag_to(first, target_position={"x": 30, "y": 60})
    cameras = "root.panes.map((p) => p.viewer.getView())"
    until_drawn(
        page, f"new Set({cameras}.map(String)).size == 1 && pane.viewer.getView()[7] < 1", 1
    )
    press(page, "Rank difference")
    sees(page, "node-edge-average − no-convolution")


def test_styles_theme_and_address(page, server):
    visit(page, server)
    areas = {}
    for style, built in (("Surface", "surfaces"), ("Graph", "links")):
        press(page, style)
        until_drawn(page, f"pane.style == '{style.lower()}' && pane.{built}")
        areas[style] = np.array(partner_areas(page))
    assert (areas["Surface"] > 1.5 * areas["Graph"]).all() and areas["Graph"].min() > 0.003
    page.locator(".noUi-base").last.click()
    until_drawn(page, "pane.marks.book[1].angle > 0")
    press(page, "Dark")
    page.get_by_label("Complex").select_option(label="4IZ7: ERK2 and PEA-15")
    sees(page, "357 (A) × 90 (B)")
    page.get_by_label("Model").select_option(label="dtnn")
    best = gcnviz.predict(*gcnviz.example("4IZ7"), "dtnn").named_pairs(1)[0]
    expect(page.locator(".slick-row").first).to_contain_text(f"{best[0]}{best[1]}{best[2]:.4f}")
    page.locator(".slick-row").first.click()
    page.wait_for_url(re.compile("model=dtnn&r="))
    page.reload()
    sees(page, "scored by dtnn")
    until_drawn(page, "pane.marks.selected.length == 2 && pane.marks.background == '#181d27'")
    page.get_by_label("Complex").select_option(label="1AHW")
    sees(page, "36 (A) × 22 (B)")


def test_uploads_and_exports(page, server, files, partners, tmp_path):
    visit(page, server)
    odd = tmp_path / "<img src=x onerror=boom()>.cif"
    odd.write_text(cif_text(rechained(partners[1], "<u>B")))
    upload(page, 0, files[0])
    sees(page, "Now add its partner")
    upload(page, 1, odd)
    sees(page, "r + <img src=x onerror=boom()>")
    sees(page, "83 (A) × 131 (<u>B)")
    sees(page, "Not a docking")
    press(page, "Accuracy")
    sees(page, "contacts of these partners are unknown")
    upload(page, 2, COMPLEX)
    sees(page, "1EMV, mapped by alignment")
    upload(page, 3, shipped_models()["mean"])
    sees(page, "scored by mean (yours)")
    assert page.locator("img[src=x], u").count() == 0
    page.locator(".slick-row").first.click()
    press(page, "Pick")
    sees(page, "1 picked")
    page.get_by_label("Export").select_option(label="HADDOCK restraints")
    content = saved(page, page.get_by_text("Save", exact=True).click)
    assert "unambig.tbl" in zipfile.ZipFile(io.BytesIO(content)).namelist()
    (tmp_path / "empty.pdb").write_text("REMARK")
    upload(page, 0, tmp_path / "empty.pdb")
    sees(page, "Cannot read empty.pdb")
    assert drawn(page, "pane.residues.at(-1).label") == "<u>B:HIS131"
    visit(page, server)
    sees(page, "83 (A) × 131 (B)")


def test_a_code_with_its_chain_picker(page, server, website):
    from benchmarks.inputs import assembly

    (website[0] / "1E96.cif.gz").write_bytes(gzip.compress(cif_text(assembly(760)).encode()))
    visit(page, server, "?code=1e96")
    sees(page, "714 (a, b) × 46 (c)")
    page.locator(".chains.ligand").get_by_text("b", exact=True).click()
    sees(page, "357 (a) × 403 (b, c)")
    page.wait_for_url(re.compile("code=1E96&receptor=a&ligand=b%2Cc"))
    page.get_by_placeholder("PDB code").fill("9ZZZ")
    page.keyboard.press("Enter")
    sees(page, "Cannot download 9ZZZ")
    visit(page, server, f"?model={shipped_models()['mean']}")
    sees(page, "There is no model")


def test_the_lessons(page, server):
    page.goto(f"{server[0]}/lessons")
    summed = page.locator(".matrix").nth(4)
    expect(summed).to_contain_text("D00")
    page.mouse.click(*on_plot(page, "m.title?.text?.startsWith('A: click')", 0, 3))
    expect(summed).to_contain_text("D40")
    press(page, "Add a node")
    expect(summed).to_contain_text("E00")
    press(page, "2. Molecules")
    sees(page, "20 atoms")
    press(page, "caffeine")
    sees(page, "14 atoms")
    page.get_by_label("SMILES").fill("C1CC")
    page.keyboard.press("Enter")
    sees(page, "'C1CC' is not valid SMILES")
    press(page, "3. Proteins")
    before = page.get_by_role("row", name="sum").filter(visible=True).first.inner_text()
    page.get_by_label("Residue of Im9").select_option(label="A:LEU3")
    expect(page.get_by_role("row", name="sum").filter(visible=True).first).not_to_have_text(
        before, use_inner_text=True
    )


def test_panel_serve_with_a_benchmark_complex_uploaded(page, offline, data):
    from gcnviz.training.benchmark import Benchmark

    apps = sorted((ROOT / "apps").glob("*.py"))
    command = [
        sys.executable,
        "-m",
        "panel",
        "serve",
        *apps,
        "--address",
        "localhost",
        "--port",
        "{port}",
    ]
    with serving(command, env=offline) as server:
        visit(page, server, "explorer")
        for slot, path in enumerate(Benchmark([data / "db5.tar.xz"]).paths("4G6M")):
            upload(page, slot, path)
        sees(page, "4G6M_r_u + 4G6M_l_u")
        until_drawn(page, "pane.residues.length > 500 && pane.marks.pairs.length == 10")
        page.goto(f"{server[0]}/lessons")
        sees(page, "Counts the neighbours")


def test_the_report_and_pictures(page, prediction, tmp_path):
    result = gcnviz.predict(
        prediction.receptor, rechained(prediction.ligand, "</script><u>"), "sum"
    )
    page.goto(gcnviz.save(result, "html", tmp_path)[0].as_uri())
    sees(page, result.named_pairs(1)[0][1])
    sees(page, "ROC AUC")
    page.wait_for_function(
        "Object.keys(window).some((k) => k.startsWith('viewer_') && window[k]?.getModel(1))"
    )
    assert page.locator("u").count() == 0
    picture, *plots = gcnviz.save(prediction, "pictures", tmp_path)
    assert np.asarray(Image.open(picture)).std() > 10
    assert "Precision and recall" in "".join(ElementTree.parse(plots[1]).getroot().itertext())
