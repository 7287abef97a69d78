"""Scores and activations as CSV and NPZ."""

import io

import numpy as np

from gcnviz.export.request import Files, Request
from gcnviz.structure.partners import SIDES
from gcnviz.tables import csv_text


def pairs(request: Request) -> Files:
    return {"pairs.csv": csv_text(request.prediction.pair_columns(request.top))}


def residues(request: Request) -> Files:
    return {"residues.csv": csv_text(request.prediction.site_columns())}


def arrays(request: Request) -> Files:
    prediction = request.prediction
    content = {
        "model": np.array(prediction.model.name),
        "scores": prediction.scores,
        "feature_names": np.array(prediction.encodings[0].graph.feature_names),
    }
    for side, encoding, sites in zip(
        SIDES, prediction.encodings, prediction.site_scores, strict=True
    ):
        content[f"{side}_residues"] = np.array(encoding.graph.protein.labels)
        content[f"{side}_sites"] = sites
        for layer, values in enumerate(encoding.activations):
            content[f"{side}_layer_{layer}"] = values.cpu().numpy()
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **content)
    return {"scores.npz": buffer.getvalue()}
