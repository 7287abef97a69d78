import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import gcnviz
from gcnviz.analysis.recorded import SWEPT
from gcnviz.nn import devices, heads
from gcnviz.nn.checkpoint import Model
from gcnviz.nn.network import Architecture, PairNetwork
from gcnviz.nn.shelf import shipped_models
from tests.builders import ROOT, piece


def test_the_factorised_head_equals_concatenation():
    torch.manual_seed(0)
    head, x, y = heads.DenseHead(6).requires_grad_(False), torch.randn(40, 6), torch.randn(30, 6)
    head.bias.normal_()
    dense = torch.cat(head.halves.weight.chunk(2), dim=1)

    def one_order(first, second):
        return head.output((torch.cat([first, second], -1) @ dense.T + head.bias).relu())[..., 0]

    first, second = torch.broadcast_tensors(x[:, None], y[None])
    expected = (one_order(first, second) + one_order(second, first)) / 2
    torch.testing.assert_close(head.matrix(head(x), head(y)), expected)
    torch.testing.assert_close(head.pairs(head(x[:30]), head(y)), expected.diagonal())


def test_running_out_of_memory_shrinks_the_blocks(monkeypatch):
    head, x = heads.DenseHead(6).requires_grad_(False), torch.randn(40, 1024)
    expected, real, tried = head.matrix(x, x), heads._add_maxima, []

    def cramped(total, first, second, sign, block):
        tried.append(block)
        if block > 10_000 and sign < 0:  # with half the sum already made
            raise torch.OutOfMemoryError
        real(total, first, second, sign, block)

    monkeypatch.setattr(heads, "_add_maxima", cramped)
    torch.testing.assert_close(head.matrix(x, x), expected, atol=1e-5, rtol=1e-4)
    assert len(set(tried)) > 1


def test_an_ensemble_averages_its_members_logits(partners):
    shape = Architecture("attention", 2, "structure", "product", 16)
    members = [PairNetwork(shape).requires_grad_(False).eval() for _ in range(3)]
    logits = [
        torch.tensor(gcnviz.predict(*partners, Model("m", network)).scores).logit()
        for network in (*members, PairNetwork.joined(members))
    ]
    torch.testing.assert_close(logits[-1], torch.stack(logits[:-1]).mean(0), atol=1e-4, rtol=0)


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_auto_prefers_cuda_then_mps(cuda, mps, chosen, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert devices.pick_device().type == chosen


@pytest.mark.skipif(devices.pick_device().type == "cpu", reason="needs a GPU")
@pytest.mark.parametrize("name", shipped_models())
def test_the_gpu_agrees_with_the_cpu(name, partners):
    gpu, cpu = (gcnviz.predict(*partners, name, device) for device in ("auto", "cpu"))
    assert gpu.encodings[0].activations[-1].device.type != "cpu"
    np.testing.assert_allclose(gpu.scores, cpu.scores, rtol=0.01, atol=1e-6)


def test_what_is_shipped():
    table = gcnviz.list_models().set_index("name")
    assert {*SWEPT, "gcnviz-esm", "gcnviz-structure"} <= set(table.index)
    assert sorted(table[table.operator == "node-edge-average"].layers) == [1, 2, 3, 4]
    assert table.layers["node-edge-average"] == 2
    assert table.median_test_auc.between(0.6, 1).all()
    assert sum(path.stat().st_size for path in (ROOT / "models").rglob("*")) < 40e6


def test_format_one_still_opens_and_scores_the_same(partners):
    """The file was written by release 0.1.0, with the scores that it gave then in its card."""
    model = gcnviz.load_model(Path(__file__).with_name("format-1.safetensors"))
    scores = gcnviz.predict(piece(partners[0], 0, 30), piece(partners[1], 0, 30), model).scores
    np.testing.assert_allclose(scores.diagonal(), model.card["diagonal"], rtol=2e-3)


@pytest.mark.parametrize(
    "damage", ["cut", "foreign", "pickle", "later", "operator", "shape", "molecules"]
)
def test_bad_checkpoints_get_one_clear_line(damage, tmp_path):
    good, path = shipped_models()["dtnn"], tmp_path / "bad.safetensors"
    with safe_open(good, "pt") as file:
        record = json.loads(file.metadata()["gcnviz"])
    changes = {
        "later": {"format": 99},
        "operator": {"architecture": {"operator": "mystery"}},
        "shape": {"architecture": {"operator": "mean"}},
        "molecules": {"task": "molecules"},
    }
    if damage == "cut":
        path.write_bytes(good.read_bytes()[:-1000])
    elif damage == "pickle":
        torch.save(load_file(good), path)
    else:
        header = {"gcnviz": json.dumps(record | changes[damage])} if damage in changes else None
        save_file(load_file(good), path, header)
    reason = {"later": "upgrade", "operator": "--plugin", "molecules": "model of molecules"}
    with pytest.raises(
        gcnviz.GcnvizError, match=rf"^cannot load bad\..*{reason.get(damage, 'damaged')}"
    ):
        gcnviz.load_model(path)
