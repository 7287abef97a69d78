import numpy as np
import pytest

import gcnviz
from gcnviz.lessons.molecule_network import NAMES, predict_molecule
from gcnviz.lessons.molecule_training import read_bbbp, split_rows
from gcnviz.lessons.small_graph import SmallGraph, contrast
from tests.builders import run


def test_the_small_graph_by_hand():
    graph = SmallGraph()
    np.testing.assert_array_equal(np.diag(graph.matrices()["D"]), [1, 2, 1, 0])
    np.testing.assert_array_equal(graph.outputs("sum", 1)[1], [[1, 1], [2, 4], [2, 1], [0, 0]])
    np.testing.assert_allclose(graph.mixing("mean")[1], [0, 1 / 3, 1 / 3, 1 / 3], atol=1e-6)
    assert graph.mixing("spectral")[0, 1] == pytest.approx(6**-0.5)
    deep = graph.outputs("mean", 12)
    assert contrast(deep[-1]) < 0.02 * contrast(deep[0])


@pytest.mark.parametrize("aggregation", NAMES)
def test_molecules_score_alike_however_written(aggregation):
    first, second = (predict_molecule(s, aggregation) for s in ("OCCc1ccccc1", " C1=CC=CC=C1CCO "))
    assert first.probability == pytest.approx(second.probability, abs=1e-4)
    assert first.influence.shape == (9,)
    assert 0 <= predict_molecule("[Na+]", aggregation).probability <= 1


@pytest.mark.parametrize("smiles", ["", "C1CC", "CC O", "C(C)(C)(C)(C)C", "C" * 201])
def test_bad_smiles_are_named(smiles):
    with pytest.raises(gcnviz.GcnvizError, match=r"^'.*' (is not|has 201)"):
        predict_molecule(smiles)


def test_training_downloads_and_names_bad_rows(website, tmp_path):
    rows = [f"m{k},{k % 2},{'C' * (k // 2 + 1)}{'(=O)O' * (1 - k % 2)}" for k in range(80)]
    (website[0] / "b.csv").write_text("\n".join(["name,p_np,smiles", "odd,1,C1CC", *rows]))
    out, env = tmp_path / "m.safetensors", {"GCNVIZ_BBBP_URL": f"{website[1]}/b.csv"}
    result = run(
        "train", "--task", "bbbp", "--data", "download", "--split", "random", "--out", out, env=env
    )
    assert "line 2 (odd) left out: 'C1CC' is not valid SMILES" in result.stderr
    assert (
        predict_molecule("CCCC", out).probability
        > 0.5
        > predict_molecule("CCCC(=O)O", out).probability
    )


def test_the_scaffold_split_of_bbbp(data):
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    dataset = read_bbbp(data / "BBBP.csv")
    parts = split_rows(dataset.molecules, "scaffold", 0)
    assert (len(dataset.unreadable), [len(part) for part in parts]) == (11, [1631, 204, 204])
    train, _, test = (
        {MurckoScaffoldSmiles(mol=dataset.molecules[k].structure) for k in p} for p in parts
    )
    assert not train & test
