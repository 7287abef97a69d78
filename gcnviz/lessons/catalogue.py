"""The lessons by name, for hosts to arrange."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from gcnviz.lessons.protein_view import ProteinLesson
from gcnviz.lessons.small_graph_view import SmallGraphLesson
from gcnviz.views.markup import heading
from gcnviz.views.store import Store
from gcnviz.views.view import View, text


class _NeedsRdkit(View[Store]):
    def build(self) -> list[Any]:
        return [text(heading("Molecules", 'This lesson needs RDKit: pip install ".[molecules]"'))]


def _molecules(state: Store) -> View[Store]:
    if find_spec("rdkit") is None:
        return _NeedsRdkit(state)
    from gcnviz.lessons.molecule_view import MoleculeLesson

    return MoleculeLesson(state)


LESSONS: dict[str, Callable[[Store], View[Store]]] = {
    "small graph": SmallGraphLesson,
    "molecules": _molecules,
    "proteins": ProteinLesson,
}
