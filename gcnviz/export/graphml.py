"""Both residue graphs as GraphML, for Cytoscape or Gephi."""

import io

from gcnviz.export.request import Files, Request
from gcnviz.structure.partners import SIDES


def graphml(request: Request) -> Files:
    import networkx as nx

    prediction = request.prediction
    whole = nx.DiGraph(model=prediction.model.name)
    for side, encoding, sites in zip(
        SIDES, prediction.encodings, prediction.site_scores, strict=True
    ):
        graph = encoding.graph.to_networkx()
        for row, node in graph.nodes(data=True):
            del node["features"]  # GraphML has no arrays; they are in the NPZ export
            whole.add_node(f"{side}-{row}", **node, partner=side, score=float(sites[row]))
        for i, j, edge in graph.edges(data=True):
            whole.add_edge(f"{side}-{i}", f"{side}-{j}", **edge, kind="neighbour")
    for i, j in request.drawn_pairs():
        score = float(prediction.scores[i, j])
        whole.add_edge(f"receptor-{i}", f"ligand-{j}", kind="predicted", score=score)
    buffer = io.BytesIO()
    nx.write_graphml(whole, buffer)
    return {"graph.graphml": buffer.getvalue()}
