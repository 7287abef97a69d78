"""The one object that every view reads and writes."""

from collections.abc import Callable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import param
from cachetools import LRUCache

from gcnviz.analysis.activations import telling_channel
from gcnviz.analysis.influence import Influence, influence
from gcnviz.analysis.prediction import Prediction, Residue
from gcnviz.analysis.relatives import training_note
from gcnviz.analysis.what_if import Mask, what_if
from gcnviz.errors import GcnvizError
from gcnviz.nn.checkpoint import Model
from gcnviz.nn.library import ModelLike, load_model
from gcnviz.nn.shelf import shipped_models
from gcnviz.structure.partners import reading_notes
from gcnviz.views.case import Case
from gcnviz.views.store import Store

Selection = tuple[int | None, int | None]
NOTHING: Selection = (None, None)
STYLES = ("cartoon", "surface", "graph")
TABS = ("Receptive field", "Convolution", "Activations", "Compare", "Accuracy")
# Kept with the prediction, so that the visitors of one example share them.
_INFLUENCES: WeakKeyDictionary[Prediction, LRUCache[Selection, Influence]] = WeakKeyDictionary()


class State(Store):
    case = param.Parameter(doc="The loaded complex.")
    models = param.Dict(doc="The models on offer, by name. No other can be loaded.")
    model = param.String(doc="Set it to another name in `models` to predict with that model.")
    baseline = param.Parameter(doc="The prediction with nothing masked.")
    prediction = param.Parameter(doc="The prediction on display.")
    notes = param.List(doc="What the user should know about it.")
    masks = param.Parameter((), doc="What-if masks, oldest first.")
    selection = param.Parameter(NOTHING, doc="A receptor row, a ligand row, both or neither.")
    picked = param.Parameter((), doc="Pairs to export as hard restraints.")
    layer = param.Integer(1, bounds=(0, None), doc="0 is the input.")
    channel = param.Integer(0, bounds=(0, None))
    colour_by = param.String("score", doc="A key of views.colouring.SCHEMES, or a feature's name.")
    style = param.Selector(default=STYLES[0], objects=list(STYLES))
    show_graph = param.Boolean(False)
    top = param.Integer(10, bounds=(0, 100))
    opening = param.Number(0.0, bounds=(0, 1))
    tab = param.Selector(default=TABS[0], objects=list(TABS))

    def __init__(
        self,
        case: Case,
        model: Model,
        models: Mapping[str, ModelLike] | None = None,
        device: str = "auto",
        prediction: Prediction | None = None,
        **values: Any,
    ) -> None:
        offered = {**shipped_models(), **(models or {})}
        name = next((k for k, m in offered.items() if m is model or m == model.path), None)
        name = name or own_name(model.name)
        super().__init__(models=offered | {name: model}, **values)
        self.device, self.model_chosen = device, False
        self._wanted: Callable[[], Case] = lambda: case
        self._showing = False
        given = prediction and (prediction, training_note(model, *case.partners))
        self._show(name, case, *(given or case.result(model)))
        self.param.watch(self._model_changed, "model")
        self.param.watch(self._fit_to_network, ["layer", "channel"], precedence=0)

    def get_model(self, name: str) -> Model:
        if name not in self.models:
            raise GcnvizError(f"there is no model {name[:60]!r}; see the list of models")
        return load_model(self.models[name], self.device)

    def load(
        self,
        message: str,
        source: Callable[[], Case],
        then: Callable[[], None] = lambda: None,
        model: str | None = None,
    ) -> None:
        """Predict the case that ``source`` builds. The views change only if all goes well."""
        name, self._wanted = model or self.model, source
        self.model_chosen |= model is not None

        def work() -> tuple[Case, Prediction, str]:
            case = source()
            return (case, *case.result(self.get_model(name)))

        def apply(result: tuple[Case, Prediction, str]) -> None:
            self._show(name, *result)
            then()

        def failed() -> None:
            self._wanted = lambda: self.case
            self._display(model=self._shown_model)

        self.run(message, work, apply, failed=failed)

    def _model_changed(self, event: Any) -> None:
        if not self._showing:
            self.load(f"Predicting with {self.model}", self._wanted, model=self.model)

    def _display(self, **changes: Any) -> None:
        """A change of ``model`` that only reports what is on display."""
        self._showing = True
        try:
            self.update(**changes)
        finally:
            self._showing = False

    def _show(self, name: str, case: Case, prediction: Prediction, seen: str) -> None:
        self._shown_model, self._wanted = name, lambda: case
        fresh = self.case is None or case.partners != self.case.partners
        layer = len(prediction.model.network.layers)
        self._display(
            case=case,
            model=name,
            baseline=prediction,
            prediction=prediction,
            notes=[*reading_notes(*case.partners), seen],
            notices=[],
            masks=(),
            layer=layer,
            channel=telling_channel(prediction, layer),
            **({"selection": NOTHING, "picked": ()} if fresh else {}),
        )

    def _fit_to_network(self, *events: Any) -> None:
        """Runs before any view, so that none sees a layer or channel that is not there."""
        widths = [x.shape[1] for x in self.prediction.encodings[0].activations]
        layer = min(self.layer, len(widths) - 1)
        channel = min(self.channel, widths[layer] - 1)
        if [event.name for event in events] == ["layer"]:
            channel = telling_channel(self.prediction, layer)
        self.param.update(layer=layer, channel=channel)

    def select(self, receptor: Residue | None = None, ligand: Residue | None = None) -> None:
        """A residue, a pair, or with no arguments nothing. Residues are names or row numbers."""
        rows = [
            None if residue is None else self.prediction.locate(side, residue)[1]
            for side, residue in enumerate((receptor, ligand))
        ]
        self.update(selection=tuple(rows))

    def select_residue(self, index: int, extend: bool = False) -> None:
        """By position among the receptor's residues and then the ligand's."""
        side = int(index >= len(self.prediction.receptor))
        rows = list(self.selection if extend else NOTHING)
        rows[side] = index - side * len(self.prediction.receptor)
        self.select(*rows)

    def names(self, selection: Selection) -> tuple[str | None, ...]:
        sides = zip(self.prediction.partners, selection, strict=True)
        return tuple(None if row is None else protein.labels[row] for protein, row in sides)

    @property
    def focus(self) -> Selection:
        """What the explanations are about: the selection, else the best pair."""
        if self.selection != NOTHING:
            return self.selection
        i, j = self.baseline.top_pairs(1)[0].tolist()
        return i, j

    def focused(self) -> list[tuple[int, int]]:
        """(side, row) of each residue in focus."""
        return [(side, row) for side, row in enumerate(self.focus) if row is not None]

    def indices(self, selection: Selection) -> list[int]:
        """The inverse of ``select_residue``."""
        starts = (0, len(self.prediction.receptor))
        return [
            start + row for start, row in zip(starts, selection, strict=True) if row is not None
        ]

    def focus_score(self, prediction: Prediction) -> float:
        """A pair's contact probability, or one residue's interface probability."""
        (side, row), *second = self.focused()
        return float(prediction.scores[self.focus] if second else prediction.site_scores[side][row])

    @property
    def labels(self) -> np.ndarray:
        return np.array(self.prediction.receptor.labels + self.prediction.ligand.labels)

    def influence(self) -> Influence:
        known = _INFLUENCES.setdefault(self.prediction, LRUCache(4))
        if (found := known.get(self.focus)) is None:
            found = known[self.focus] = influence(self.prediction, *self.focus)
        return found

    def mask(self, mask: Mask) -> None:
        if mask not in self.masks:
            self._remask((*self.masks, mask))

    def undo(self) -> None:
        self._remask(self.masks[:-1])

    def _remask(self, masks: tuple[Mask, ...]) -> None:
        self.update(
            masks=masks, prediction=what_if(self.baseline, masks) if masks else self.baseline
        )


def own_name(name: str) -> str:
    """A user's checkpoint never takes the name of a shipped model."""
    return f"{name} (yours)" if name in shipped_models() else name
