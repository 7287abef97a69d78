"""A PyMOL scene."""

from gcnviz.analysis.pose import scene_pose
from gcnviz.export.naming import portable, residue_map
from gcnviz.export.request import Files, Request
from gcnviz.export.structures import scored_files
from gcnviz.structure.partners import SIDES


def pymol(request: Request) -> Files:
    prediction = request.prediction
    partners = [portable(protein) for protein in scene_pose(prediction)]
    files = scored_files(request, partners, "scene")

    def atom(side: int, row: int) -> str:
        protein = partners[side]
        number = f"{protein.number[row]}{protein.insertion[row]}".replace("-", "\\-")
        return f"{SIDES[side]} and chain {protein.chain[row]} and resi {number} and name CA"

    peak = max(100 * float(sites.max()) for sites in prediction.site_scores)
    lines = [
        "# Colour: interface probability. Dashes: the best predicted pairs.",
        "# Partners with no known pose only face each other: this is not a docking.",
        "/import os; cmd.cd(os.path.dirname(os.path.abspath(cmd._pymol.__script__)), quiet=1)",
        *(f"load {name}, {side}" for name, side in zip(files, SIDES, strict=True)),
        "as cartoon, receptor or ligand",
        f"spectrum b, white_blue, receptor, minimum=0, maximum={peak:.2f}",
        f"spectrum b, white_orange, ligand, minimum=0, maximum={peak:.2f}",
        *(
            f"distance pair_{rank}, {atom(0, i)}, {atom(1, j)}"
            for rank, (i, j) in enumerate(request.drawn_pairs(), 1)
        ),
        "hide labels",
        "group pairs, pair_*",
        "orient receptor or ligand",
    ]
    script = "\n".join(lines) + "\n"
    return {"scene.pml": script} | files | residue_map(prediction.partners, partners)
