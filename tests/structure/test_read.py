import gzip
import json

import numpy as np
import pytest
from Bio.PDB import PDBParser
from hypothesis import given
from hypothesis import strategies as st

import gcnviz
from gcnviz import GcnvizError
from gcnviz.structure import read
from gcnviz.structure.partners import guess_partners, read_partners
from gcnviz.structure.read import parse_protein
from gcnviz.structure.write import cif_text, pdb_text
from tests.builders import COMPLEX, atom, peptide, piece, residue


def parse(text):
    return parse_protein(text.encode(), "made.pdb")


def models(*bodies):
    return "".join(f"MODEL     {k:4d}\n{body}ENDMDL\n" for k, body in enumerate(bodies, 1))


def test_odd_numbers_stay_in_file_order():
    numbers = [(-2, ""), (52, ""), (52, "A"), (7, ""), (-2, "")]
    protein = parse("".join(residue("ALA", "H", n, k, icode=i) for k, (n, i) in enumerate(numbers)))
    assert protein.labels == ["H:ALA-2", "H:ALA52", "H:ALA52A", "H:ALA7", "H:ALA-2"]
    assert list(protein.residues.columns) == ["chain", "number", "insertion", "name"]


@pytest.mark.parametrize("labels", ["AB", "12", "BC"])
def test_one_conformer_and_one_type_for_each_position(labels):
    first, second = labels
    protein = parse(
        residue("ALA", "A", 1, 0, alt=first) + residue("ALA", "A", 1, 0, y=0.5, alt=second)
        + residue("PRO", "A", 2, 1, alt=first) + residue("SER", "A", 2, 1, y=0.5, alt=second)
    )  # fmt: skip
    assert protein.sequence == "AP"
    np.testing.assert_array_equal(protein.coords, parse(peptide("ALA PRO")).coords)


def test_modified_and_force_field_names_take_their_parents():
    assert parse(peptide("NGLY HID HSE CYX GLH CASP")).sequence == "GHHCED"
    text = residue("ALA", "A", 1, 0) + residue("MSE", "A", 2, 1, het=True)
    assert parse(text + residue("TPO", "A", 3, 2, het=True)).sequence == "AMT"


def test_what_is_not_protein_is_counted():
    protein = parse(
        peptide() + atom("CA", "CA", "A", 4, 40, het=True) + atom("O", "HOH", "A", 5, 50, het=True)
        + atom("P", " DA", "C", 1, 60) + residue("SAH", "A", 6, 20, het=True)
        + residue("GLY", "A", 7, 30, het=True)
    )  # fmt: skip
    assert protein.sequence == "AGS"
    assert protein.notes == ("left out 1 water, 1 CA, 1 nucleotide, 1 SAH, 1 GLY",)


def test_blank_chains_use_the_segid_or_get_a_name():
    text = peptide(chain="", segid="PROA") + peptide(chain="", segid="PROB", y=20)
    assert parse(text).chains == ["PROA", "PROB"]
    assert parse(peptide(chain="") + "TER\n" + peptide(chain="", y=20)).chains == ["A", "B"]
    legacy = "".join(
        f"{line[:72]}1GDR {k:3d}\n" for k, line in enumerate(peptide(chain="").splitlines())
    )
    assert parse(legacy).chains == ["A"]


def test_conformers_give_the_first_and_copies_give_all():
    ensemble = parse(models(peptide(), peptide(y=0.4)))
    assert (len(ensemble), ensemble.notes) == (3, ("used the first of 2 models",))
    assert len(parse(peptide() + peptide(y=0.4))) == 3
    assert parse(models(peptide(), peptide(y=15))).chains == ["A", "A-2"]


def test_mmcif_prefers_author_ids():
    columns = "label_atom_id label_comp_id label_asym_id label_seq_id Cartn_x Cartn_y Cartn_z"

    def cif(more, values):
        head = "".join(f"_atom_site.{name}\n" for name in f"{columns} {more}".split())
        return parse(f"data_x\nloop_\n{head}CA ALA Q 1 0 0 0 {values}\n")

    assert cif("auth_asym_id auth_seq_id", "Bj 41").labels == ["Bj:ALA41"]
    assert cif("", "").labels == ["Q:ALA1"]


def as_bcif(protein):
    import io

    from biotite.structure.io import pdbx

    file, buffer = pdbx.BinaryCIFFile(), io.BytesIO()
    atoms = pdbx.get_structure(pdbx.CIFFile.deserialize(cif_text(protein)), model=1)
    pdbx.set_structure(file, atoms)
    file.write(buffer)
    return buffer.getvalue()


def with_hydrogens(protein):
    lines = pdb_text(protein).splitlines(keepends=True)
    return "".join(s + (f"{s[:12]} HA {s[16:]}" if s[12:16] == " CA " else "") for s in lines)


FORMS = {
    "mmcif": lambda p: cif_text(p).encode(),
    "mmcif with mark and CRLF": lambda p: cif_text(p).replace("\n", "\r\n").encode("utf-8-sig"),
    "bcif": as_bcif,
    "gzip": lambda p: gzip.compress(pdb_text(p).encode()),
    "mark and CRLF": lambda p: pdb_text(p).replace("\n", "\r\n").encode("utf-8-sig"),
    "bare columns": lambda p: "\n".join(s[:54] for s in pdb_text(p).splitlines()).encode(),
    "line numbers": lambda p: "\n".join(
        f"{s[:72]:72}1EMV 123" for s in pdb_text(p).splitlines()
    ).encode(),
    "hydrogens": lambda p: with_hydrogens(p).encode(),
    "B-factors": lambda p: pdb_text(p, np.arange(len(p))).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_scores(form, prediction, tmp_path):
    path = tmp_path / "SAVED.Pdb"
    path.write_bytes(FORMS[form](prediction.receptor))
    other = gcnviz.predict(path, prediction.ligand, "node-edge-average")
    assert other.receptor.labels == prediction.receptor.labels
    np.testing.assert_allclose(other.scores, prediction.scores, rtol=1e-3)


def test_biopython_structures_read_like_files(files):
    ours, theirs = (
        gcnviz.read_protein(files[0]),
        gcnviz.read_protein(PDBParser().get_structure("r", files[0])),
    )
    assert ours.labels == theirs.labels
    np.testing.assert_array_equal(ours.coords, theirs.coords)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "no atom records"),
        (peptide().encode()[:-40], "cut short"),
        (gzip.compress(peptide().encode())[:-20], "cut short"),
        (atom("O", "HOH", "A", 1, 0, het=True).encode(), "no protein, only 1 water"),
        (peptide().replace("   3.800", "     nan").encode(), "not numbers"),
    ],
)
def test_bad_files_name_the_cause(content, message):
    with pytest.raises(GcnvizError, match=f"cannot read bad.pdb: .*{message}"):
        parse_protein(content, "bad.pdb")


def test_the_size_limit_applies_once_unpacked(monkeypatch):
    monkeypatch.setattr(read, "MAX_BYTES", 10**6)
    with pytest.raises(GcnvizError, match="limit of 1 MB"):
        parse_protein(gzip.compress(b" " * 10**7), "large.pdb.gz")


def test_alpha_carbons_are_read_but_not_predicted(partners):
    trace = parse("".join(atom("CA", "ALA", "A", k, 3.8 * k) for k in range(9)))
    assert len(trace) == 9
    with pytest.raises(GcnvizError, match="CA atoms only"):
        gcnviz.predict(trace, partners[1], "node-edge-average")


@pytest.mark.parametrize("typed", ["HL", "H,L", "H L", " L, H ", ["H", "L"]])
def test_chains_as_people_type_them(typed):
    whole = parse(peptide(chain="H") + peptide(chain="L", y=6) + peptide(chain="A", y=13.5))
    receptor, ligand = read_partners(whole, None, typed)
    assert (receptor.chains, ligand.chains) == (["H", "L"], ["A"])
    assert guess_partners(whole) == (["H", "L"], ["A"])
    with pytest.raises(GcnvizError, match="has chains H, L, A; name"):
        read_partners(whole)
    with pytest.raises(GcnvizError, match="no protein chain 'Z'; its protein chains are H, L, A"):
        whole.select("H,Z")


@pytest.mark.parametrize("typed", ["A:TYR54", "A:54", "a:y54", "tyr54", "54", "A 54", "A/TYR 54"])
def test_residues_as_people_type_them(typed, partners):
    assert [partners[0].labels[k] for k in partners[0].find(typed)] == ["A:TYR54"]


@given(st.sampled_from([pdb_text, cif_text]), st.randoms(use_true_random=False), st.booleans())
def test_damaged_files_give_a_result_or_our_error(write, random, shuffle):
    whole = gcnviz.read_protein(COMPLEX)
    lines = write(piece(whole, 70, 100)).encode().splitlines(keepends=True)
    if shuffle:
        start = random.randrange(len(lines))
        lines[start:] = random.sample(lines[start:], len(lines) - start)
    content = bytearray(b"".join(lines))
    for _ in range(random.randrange(3)):
        content[random.randrange(len(content))] = random.randrange(256)
    try:
        protein = parse_protein(bytes(content[: random.randrange(2 * len(content))]), "f")
        scores = gcnviz.predict(protein, protein, "node-edge-average").scores
    except GcnvizError as error:
        assert "\n" not in str(error)
    else:
        assert scores.shape == (len(protein), len(protein))
        assert np.isfinite(scores).all()


def test_real_world_files(data):
    for name, facts in json.loads((data / "structures" / "expected.json").read_text()).items():
        protein = gcnviz.read_protein(data / "structures" / name)
        expected = {chain or "A": n for chain, n in facts["residues_per_chain"].items()}
        assert protein.residues.chain.value_counts().to_dict() == expected, name
