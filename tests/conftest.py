import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from hypothesis import settings

import gcnviz
from tests.builders import save_pdb

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test touches the user's cache, and subprocesses share the cores fairly."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GCNVIZ_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("GCNVIZ_TEST_DATA"):
        pytest.skip("set GCNVIZ_TEST_DATA to a folder with db5.tar.xz, BBBP.csv and structures/")
    return Path(os.environ["GCNVIZ_TEST_DATA"])


@pytest.fixture(scope="session")
def partners():
    return gcnviz.example("1EMV")


@pytest.fixture(scope="session")
def prediction(partners):
    return gcnviz.predict(*partners, "node-edge-average")


@pytest.fixture
def files(partners, tmp_path):
    return save_pdb(partners[0], tmp_path / "r.pdb"), save_pdb(partners[1], tmp_path / "l.pdb")


@pytest.fixture(scope="session")
def language_model():
    from gcnviz.graph import language_model

    try:
        language_model.ensure_downloaded()
    except gcnviz.GcnvizError as error:
        pytest.skip(str(error))
    return language_model


@pytest.fixture(scope="module")
def website(tmp_path_factory):
    """A folder, and the local address that serves it."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    folder = tmp_path_factory.mktemp("site")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
