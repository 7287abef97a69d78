"""Options and output that several commands share."""

from collections.abc import Callable, Sequence
from typing import Any

import click


def together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _load_plugins(context: click.Context, option: click.Parameter, paths: Sequence[str]) -> None:
    for path in paths:
        from gcnviz.nn.operator import load_plugin

        load_plugin(path)


RUNS = together(
    click.option("--device", default="auto", help="auto (CUDA, then MPS, then CPU), cpu or cuda."),
    click.option(
        "--plugin", multiple=True, metavar="FILE.py", callback=_load_plugins, expose_value=False,
        help="A file that registers your own operator.",
    ),
)  # fmt: skip
MODEL = click.option("--model", help="A name from `gcnviz models`, or a checkpoint.")
PARALLEL = together(
    click.option("--workers", type=click.IntRange(1), help="Local processes. [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def _cell(value: object) -> str:
    return f"{value:.3f}".replace("nan", "-") if isinstance(value, float) else str(value)


def echo_table(rows: Sequence[dict[str, Any]]) -> None:
    cells = [list(map(_cell, row.values())) for row in rows]
    lines = [list(rows[0]), *cells] if rows else []
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())
