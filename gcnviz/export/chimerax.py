"""A ChimeraX scene: an attribute file, a pseudobond file, and the commands that open them."""

from gcnviz.analysis.pose import scene_pose
from gcnviz.export.naming import portable, residue_map
from gcnviz.export.request import Files, Request
from gcnviz.export.structures import scored_files


def chimerax(request: Request) -> Files:
    prediction = request.prediction
    partners = [portable(protein) for protein in scene_pose(prediction)]
    files = scored_files(request, partners, "scene")

    def residue(side: int, row: int) -> str:
        protein = partners[side]
        return f"#{side + 1}/{protein.chain[row]}:{protein.number[row]}{protein.insertion[row]}"

    attributes = ["attribute: interface", "recipient: residues"] + [
        f"\t{residue(side, row)}\t{score:.4f}"
        for side, sites in enumerate(prediction.site_scores)
        for row, score in enumerate(sites)
    ]
    bonds = [f"{residue(0, i)}@CA {residue(1, j)}@CA" for i, j in request.drawn_pairs()]
    peak = max(0.001, *(float(sites.max()) for sites in prediction.site_scores))
    commands = [
        "# Open in a new session: the files below expect the partners to be models 1 and 2.",
        "# Partners with no known pose only face each other: this is not a docking.",
        *(f"open {name}" for name in (*files, "interface.defattr", "pairs.pb")),
        f"color byattribute r:interface #1 palette 0,white:{peak:.3f},blue",
        f"color byattribute r:interface #2 palette 0,white:{peak:.3f},darkorange",
        "view",
    ]
    texts = {"scene.cxc": commands, "interface.defattr": attributes, "pairs.pb": bonds}
    scripts: Files = {name: "\n".join(lines) + "\n" for name, lines in texts.items()}
    return scripts | files | residue_map(prediction.partners, partners)
