"""The command line."""

import sys
import warnings

import click

from gcnviz import __version__
from gcnviz.commands.training import evaluate, sweep, train
from gcnviz.commands.using import batch, models, predict, serve
from gcnviz.errors import GcnvizError


@click.group(
    commands=[serve, predict, batch, models, train, evaluate, sweep],
    context_settings={"show_default": True, "help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="gcnviz")
def cli() -> None:
    """Predict which residues of two proteins touch, and see how the network does it."""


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
