import gzip
import json

import pytest

import gcnviz
from gcnviz.structure.write import cif_text


@pytest.fixture(autouse=True)
def local(website, monkeypatch):
    for service in ("PDB", "ALPHAFOLD"):
        monkeypatch.setenv(f"GCNVIZ_{service}_URL", website[1])


def test_an_entry_is_fetched_once(website, partners):
    path = website[0] / "1ABC.cif.gz"
    path.write_bytes(gzip.compress(cif_text(partners[0]).encode()))
    assert gcnviz.fetch_protein(" 1abc ").labels == partners[0].labels
    path.unlink()
    assert len(gcnviz.fetch_protein("1ABC")) == 83


def test_alphafold_files_come_from_the_same_host(website, partners):
    folder, _ = website
    (folder / "api" / "prediction").mkdir(parents=True)
    entry = {"uniprotAccession": "P69905", "cifUrl": "http://127.0.0.1:1/model_v9.cif"}
    (folder / "api" / "prediction" / "P69905").write_text(json.dumps([entry]))
    (folder / "model_v9.cif").write_text(cif_text(partners[1]))
    assert len(gcnviz.fetch_protein("AF-P69905-F1")) == 131


def test_failures_say_so_and_are_not_cached(website, partners):
    with pytest.raises(gcnviz.GcnvizError, match="cannot download 2ABC"):
        gcnviz.fetch_protein("2ABC")
    (website[0] / "2ABC.cif.gz").write_text("<html>maintenance</html>")
    with pytest.raises(gcnviz.GcnvizError, match="no atom records"):
        gcnviz.fetch_protein("2ABC")
    (website[0] / "2ABC.cif.gz").write_text(cif_text(partners[0]))
    assert len(gcnviz.fetch_protein("2ABC")) == 83


def test_paths_and_addresses_are_not_codes(website, files):
    for typed in (str(files[0]), f"{website[1]}/1ABC", "../1ABC"):
        with pytest.raises(gcnviz.GcnvizError, match="neither a PDB code"):
            gcnviz.fetch_protein(typed)
