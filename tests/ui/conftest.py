import os
from urllib.parse import urlsplit

import pytest

from benchmarks.inputs import serving
from gcnviz.views.pictures import chromium, find_chromium
from tests.builders import GCNVIZ, require, small_benchmark


@pytest.fixture(scope="module")
def browser():
    require(find_chromium(), "needs Chromium on PATH: apt-get install chromium, or GCNVIZ_CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """Fails its test on any script error, and on any request that would leave this machine."""
    from playwright.sync_api import expect

    expect.set_options(timeout=45_000)
    context, faults = browser.new_context(viewport={"width": 1440, "height": 900}), []
    page = context.new_page()
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: faults.append(f"{error} {error.stack}"))

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in (None, "localhost"), refuse)
    yield page
    context.close()
    assert not faults


@pytest.fixture(scope="module")
def offline(website, tmp_path_factory):
    """An environment with no language model, whose PDB is the local website."""
    return os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path_factory.mktemp("hub")),
        "GCNVIZ_PDB_URL": website[1],
    }


@pytest.fixture(scope="module")
def server(offline, tmp_path_factory):
    benchmark = small_benchmark(tmp_path_factory.mktemp("benchmark"), ["1AHW"])
    command = [*GCNVIZ, "serve", "--port", "{port}", "--benchmark", benchmark]
    with serving(command, env=offline) as running:
        yield running
