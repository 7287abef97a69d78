"""The interface that every aggregation scheme implements, and the register of schemes."""

import importlib.util
import os
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

from torch import Tensor, nn

from gcnviz.errors import GcnvizError
from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.storage import PathLike


class Terms(NamedTuple):
    """What a layer adds up before its activation. A term that it lacks is None."""

    centre: Tensor | None = None
    neighbours: Tensor | None = None
    edges: Tensor | None = None
    bias: Tensor | None = None

    def total(self) -> Tensor:
        """(rows, channels), also where ``neighbours`` and ``edges`` are still one per slot."""
        first, *rest = (t.sum(1) if t.dim() == 3 else t for t in self if t is not None)
        total = first + rest.pop(0) if rest else first.clone()
        for term in rest:
            total += term
        return total


class Operator(nn.Module):
    """One layer. A subclass sets ``name`` and ``equation``, and writes ``terms``.

    In ``equation``, ``_{…}`` and ``^{…}`` are sub- and superscripts, and ``[centre|…]`` gives a
    part the colour of that term.
    """

    name: ClassVar[str]
    equation: ClassVar[str]
    topology: ClassVar[str] = "nearest"  # a key of gcnviz.graph.edges.TOPOLOGIES
    max_layers: ClassVar[int] = 4
    takes_dropout: ClassVar[bool] = True
    reads_centre = True
    hops = 1  # how many edges away one layer reads

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__()
        self.outputs = outputs

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        raise NotImplementedError

    def activate(self, total: Tensor) -> Tensor:
        """``total`` is a fresh tensor, and may be overwritten."""
        return total.relu_()

    def forward(self, x: Tensor, graph: Neighbourhood) -> Tensor:
        return self.activate(self.terms(x, graph).total())


OPERATORS: dict[str, type[Operator]] = {}
_Kind = TypeVar("_Kind", bound=type[Operator])
_PLUGINS = "GCNVIZ_PLUGINS"  # in the environment, so that worker processes load them too
_loaded: set[str] = set()


def register(operator: _Kind) -> _Kind:
    """Class decorator: make an operator available by its name."""
    OPERATORS[operator.name] = operator
    return operator


def load_plugin(path: PathLike) -> None:
    """Run a Python file that registers operators."""
    file = Path(path).resolve()
    if str(file) in _loaded:
        return
    spec = importlib.util.spec_from_file_location(f"gcnviz_plugin_{file.stem}", file)
    if not file.is_file() or spec is None or spec.loader is None:
        raise GcnvizError(f"the plugin {path} is not a Python file")
    spec.loader.exec_module(importlib.util.module_from_spec(spec))
    _loaded.add(str(file))
    os.environ[_PLUGINS] = os.pathsep.join(dict.fromkeys([*_plugin_paths(), str(file)]))


def _plugin_paths() -> list[str]:
    return [path for path in os.environ.get(_PLUGINS, "").split(os.pathsep) if path]


def find_operator(name: str) -> type[Operator]:
    import gcnviz.nn.operators  # noqa: F401  (registers the built-in ones)

    for path in _plugin_paths():
        load_plugin(path)
    if name not in OPERATORS:
        raise GcnvizError(
            f"there is no operator {name!r}; load its file with --plugin, "
            f"or choose from {', '.join(OPERATORS)}"
        )
    return OPERATORS[name]
