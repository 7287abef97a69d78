"""One layer at one residue, term by term."""

from dataclasses import dataclass

import numpy as np
import torch

from gcnviz.analysis.prediction import Prediction, Residue
from gcnviz.analysis.receptive_field import checked_layer
from gcnviz.nn.operator import Terms


@dataclass(frozen=True)
class ConvolutionStep:
    equation: str
    neighbours: np.ndarray  # their rows, nearest first
    own_input: np.ndarray  # (inputs,)
    neighbour_inputs: np.ndarray  # (neighbours, inputs)
    shares: dict[str, np.ndarray]  # "neighbours" and "edges", each (neighbours, channels)
    terms: dict[str, np.ndarray]  # those of centre, neighbours, edges and bias that the layer has
    total: np.ndarray  # the sum of the terms
    output: np.ndarray  # after the activation


def convolution_step(
    prediction: Prediction, side: int | str, residue: Residue, layer: int | None = None
) -> ConvolutionStep:
    """The numbers that the model's own layer adds up for this residue. Layers count from 1."""
    side, row = prediction.locate(side, residue)
    layer = checked_layer(prediction, layer, first=1)
    encoding, operator = prediction.encodings[side], prediction.model.network.layers[layer - 1]
    x = encoding.activations[layer - 1]
    graph = encoding.neighbourhood.at(torch.tensor([row], device=x.device), separate=True)
    terms = operator.terms(x, graph)
    present = (graph.mask[0] > 0) & (operator.hops > 0)
    parts = {n: term for n, term in zip(Terms._fields, terms, strict=True) if term is not None}
    shares = {n: term[0, present].cpu().numpy() for n, term in parts.items() if term.dim() == 3}
    return ConvolutionStep(
        equation=prediction.model.architecture.stack()[layer - 1][0].equation,
        neighbours=graph.index[0, present].cpu().numpy(),
        own_input=x[row].cpu().numpy(),
        neighbour_inputs=x[graph.index[0, present]].cpu().numpy(),
        shares=shares,
        terms={
            name: shares[name].sum(0) if name in shares else term.flatten().cpu().numpy()
            for name, term in parts.items()
        },
        total=terms.total()[0].cpu().numpy(),
        output=operator.activate(terms.total())[0].cpu().numpy(),
    )
