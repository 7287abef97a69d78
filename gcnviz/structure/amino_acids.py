"""The twenty amino acids, and which of them a residue name stands for."""

from functools import lru_cache

from Bio.Data.PDBData import protein_letters_1to3, protein_letters_3to1_extended

LETTERS = "ARNDCQEGHILKMFPSTWYV"
UNKNOWN = len(LETTERS)
NAMES = [*(protein_letters_1to3[letter] for letter in LETTERS), "UNK"]

# Force-field spellings win over the wwPDB dictionary, where HSE is homoserine and GLH a glutamine.
_FORCE_FIELD = {
    "H": "HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH HIS1",
    "C": "CYX CYM CYN CYS1 CYS2 CYSH SEC",
    "D": "ASH ASPH ASPP AS4",
    "E": "GLH GLUH GLUP GL4",
    "K": "LYN LSN LYSH LYSN LYP PYL",
    "R": "ARN ARGN",
}
_TYPES = {name: LETTERS.index(letter) for name, letter in protein_letters_3to1_extended.items()}
_TYPES |= {
    name: LETTERS.index(letter) for letter, names in _FORCE_FIELD.items() for name in names.split()
}
_TYPES |= dict.fromkeys(("UNK", "ASX", "GLX", "CRO", "CR2", "CRQ", "GYS", "NRQ", "CH6"), UNKNOWN)
# The wwPDB names a D-amino acid D plus two letters; Biopython's table leaves them out.
_D_FORMS = "DAL DAR DSG DAS DCY DGN DGL GLY DHI DIL DLE DLY MED DPN DPR DSN DTH DTR DTY DVA"
_TYPES |= {name: index for index, name in enumerate(_D_FORMS.split())}


def standard_name(name: str) -> str:
    """The wwPDB's name for a force field's spelling; any other name as it is."""
    kind = residue_type(name)
    spelled = len(name) != 3 or any(name in names.split() for names in _FORCE_FIELD.values())
    return NAMES[UNKNOWN if kind is None else kind] if spelled else name


@lru_cache(maxsize=1024)
def residue_type(name: str) -> int | None:
    """The parent's index in ``LETTERS``, or None where the name is no known amino acid."""
    name = name.upper()
    if name not in _TYPES and len(name) == 4 and name[0] in "NC":  # Amber termini: NGLY, CASP
        name = name[1:]
    return _TYPES.get(name)
