import csv
import re
import shutil
import subprocess
from dataclasses import replace

import gemmi
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import yaml

import gcnviz
from tests.builders import rechained, require

ODD_CHAIN = "=1+1;\"<b>'x"


@pytest.fixture(scope="module")
def awkward(partners):
    """Negative numbers, an insertion code, and a chain ID that must stay text."""
    receptor, ligand = partners
    insertion = np.where(np.arange(83) % 2, "A", "")
    receptor = replace(receptor, number=np.arange(83) // 2 - 60, insertion=insertion)
    return gcnviz.predict(receptor, rechained(ligand, ODD_CHAIN), "node-edge-average")


def test_tables_keep_users_text_inert(awkward, tmp_path):
    (pairs,), (residues,) = (gcnviz.save(awkward, kind, tmp_path) for kind in ("pairs", "residues"))
    rows = list(csv.DictReader(pairs.read_text().splitlines()))
    assert (len(rows), rows[0]["ligand_chain"]) == (20, f"'{ODD_CHAIN}")
    assert int(rows[0]["receptor_number"]) < 0
    np.testing.assert_allclose(pd.read_csv(residues).score, awkward.sites().score, rtol=1e-5)


def test_arrays_and_graph(prediction, tmp_path):
    arrays = np.load(gcnviz.save(prediction, "npz", tmp_path)[0])
    np.testing.assert_array_equal(arrays["scores"], prediction.scores)
    assert arrays["ligand_layer_2"].shape == (131, 512)
    graph = nx.read_graphml(gcnviz.save(prediction, "graphml", tmp_path, top=5)[0])
    assert (len(graph), graph.number_of_edges()) == (214, 214 * 20 + 5)


def test_scores_as_b_factors(awkward, tmp_path):
    paths = gcnviz.save(awkward, "structures", tmp_path)
    assert [path.suffix for path in paths] == [".pdb", ".cif"]
    for path, protein, scores in zip(paths, awkward.partners, awkward.site_scores, strict=True):
        assert gcnviz.read_protein(path).labels == protein.labels
        values = [residue[0].b_iso for residue in gemmi.read_structure(str(path))[0][0]]
        np.testing.assert_allclose(values, 100 * scores, atol=0.006)


def test_the_scene_runs_in_pymol(awkward, tmp_path):
    require(shutil.which("pymol"), "needs PyMOL: apt-get install pymol")
    script, *_ = gcnviz.save(awkward, "pymol", tmp_path / "my scene", top=5)
    assert "resi \\-" in script.read_text()
    i, j = awkward.top_pairs(1)[0]
    first, second = script.read_text().split("distance pair_1, ")[1].splitlines()[0].split(", ")
    lines = "len(cmd.get_names_of_type('object:measurement'))"
    check = f"/print('RESULT', {lines}, cmd.get_distance({first!r}, {second!r}))"
    environment = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(tmp_path),
    }  # Debian's script wants its own Python
    command = [shutil.which("pymol"), "-cq", script, "-d", check]
    output = subprocess.run(command, capture_output=True, text=True, env=environment).stdout
    assert "Error" not in output
    count, distance = re.search(r"^RESULT (\d+) (\S+)", output, re.M).groups()
    expected = np.linalg.norm(awkward.receptor.alpha_carbons[i] - awkward.ligand.alpha_carbons[j])
    assert (int(count), float(distance)) == (5, pytest.approx(expected, abs=0.01))


def test_chimerax(prediction, tmp_path):
    gcnviz.save(prediction, "chimerax", tmp_path, top=3)
    lines = (tmp_path / "interface.defattr").read_text().splitlines()
    assert lines[:3] == [
        "attribute: interface",
        "recipient: residues",
        f"\t#1/A:3\t{prediction.site_scores[0][0]:.4f}",
    ]
    assert re.fullmatch(r"(#1/A:\d+@CA #2/B:\d+@CA\n){3}", (tmp_path / "pairs.pb").read_text())
    opened = re.findall(r"^open (.*)", (tmp_path / "scene.cxc").read_text(), re.M)
    assert [(tmp_path / name).exists() for name in opened] == [True] * 4


def test_haddock_is_ambiguous_unless_pairs_are_picked(awkward, tmp_path):
    assert "unambig.tbl" not in [path.name for path in gcnviz.save(awkward, "haddock", tmp_path)]
    gcnviz.save(awkward, "haddock", tmp_path, picked=[(51, 85)])
    hard = "assign (resid 52 and segid A) (resid 86 and segid B) 2.0 2.0 0.0\n"
    assert (tmp_path / "unambig.tbl").read_text() == hard
    active = re.findall(r"assign \(resid (\d+) and segid A", (tmp_path / "ambig.tbl").read_text())
    assert {int(n) - 1 for n in active} == set(np.argsort(-awkward.site_scores[0])[:12])
    assert list(gcnviz.read_protein(tmp_path / "haddock_receptor.pdb").number) == list(range(1, 84))
    assert pd.read_csv(tmp_path / "haddock_residue_map.csv").number[0] == -60


def test_lightdock_names_residues_of_its_own_files(awkward, tmp_path):
    restraints, *paths = gcnviz.save(awkward, "lightdock", tmp_path)
    labels = dict(zip("RL", (gcnviz.read_protein(path).labels for path in paths[:2]), strict=True))
    found = re.findall(r"^([RL]) ([A-Z])\.([A-Z]{3})\.(-?\d+[A-Z]?)$", restraints.read_text(), re.M)
    assert len(found) == 24
    assert all(f"{chain}:{name}{number}" in labels[side] for side, chain, name, number in found)


def test_boltz_counts_positions_in_the_sequence(prediction, tmp_path):
    path, _ = gcnviz.save(prediction, "boltz", tmp_path, picked=[("A:TYR54", "B:PHE86")])
    content = yaml.safe_load(path.read_text())
    sequences = {s["protein"]["id"]: s["protein"]["sequence"] for s in content["sequences"]}
    contact = content["constraints"][-1]["contact"]
    assert [sequences[c][k - 1] for c, k in (contact["token1"], contact["token2"])] == ["Y", "F"]


def test_an_input_is_never_overwritten(files, tmp_path):
    source = files[1].rename(tmp_path / "ligand_scores.pdb")
    before = source.read_bytes()
    with pytest.raises(gcnviz.GcnvizError, match="is an input"):
        gcnviz.save(gcnviz.predict(files[0], source, "dtnn"), "structures", tmp_path)
    assert source.read_bytes() == before
    assert not (tmp_path / "receptor_scores.pdb").exists()
