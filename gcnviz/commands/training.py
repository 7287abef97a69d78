"""Commands that train and measure models."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from gcnviz.commands.common import MODEL, PARALLEL, RUNS, echo_table, together
from gcnviz.errors import GcnvizError


def _numbers(context: click.Context, option: click.Parameter, text: str) -> list[int]:
    return [click.IntRange(0)(word, option, context) for word in text.replace(",", " ").split()]


_DATA = click.option(
    "--data", multiple=True, required=True,
    help="Docking Benchmark 5: a folder, an archive, or `download`. Repeat it to add complexes.",
)  # fmt: skip
_SCHEDULE = together(
    click.option("--epochs", type=int, help="[default: 10; molecules, 40]"),
    click.option("--learning-rate", type=float, help="[default: 0.002; molecules, 0.01]"),
    click.option("--weight-decay", type=float, help="[default: 0.5; molecules, 0.05]"),
    click.option("--noise", type=float, help="On standardised inputs. [default: 0]"),
    click.option("--dropout", type=float, help="[default: 0.1]"),
    click.option(
        "--pairwise", is_flag=True, default=None, help="A ranking loss in place of the paper's."
    ),
)
_TASK = click.option(
    "--task",
    type=click.Choice(["pairs", "bbbp"]),
    default="pairs",
    help="bbbp: --data is BBBP.csv.",
)
_FEATURES = click.option("--features", help="paper (default), paper-esm, structure or esm.")


def _given(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names if options.get(name) is not None}


def _schedule(options: dict[str, Any]) -> dict[str, Any]:
    names = ("epochs", "learning_rate", "weight_decay", "dropout", "noise", "pairwise", "seed")
    return _given(options, *names)


def _echo_summary(title: str, summary: dict[str, Any]) -> None:
    click.echo(f"{title}, {summary['complexes']} complexes")
    echo_table(
        [
            {"figure": name, "value": value, "95% interval": "{:.3f} to {:.3f}".format(*interval)}
            for name, value in summary.items()
            if (interval := summary.get(f"{name}_interval"))
        ]
    )


@click.command()
@_DATA
@click.option("--out", required=True, metavar="FILE.safetensors")
@click.option("--recipe", help="Repeat a shipped model, a checkpoint or a JSON recipe.")
@click.option("--operator", help="[default: node-edge-average; molecules, sum]")
@click.option("--layers", type=int, help="[default: 2; molecules, 3]")
@_FEATURES
@click.option("--head", help="dense (the paper's, default) or product.")
@click.option("--width", type=int, help="One width for all layers. [default: the paper's widths]")
@click.option("--folds", type=int, help="Average this many networks, cross-validated on all data.")
@_SCHEDULE
@click.option("--refit", is_flag=True, help="Finish with one network trained on all the data.")
@click.option("--seed", type=int, help="[default: 0]")
@_TASK
@click.option(
    "--split", type=click.Choice(["scaffold", "random"]), default="scaffold", help="For bbbp."
)
@RUNS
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
    recipe = replace(recipe, refit=recipe.refit or options["refit"])
    _echo_summary("Held out", train(recipe, benchmark, out, device).card["held_out"]["summary"])


@click.command()
@_DATA
@MODEL
@click.option("--split", type=click.Choice(["train", "validation", "test"]), default="test")
@click.option("--out", metavar="FILE.json", help="Per-complex figures and calibration tables.")
@click.option("--record", is_flag=True, help="Also store the figures in the checkpoint's card.")
@RUNS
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


@click.command()
@_DATA
@click.option("--out", required=True, metavar="DIR")
@click.option("--operators", help="Comma-separated. [default: all twelve]")
@click.option("--layers", default="1,2,3,4", callback=_numbers)
@click.option("--seeds", default="0,1,2", callback=_numbers)
@_FEATURES
@_SCHEDULE
@_TASK
@PARALLEL
@RUNS
def sweep(
    data: Sequence[str], out: str, operators: str | None, layers: list[int], seeds: list[int],
    **options: Any,
) -> None:  # fmt: skip
    """Train and test operators × depths × seeds. Run it again to resume."""
    if options["task"] == "bbbp":
        from gcnviz.lessons.molecule_training import sweep_molecules

        path = sweep_molecules(data[0], out, seeds, options["device"], **_schedule(options))
        click.echo(path.read_text(), nl=False)
        return
    from gcnviz.analysis.recorded import SWEPT, benchmark_table
    from gcnviz.training.benchmark import Benchmark
    from gcnviz.training.loop import Schedule
    from gcnviz.training.sweep import sweep

    names = operators.replace(",", " ").split() if operators else SWEPT
    settings = _given(options, "features", "device", "workers", "scheduler")
    path = sweep(
        Benchmark(data), out, names, layers, seeds, Schedule(**_schedule(options)), **settings
    )
    echo_table(benchmark_table(path).to_dict("records"))
