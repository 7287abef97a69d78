"""Commands that use trained models."""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from gcnviz.commands.common import MODEL, PARALLEL, RUNS, echo_table
from gcnviz.views.formats import FORMATS


@click.command()
@click.argument("receptor")
@click.argument("ligand", required=False)
@click.option("--receptor-chains", help="Author chain IDs: H,L or HL.")
@click.option("--ligand-chains")
@MODEL
@click.option("--top", default=20, type=click.IntRange(1), help="How many pairs to list.")
@click.option("--out", metavar="FILE.csv", help="Write the pairs here instead of printing them.")
@click.option("--export", "exports", multiple=True, type=click.Choice(list(FORMATS)))
@click.option("--export-dir", default="gcnviz-export", help="The folder for --export.")
@click.option("--pick", nargs=2, multiple=True, help="A receptor and a ligand residue to restrain.")
@RUNS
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

        prediction = predict(*partners, model, device)
    finally:
        gc.freeze()
        gc.enable()
    request = request_for(prediction, top, pick)
    files = {Path(export_dir, k): v for f in exports for k, v in export_files(request, f).items()}
    if out:
        files = {Path(out): export_files(request, "pairs")["pairs.csv"]} | files
    written = write_files(files, prediction)
    for line in (prediction.summary(), *reading_notes(*partners), *(f"wrote {p}" for p in written)):
        click.echo(line, err=True)
    if not out:
        pairs = enumerate(prediction.named_pairs(top), 1)
        echo_table(
            [{"rank": k, "receptor": a, "ligand": b, "score": f"{p:.4f}"} for k, (a, b, p) in pairs]
        )


@click.command()
def models() -> None:
    """List the shipped models and their test figures."""
    from gcnviz.nn.library import model_rows

    echo_table(model_rows())


@click.command()
@click.argument("table")
@click.option("--out", required=True, metavar="DIR")
@MODEL
@click.option("--top", default=100, type=click.IntRange(1), help="Pairs kept for each row.")
@PARALLEL
@RUNS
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


@click.command()
@click.option("--port", default=5006, type=click.IntRange(1, 65535))
@click.option("--address", default="localhost", help="0.0.0.0 lets other machines connect.")
@click.option("--allow-host", multiple=True, metavar="HOST:PORT", help="As visitors will type it.")
@click.option("--benchmark", metavar="DIR", help="Offer the complexes of this benchmark folder.")
@click.option(
    "--model", "checkpoints", multiple=True, metavar="FILE", help="Offer this checkpoint."
)
@click.option("--show", is_flag=True, help="Open a browser.")
@RUNS
def serve(port: int, address: str, allow_host: Sequence[str], show: bool, **offer: Any) -> None:
    """Start the explorer and the lessons."""
    from gcnviz.dashboard.settings import Settings
    from gcnviz.server import serve

    serve(Settings(**offer), address, port, allow_host, show)
