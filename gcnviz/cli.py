"""The command line. Each command imports what it needs, so that --help stays instant."""

import gc
import json
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gcnviz import __version__
from gcnviz.errors import GcnvizError
from gcnviz.views.formats import FORMATS


def _options(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _load_plugins(context: click.Context, option: click.Parameter, paths: Sequence[str]) -> None:
    for path in paths:
        from gcnviz.nn.operator import load_plugin

        load_plugin(path)


def _numbers(context: click.Context, option: click.Parameter, text: str) -> list[int]:
    return [
        click.IntRange(0).convert(word, option, context) for word in text.replace(",", " ").split()
    ]


_RUNS = _options(
    click.option("--device", default="auto", help="auto (CUDA, then MPS, then CPU), cpu, cuda:1, …"),
    click.option(
        "--plugin", multiple=True, metavar="FILE.py", callback=_load_plugins, expose_value=False,
        help="A file that registers your own operator.",
    ),
)  # fmt: skip
_MODEL = click.option("--model", help="A name from `gcnviz models`, or a checkpoint.")
_DATA = click.option(
    "--data", multiple=True, required=True,
    help="Docking Benchmark 5: a folder, an archive, or `download`. Repeat it to add complexes.",
)  # fmt: skip
_PARALLEL = _options(
    click.option("--workers", type=click.IntRange(1), help="Local processes. [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
_SCHEDULE = _options(
    click.option("--epochs", type=int, help="[default: 10; molecules, 40]"),
    click.option("--learning-rate", type=float, help="[default: 0.002]"),
    click.option("--weight-decay", type=float, help="[default: 0.5]"),
    click.option("--dropout", type=float, help="[default: 0.1]"),
)
_FEATURES = click.option("--features", help="paper (default), paper-esm, structure or esm.")


def _given(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names if options.get(name) is not None}


def _schedule(options: dict[str, Any]) -> dict[str, Any]:
    return _given(options, "epochs", "learning_rate", "weight_decay", "dropout", "seed")


def _echo_table(rows: Sequence[dict[str, Any]]) -> None:
    cells = [[f"{v:.3f}" if isinstance(v, float) else str(v) for v in row.values()] for row in rows]
    lines = [list(rows[0]), *cells] if rows else []
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def _echo_summary(title: str, summary: dict[str, Any]) -> None:
    click.echo(f"{title}, {summary['complexes']} complexes")
    _echo_table(
        [
            {"figure": name, "value": value, "95% interval": "{:.3f} to {:.3f}".format(*interval)}
            for name, value in summary.items()
            if (interval := summary.get(f"{name}_interval"))
        ]
    )


@click.group(context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gcnviz")
def cli() -> None:
    """Predict which residues of two proteins touch, and see how the network does it."""


@cli.command()
@click.argument("receptor")
@click.argument("ligand", required=False)
@click.option("--receptor-chains", help="Author chain IDs: H,L or HL.")
@click.option("--ligand-chains")
@_MODEL
@click.option("--top", default=20, type=click.IntRange(1), help="How many pairs to list.")
@click.option("--out", metavar="FILE.csv", help="Write the pairs here instead of printing them.")
@click.option("--export", "exports", multiple=True, type=click.Choice(list(FORMATS)))
@click.option("--export-dir", default="gcnviz-export", help="The folder for --export.")
@click.option("--pick", nargs=2, multiple=True, help="A receptor and a ligand residue to restrain.")
@_RUNS
def predict(
    receptor: str, ligand: str | None, model: str | None, top: int, out: str | None,
    exports: Sequence[str], export_dir: str, pick: Sequence[tuple[str, str]], device: str,
    **chains: str | None,
) -> None:  # fmt: skip
    """Score the residue pairs of two structures, or of two sets of chains in one."""
    gc.disable()  # a short run; collecting among torch's objects would take a tenth of it
    try:
        from gcnviz.structure.partners import read_partners, reading_notes

        partners = read_partners(receptor, ligand, **chains)
        from gcnviz.analysis.prediction import predict
        from gcnviz.views.formats import export_files, request_for, write_files
    finally:
        gc.freeze()
        gc.enable()
    prediction = predict(*partners, model, device)
    request = request_for(prediction, top, pick)
    files = {Path(export_dir, k): v for f in exports for k, v in export_files(request, f).items()}
    if out:
        files = {Path(out): export_files(request, "pairs")["pairs.csv"]} | files
    written = write_files(files, prediction)
    for line in (prediction.summary(), *reading_notes(*partners), *(f"wrote {p}" for p in written)):
        click.echo(line, err=True)
    if not out:
        head, pairs = ("rank", "receptor", "ligand", "score"), prediction.named_pairs(top)
        _echo_table([dict(zip(head, (k, *pair), strict=True)) for k, pair in enumerate(pairs, 1)])


@cli.command()
def models() -> None:
    """List the shipped models and their test figures."""
    from gcnviz.nn.library import model_rows

    _echo_table(model_rows())


@cli.command()
@click.argument("table")
@click.option("--out", required=True, metavar="DIR")
@_MODEL
@click.option("--top", default=100, type=click.IntRange(1), help="Pairs kept for each row.")
@_PARALLEL
@_RUNS
def batch(table: str, out: str, model: str | None, **options: Any) -> None:
    """Score each row of a CSV with columns receptor and ligand. Run it again to resume.

    Optional columns: name, receptor_chains, ligand_chains. Paths are relative to the table.
    """
    from gcnviz.export.batch import run_batch

    rows = run_batch(table, out, model, **options)
    failed = [row for row in rows if row["status"] != "ok"]
    for row in failed:
        click.echo(f"line {row['line']} ({row['name']}): {row['error']}", err=True)
    click.echo(
        f"{len(rows) - len(failed)} scored, {len(failed)} failed: {Path(out, 'summary.csv')}"
    )
    sys.exit(bool(failed))


@cli.command()
@_DATA
@click.option("--out", required=True, metavar="FILE.safetensors")
@click.option("--recipe", help="Repeat a shipped model, a checkpoint or a JSON recipe.")
@click.option("--operator", help="[default: node-edge-average; molecules, spectral]")
@click.option("--layers", type=int, help="[default: 2; molecules, 3]")
@_FEATURES
@click.option("--head", help="dense (the paper's, default) or product.")
@click.option("--width", type=int, help="One width for all layers. [default: the paper's widths]")
@click.option("--folds", type=int, help="Average this many networks, cross-validated on all data.")
@_SCHEDULE
@click.option("--seed", type=int, help="[default: 0]")
@click.option(
    "--task",
    type=click.Choice(["pairs", "bbbp"]),
    default="pairs",
    help="bbbp: --data is BBBP.csv.",
)
@click.option(
    "--split", type=click.Choice(["scaffold", "random"]), default="scaffold", help="For bbbp."
)
@_RUNS
def train(data: Sequence[str], out: str, device: str, **options: Any) -> None:
    """Train a model and save it as one checkpoint. The test complexes are not touched."""
    from gcnviz.storage import check_output

    check_output(out, data)
    if options["task"] == "bbbp":
        from gcnviz.lessons.molecule_training import train_molecules

        settings = _given(options, "operator", "layers", "width", "split") | _schedule(options)
        card = train_molecules(data[0], out, device, **settings)
        for problem in card["unreadable"]:
            click.echo(problem, err=True)
        click.echo(f"ROC AUC: validation {card['validation']:.3f}, test {card['test']:.3f}")
        return
    from gcnviz.nn.network import Architecture
    from gcnviz.training.benchmark import Benchmark
    from gcnviz.training.loop import Schedule
    from gcnviz.training.recipe import Recipe
    from gcnviz.training.train import train

    shape = _given(options, "operator", "layers", "features", "head", "width")
    if options["recipe"] and options["folds"]:
        raise GcnvizError("a recipe has its own folds; give --recipe or --folds, not both")
    start = (
        Recipe.load(options["recipe"])
        if options["recipe"]
        else Recipe.paper(Architecture(), Schedule())
    )
    architecture = replace(start.architecture, **shape)
    schedule, benchmark = replace(start.schedule, **_schedule(options)), Benchmark(data)
    recipe = replace(start, architecture=architecture, schedule=schedule)
    if options["folds"]:
        recipe = Recipe.cross_validated(architecture, schedule, benchmark, options["folds"])
    _echo_summary("Held out", train(recipe, benchmark, out, device).card["held_out"]["summary"])


@cli.command()
@_DATA
@_MODEL
@click.option("--split", type=click.Choice(["train", "validation", "test"]), default="test")
@click.option("--out", metavar="FILE.json", help="Per-complex figures and calibration tables.")
@click.option("--record", is_flag=True, help="Also store the figures in the checkpoint's card.")
@_RUNS
def evaluate(
    data: Sequence[str], model: str | None, split: str, out: str | None, record: bool, device: str
) -> None:
    """Score a model over all pairs of the benchmark's unbound complexes."""
    from gcnviz.analysis.recorded import split_codes
    from gcnviz.nn.checkpoint import save_model
    from gcnviz.nn.library import load_model
    from gcnviz.storage import check_output, write_atomically
    from gcnviz.training.benchmark import Benchmark
    from gcnviz.training.evaluate import evaluate

    loaded, codes = load_model(model, device), split_codes(split)
    if out:
        check_output(out, [*data, loaded.path])
    results = evaluate(loaded, Benchmark(data), codes)
    _echo_summary(f"{loaded.name} on the {split} split", results["summary"])
    if seen := set(codes) & set(loaded.card.get("training", ())):
        click.echo(f"{len(seen)} of these were in the model's training data", err=True)
    if out:
        write_atomically(out, json.dumps(results, indent=1))
    if record and loaded.path:
        save_model(replace(loaded, card=loaded.card | {split: results}), loaded.path)


@cli.command()
@_DATA
@click.option("--out", required=True, metavar="DIR")
@click.option("--operators", help="Comma-separated. [default: all twelve]")
@click.option("--layers", default="1,2,3,4", callback=_numbers)
@click.option("--seeds", default="0,1,2", callback=_numbers)
@_FEATURES
@_SCHEDULE
@_PARALLEL
@_RUNS
def sweep(
    data: Sequence[str], out: str, operators: str | None, layers: list[int], seeds: list[int],
    **options: Any,
) -> None:  # fmt: skip
    """Train and test operators × depths × seeds. Run it again to resume."""
    from gcnviz.analysis.recorded import SWEPT, benchmark_table
    from gcnviz.training.benchmark import Benchmark
    from gcnviz.training.loop import Schedule
    from gcnviz.training.sweep import sweep

    names = operators.replace(",", " ").split() if operators else SWEPT
    settings = _given(options, "features", "device", "workers", "scheduler")
    path = sweep(
        Benchmark(data), out, names, layers, seeds, Schedule(**_schedule(options)), **settings
    )
    _echo_table(benchmark_table(path).to_dict("records"))


@cli.command()
@click.option("--port", default=5006, type=click.IntRange(1, 65535))
@click.option("--address", default="localhost", help="0.0.0.0 lets other machines connect.")
@click.option("--allow-host", multiple=True, metavar="HOST:PORT", help="As visitors will type it.")
@click.option("--benchmark", metavar="DIR", help="Offer the complexes of this benchmark folder.")
@click.option(
    "--model", "checkpoints", multiple=True, metavar="FILE", help="Offer this checkpoint."
)
@click.option("--show", is_flag=True, help="Open a browser.")
@_RUNS
def serve(port: int, address: str, allow_host: Sequence[str], show: bool, **offer: Any) -> None:
    """Start the explorer and the lessons."""
    from gcnviz.dashboard.settings import Settings
    from gcnviz.server import serve

    serve(Settings(**offer), address, port, allow_host, show)


def main() -> None:
    warnings.showwarning = lambda message, *where, **more: click.echo(f"note: {message}", err=True)
    try:
        cli(prog_name="gcnviz")
    except GcnvizError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(
            f"error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}"
        )
