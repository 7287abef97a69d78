"""What a server offers. It is fixed at start-up: no visitor can name a path."""

import argparse
from collections.abc import Sequence
from functools import cache

from gcnviz.graph import language_model
from gcnviz.nn.checkpoint import Model
from gcnviz.nn.devices import pick_device
from gcnviz.nn.library import load_model
from gcnviz.nn.operator import load_plugin
from gcnviz.nn.shelf import DEFAULT, OFFLINE_DEFAULT
from gcnviz.structure.examples import EXAMPLES
from gcnviz.training.benchmark import Benchmark
from gcnviz.views.case import example_case
from gcnviz.views.state import own_name

FIRST_EXAMPLE = next(iter(EXAMPLES))


class Settings:
    def __init__(
        self, benchmark: str | None = None, checkpoints: Sequence[str] = (), device: str = "auto"
    ) -> None:
        self.device = str(pick_device(device))
        self.benchmark = Benchmark([benchmark]) if benchmark else None
        loaded = [load_model(path, self.device) for path in checkpoints]
        self.models = {own_name(model.name): model for model in loaded}

    def first_model(self) -> Model:
        """The user's own if given; else the best that needs no download now."""
        if self.models:
            return next(iter(self.models.values()))
        return load_model(
            DEFAULT if language_model.is_downloaded() else OFFLINE_DEFAULT, self.device
        )

    def warm_up(self) -> None:
        """Do now what the first visitor, and the first upload, would wait for."""
        if language_model.is_downloaded():
            language_model.load(self.device)
        example_case(FIRST_EXAMPLE).result(self.first_model())


@cache
def settings_from(arguments: tuple[str, ...]) -> Settings:
    """From what follows ``--args`` in ``panel serve``."""
    parser = argparse.ArgumentParser("explorer.py")
    parser.add_argument("--benchmark")
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--plugin", action="append", default=[])
    parser.add_argument("--device", default="auto")
    given = parser.parse_args(arguments)
    for path in given.plugin:
        load_plugin(path)
    return Settings(given.benchmark, given.model, given.device)
