"""Training and testing operators × depths × seeds, as in the paper's Table 2."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from tqdm.auto import tqdm

from gcnviz.analysis.recorded import RUN_COLUMNS, split_codes
from gcnviz.errors import GcnvizError
from gcnviz.nn.checkpoint import read_record, save_model
from gcnviz.nn.devices import pick_device
from gcnviz.nn.network import Architecture
from gcnviz.nn.operator import find_operator
from gcnviz.parallel import run_jobs
from gcnviz.storage import PathLike, write_atomically
from gcnviz.training.benchmark import Benchmark
from gcnviz.training.evaluate import evaluate
from gcnviz.training.loop import Schedule
from gcnviz.training.recipe import Recipe
from gcnviz.training.train import train


@dataclass(frozen=True)
class _Run:
    recipe: Recipe
    benchmark: Benchmark
    path: Path
    device: str

    def is_done(self) -> bool:
        if not self.path.exists():
            return False
        if Recipe.load(self.path) != self.recipe:
            raise GcnvizError(f"{self.path} was trained with other settings; choose a new --out")
        return "test" in read_record(self.path)["card"]


def _perform(run: _Run) -> None:
    model = train(run.recipe, run.benchmark, run.path, run.device, progress=False)
    model.card["test"] = evaluate(model, run.benchmark, split_codes("test"), progress=False)
    save_model(model, run.path)


def sweep(
    benchmark: Benchmark,
    out: PathLike,
    operators: Sequence[str],
    depths: Sequence[int],
    seeds: Sequence[int],
    schedule: Schedule,
    features: str = "paper",
    device: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Path:
    """Keep a checkpoint for each run in ``out``, skipping those already there.

    Returns ``sweep.csv``: a row for each run, with its AUC on each validation and test complex.
    """
    benchmark.require(split_codes("train", "validation", "test"))
    folder = Path(out).resolve()
    runs = [
        _Run(
            Recipe.paper(Architecture(operator, depth, features), replace(schedule, seed=seed)),
            benchmark,
            folder / f"{operator}-{depth}-seed{seed}.safetensors",
            device,
        )
        for seed in seeds
        for operator in operators
        for depth in depths
        if depth <= find_operator(operator).max_layers
    ]
    if not runs:
        raise GcnvizError("none of these operators can have that many layers")
    waiting = [run for run in runs if not run.is_done()]
    if workers is None and pick_device(device).type != "cpu":
        workers = 1
    finished = run_jobs(_perform, waiting, workers, scheduler)
    for _ in tqdm(finished, "sweep", len(runs), unit="run", initial=len(runs) - len(waiting)):
        pass
    rows = []
    for run in runs:
        card, architecture = read_record(run.path)["card"], run.recipe.architecture
        results = card["held_out"]["complexes"] | card["test"]["complexes"]
        key = (architecture.operator, architecture.layers, run.recipe.schedule.seed)
        rows.append(
            dict(zip(RUN_COLUMNS, key, strict=True)) | {c: r["auc"] for c, r in results.items()}
        )
    return write_atomically(folder / "sweep.csv", pd.DataFrame(rows).to_csv(index=False))
