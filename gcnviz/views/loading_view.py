"""Choosing a complex: an example, a code, uploads or a benchmark entry, and its chains."""

import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bokeh import models

from gcnviz.errors import GcnvizError
from gcnviz.nn.checkpoint import Model, load_checkpoint
from gcnviz.nn.devices import pick_device
from gcnviz.structure.download import fetch_protein
from gcnviz.structure.examples import EXAMPLES
from gcnviz.structure.partners import SIDES, guess_partners, read_partners
from gcnviz.structure.protein import Protein
from gcnviz.structure.read import parse_protein
from gcnviz.training.benchmark import Benchmark
from gcnviz.views import palette
from gcnviz.views.case import Case, example_case
from gcnviz.views.markup import coloured
from gcnviz.views.state import State, own_name
from gcnviz.views.view import View, column, row, text

Upload = tuple[str, bytes]  # a file's name and content
Then = Callable[[], None]


class LoadingView(View[State]):
    watches = ("case",)

    def __init__(self, state: State, benchmark: Benchmark | None = None) -> None:
        self.benchmark = benchmark
        self._uploads: list[Upload | None] = [None, None]
        self._sources: list[Protein] = []  # what the chain picker chooses from: one file or two
        self._chains: list[list[str]] = [[], []]
        self._code = ""
        self._reference: Protein | None = None
        super().__init__(state)

    def build(self) -> list[Any]:
        options = {
            "Loaded": [("", "Your structures")],
            "Examples": [(f"example {code}", f"{code}: {name}") for code, name in EXAMPLES.items()],
        }
        if self.benchmark:
            options["Benchmark"] = [(f"benchmark {code}", code) for code in self.benchmark.codes]
        self.choice = models.Select(title="Complex", options=options, sizing_mode="stretch_width")
        self.on(self.choice, "value", self._chosen)
        code = models.TextInput(
            placeholder="PDB code, or two UniProt IDs", sizing_mode="stretch_width"
        )
        self.on(
            code,
            "value",
            lambda typed: self.open_address({"code": typed}) if typed.strip() else None,
        )
        self.pickers = [
            models.CheckboxButtonGroup(css_classes=["chains", side], sizing_mode="stretch_width")
            for side in SIDES
        ]
        lines = []
        for side, picker in enumerate(self.pickers):
            self.on(picker, "active", partial(self._chains_picked, side))
            lines.append(row(text(coloured(palette.PARTNERS[side], SIDES[side]), width=50), picker))
        self.aligned = models.Checkbox(label="The two files show the bound pose")
        self.on(self.aligned, "active", lambda active: self._predict())
        self.picker = column(*lines, self.aligned, visible=False)
        return [column(self.choice, code), self.picker]

    def _current(self) -> str:
        address = self.state.case.address
        return next((f"{k} {address[k]}" for k in ("example", "benchmark") if k in address), "")

    def update(self, changed: set[str]) -> None:
        self.choice.value = self._current()
        self.picker.visible = bool(self._sources) and not self._current()

    def _chosen(self, value: str) -> None:
        if value and value != self._current():
            self.open_address(dict([value.split()]))
        elif not value and self._current() and self._sources:
            self._predict()

    def open_address(self, asked: dict[str, str], then: Then = lambda: None) -> None:
        """Load what a URL's query names. Every value is checked against what is on offer."""
        state, benchmark = self.state, self.benchmark
        if "code" in asked:
            codes = re.findall(r"[^\s,;+]+", asked["code"].upper())

            def fetch() -> list[Protein]:
                if not 1 <= len(codes) <= 2:
                    raise GcnvizError("give one code, or two: the receptor's and the ligand's")
                return [fetch_protein(code) for code in codes]

            offer = partial(self._offer, code=" ".join(codes), asked=asked, then=then)
            state.run("Downloading", fetch, offer)
            return

        def source() -> Case:
            if "benchmark" not in asked:
                return example_case(asked.get("example", next(iter(EXAMPLES))).upper())
            if benchmark is None or asked["benchmark"] not in benchmark.codes:
                raise GcnvizError("this server offers no such benchmark complex")
            return Case.from_benchmark(benchmark, asked["benchmark"])

        state.load("Predicting", source, then, asked.get("model"))

    def upload(self, side: int, file: Upload | None) -> None:
        """The receptor or a whole complex (side 0), or the ligand; None when it is removed."""
        self._uploads[side] = file
        files = [upload for upload in self._uploads if upload]
        if self._uploads[0]:
            self.state.run(
                "Reading", lambda: [parse_protein(d, name) for name, d in files], self._offer
            )
        elif file:
            self.state.update(error="", notices=["Now add the receptor."])

    def _offer(
        self, sources: list[Protein], code: str = "", asked: dict[str, str] | None = None,
        then: Then = lambda: None,
    ) -> None:  # fmt: skip
        """Show the chain picker with a guess, and predict for that guess."""
        if len(sources) == 1 and len(sources[0].chains) == 1:
            self.state.update(notices=[f"{sources[0].name} has one chain. Now add its partner."])
            return
        self._sources, self._code, asked = sources, code, asked or {}
        guess = guess_partners(sources[0]) if len(sources) == 1 else [p.chains for p in sources]
        self._chains = [
            asked[side].split(",") if side in asked else chains
            for side, chains in zip(SIDES, guess, strict=True)
        ]
        self._show_chains()
        self.aligned.update(visible=len(sources) == 2)
        self.picker.visible, self.aligned.active = True, False
        self._predict(then, asked.get("model"))

    def _ticks(self, side: int) -> list[int]:
        return [k for k, c in enumerate(self._sources[-side].chains) if c in self._chains[side]]

    def _show_chains(self) -> None:
        for side, picker in enumerate(self.pickers):
            picker.update(labels=self._sources[-side].chains, active=self._ticks(side))

    def _chains_picked(self, side: int, active: list[int]) -> None:
        if sorted(active) == self._ticks(side):
            return
        self._chains[side] = [self._sources[-side].chains[k] for k in sorted(active)]
        if len(self._sources) == 1:
            self._chains[1 - side] = [
                c for c in self._chains[1 - side] if c not in self._chains[side]
            ]
            self._show_chains()
        if all(self._chains):
            self._predict()

    def _predict(self, then: Then = lambda: None, model: str | None = None) -> None:
        sources, chains, code = self._sources, list(self._chains), self._code
        aligned, reference = self.aligned.active, self._reference

        def source() -> Case:
            receptor, ligand = read_partners(sources[0], (*sources, None)[1], *chains)
            case = Case.of(receptor, replace(ligand, frame=receptor.frame) if aligned else ligand)
            if code:
                case.address = {
                    "code": code,
                    **dict(zip(SIDES, map(",".join, chains), strict=True)),
                }
            with suppress(GcnvizError):  # a reference left over from another complex
                return case.with_reference(reference) if reference else case
            return case

        self.state.load("Predicting", source, then, model)

    def upload_reference(self, file: Upload | None) -> None:
        """A bound complex to take the true contacts from."""
        self._reference, case = None, self.state.case

        def source() -> Case:
            self._reference = parse_protein(file[1], file[0])  # type: ignore[index]
            return case.with_reference(self._reference)

        if file:
            self.state.load("Aligning the reference", source)

    def upload_checkpoint(self, file: Upload | None) -> None:
        state = self.state

        def read() -> Model:
            name, content = file  # type: ignore[misc]
            with tempfile.TemporaryDirectory() as folder:
                stem = re.sub(r"[^\w-]+", "_", Path(name).stem)[:60] or "checkpoint"
                path = Path(folder, f"{stem}.safetensors")
                path.write_bytes(content)
                return replace(load_checkpoint(path, pick_device(state.device)), path=None)

        def offer(model: Model) -> None:
            model.name = own_name(model.name)
            state.update(models=state.models | {model.name: model})
            state.load(f"Predicting with {model.name}", lambda: state.case, model=model.name)

        if file:
            state.run("Reading the checkpoint", read, offer)
