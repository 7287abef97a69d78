"""Everything that determines a trained model. Each checkpoint records its own."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gcnviz.analysis.recorded import split_codes
from gcnviz.errors import GcnvizError
from gcnviz.nn.checkpoint import read_record
from gcnviz.nn.network import Architecture
from gcnviz.nn.shelf import checkpoint_path
from gcnviz.storage import PathLike
from gcnviz.training.benchmark import Benchmark
from gcnviz.training.families import deal_folds, find_families
from gcnviz.training.loop import Schedule


@dataclass(frozen=True)
class Recipe:
    """One network is trained for each list in ``held_out``, on all the other complexes.

    The model is their average, calibrated on what each network predicts for its held-out list.
    """

    architecture: Architecture  # of one network
    schedule: Schedule
    families: list[list[str]]
    held_out: list[list[str]]
    bound: bool = True  # also train on the bound structures of unbound complexes
    refit: bool = False  # keep that calibration, but ship one more network trained on everything

    @classmethod
    def paper(cls, architecture: Architecture, schedule: Schedule) -> Recipe:
        """The benchmark's 140 training complexes, with its 35 validation complexes held out."""
        families = [[code] for code in split_codes("train", "validation")]
        return cls(architecture, schedule, families, [split_codes("validation")])

    @classmethod
    def cross_validated(
        cls,
        architecture: Architecture,
        schedule: Schedule,
        benchmark: Benchmark,
        folds: int,
    ) -> Recipe:
        """Every complex at hand but the test set, in folds that share no family."""
        test = set(split_codes("test"))
        families = find_families(benchmark, [c for c in benchmark.codes if c not in test])
        if not 2 <= folds <= len(families):
            raise GcnvizError(f"{len(families)} families cannot be dealt into {folds} folds")
        return cls(architecture, schedule, families, deal_folds(families, folds))

    @classmethod
    def load(cls, source: PathLike) -> Recipe:
        """From a JSON file, or as recorded in a shipped model or a checkpoint."""
        path = checkpoint_path(source)
        try:
            if Path(path).suffix == ".json":
                record = json.loads(path.read_bytes())
            else:
                record = read_record(path)["card"]["recipe"]
            parts = Architecture(**record.pop("architecture")), Schedule(**record.pop("schedule"))
            return cls(*parts, **record)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise GcnvizError(f"{source} holds no usable recipe: {error}") from error

    @property
    def codes(self) -> list[str]:
        return [code for family in self.families for code in family]

    @property
    def trained_on(self) -> list[str]:
        unused = set() if self.refit else set.intersection(*map(set, self.held_out))
        return [code for code in self.codes if code not in unused]

    def record(self) -> dict[str, Any]:
        return asdict(self)
