"""Recorded figures: the benchmark's complexes, our sweep over operators, and the paper's table."""

from __future__ import annotations

import csv
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from gcnviz.storage import PathLike, shipped

if TYPE_CHECKING:
    import pandas as pd

RUN_COLUMNS = ["operator", "layers", "seed"]
# Fout et al. (2017), Table 2: median test AUC for 1 to 4 layers, as the mean of ten seeds.
PAPER_TABLE = {
    "no-convolution": (0.812, 0.810, 0.808, 0.796),
    "diffusion-2": (0.790,),
    "diffusion-5": (0.828,),
    "single-weight": (0.865, 0.871, 0.873, 0.869),
    "node-average": (0.864, 0.882, 0.891, 0.889),
    "node-edge-average": (0.876, 0.898, 0.895, 0.889),
    "dtnn": (0.867, 0.880, 0.882, 0.873),
    "order-dependent": (0.854, 0.873, 0.891, 0.889),
}
SWEPT = (*PAPER_TABLE, "sum", "self-sum", "mean", "spectral")


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """Split, category and difficulty of the 230 complexes of Docking Benchmark 5, by code."""
    with Path(__file__).with_name("complexes.csv").open() as file:
        return {row["code"]: row for row in csv.DictReader(file)}


def split_codes(*splits: str) -> list[str]:
    return [code for code, row in catalogue().items() if row["split"] in splits]


def sweep_results(path: PathLike | None = None) -> pd.DataFrame:
    """A row for each run and a column of AUCs for each complex; by default the shipped sweep."""
    import pandas as pd

    return pd.read_csv(path or shipped("models") / "sweep.csv", index_col=RUN_COLUMNS)


def benchmark_table(path: PathLike | None = None) -> pd.DataFrame:
    """For each operator and depth: median test AUC over seeds, its spread, and the paper's."""
    import pandas as pd

    runs = sweep_results(path)
    cells = RUN_COLUMNS[:2]
    test, validation = runs[split_codes("test")], runs[split_codes("validation")]
    medians = test.median(axis=1).groupby(cells, sort=False)
    complexes = test.groupby(cells, sort=False).mean()
    table = pd.DataFrame(
        {
            "median_auc": medians.mean(),
            "seed_deviation": medians.std(),
            "mean_auc": complexes.mean(axis=1),
            "lower_quartile": complexes.quantile(0.25, axis=1),
            "upper_quartile": complexes.quantile(0.75, axis=1),
            "validation_mean_auc": validation.mean(axis=1).groupby(cells, sort=False).mean(),
        }
    )
    paper = {(op, k): auc for op, row in PAPER_TABLE.items() for k, auc in enumerate(row, 1)}
    return table.assign(paper=[paper.get(cell, float("nan")) for cell in table.index]).reset_index()
