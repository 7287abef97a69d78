"""LightDock restraints: residues only, in chains named by one capital letter."""

from gcnviz.export.naming import portable, residue_map
from gcnviz.export.request import Files, Request
from gcnviz.structure.write import pdb_text


def lightdock(request: Request) -> Files:
    originals = request.prediction.partners
    partners = [portable(protein, chain_pattern="[A-Z]") for protein in originals]
    lines = [
        f"{'RL'[side]} {p.chain[row]}.{p.residue_name[row]}.{p.number[row]}{p.insertion[row]}\n"
        for side, p in enumerate(partners)
        for row in sorted({*request.patch(side), *(pair[side] for pair in request.picked)})
    ]
    files: Files = {
        "restraints.list": "".join(lines),
        "lightdock_receptor.pdb": pdb_text(partners[0]),
        "lightdock_ligand.pdb": pdb_text(partners[1]),
    }
    return files | residue_map(originals, partners)
