"""A loaded complex: its partners, what is known of their contacts, and its predictions."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from cachetools import LRUCache

from gcnviz.analysis.pose import facing, side_by_side
from gcnviz.analysis.prediction import Prediction, predict
from gcnviz.analysis.relatives import training_note
from gcnviz.graph.geometry import check_predictable
from gcnviz.nn.checkpoint import Model
from gcnviz.structure.contacts import known_contacts, mapped_contacts, reference_contacts
from gcnviz.structure.examples import EXAMPLES, UNBOUND, example
from gcnviz.structure.protein import Protein
from gcnviz.training.benchmark import Benchmark


def _cost(entry: tuple[Prediction, str]) -> int:
    return 1 + entry[0].scores.size // 10_000_000


@dataclass(eq=False)
class Case:
    title: str
    partners: tuple[Protein, Protein]
    posed: bool  # the partners' coordinates show how they bind
    contacts: np.ndarray | None = None
    contact_source: str = ""
    address: dict[str, str] = field(default_factory=dict)  # the URL query that restores it
    _results: LRUCache = field(default_factory=lambda: LRUCache(12, _cost), init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)
    _drawn: tuple[Protein, Protein] | None = field(default=None, init=False)

    @classmethod
    def of(cls, receptor: Protein, ligand: Protein, reference: Protein | None = None) -> Case:
        """Contacts come from ``reference`` if given, else from a pose that both partners share."""
        check_predictable(receptor)
        check_predictable(ligand)
        own = known_contacts(receptor, ligand)
        case = cls(
            " + ".join(dict.fromkeys([receptor.name, ligand.name])), (receptor, ligand), False
        )
        if own is not None:
            case.posed, case.contacts, case.contact_source = True, own, "the loaded complex"
            if receptor.frame in UNBOUND:
                case.contact_source = "superposed unbound structures (approximate)"
        if reference is not None:
            return case.with_reference(reference)
        return case

    def with_reference(self, reference: Protein) -> Case:
        """The same partners, drawn the same way, with the contacts of a bound complex."""
        contacts = reference_contacts(*self.partners, reference)
        case = replace(
            self, contacts=contacts, contact_source=f"{reference.name}, mapped by alignment"
        )
        case._drawn = self._drawn
        return case

    @classmethod
    def from_benchmark(cls, benchmark: Benchmark, code: str) -> Case:
        partners = benchmark.partners(code)
        pairs = mapped_contacts(*partners, *benchmark.partners(code, bound=True))
        source = "the bound complex, mapped by alignment"
        return cls(code, partners, True, pairs if len(pairs) else None, source, {"benchmark": code})

    def result(self, model: Model) -> tuple[Prediction, str]:
        """The model's prediction, and a sentence on whether it has seen this complex."""
        with self._lock:
            if model not in self._results:
                prediction = predict(*self.partners, model)
                self._results[model] = prediction, training_note(model, *self.partners)
            found: tuple[Prediction, str] = self._results[model]
        return found

    def drawn(self, prediction: Prediction) -> tuple[Protein, Protein]:
        """Where the partners are drawn. The first prediction decides, so that nothing jumps."""
        if self._drawn is None:
            self._drawn = side_by_side(*self.partners) if self.posed else facing(prediction)
        return self._drawn

    def truth(self, pairs: np.ndarray) -> np.ndarray | None:
        """For each pair, whether it is a contact; None where contacts are unknown."""
        if self.contacts is None:
            return None
        width = [len(self.partners[1]), 1]
        return np.isin(pairs @ width, self.contacts @ width)

    def in_interface(self) -> np.ndarray | None:
        """For the receptor's residues, then the ligand's."""
        if self.contacts is None:
            return None
        sides = zip(self.partners, self.contacts.T, strict=True)
        return np.concatenate([np.isin(np.arange(len(p)), rows) for p, rows in sides])


@cache
def example_case(code: str) -> Case:
    """Shared by all visitors, and so are its predictions."""
    case = Case.of(*example(code))
    case.title, case.address = f"{code}: {EXAMPLES[code]}", {"example": code}
    return case
