"""The few kinds of Bokeh plot that the views are made of."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bokeh import models
from bokeh.plotting import figure

from gcnviz.views import palette

_SMALL = "10px"


def plot(
    title: str = "", x: str = "", y: str = "", height: int | None = 215, **options: Any
) -> Any:
    defaults = {
        "tools": "", "toolbar_location": None, "sizing_mode": "stretch_width", "min_border": 4,
        "min_border_right": 12, "outline_line_color": None, "background_fill_color": None,
        "border_fill_color": None,
    }  # fmt: skip
    chart = figure(
        title=title or None, x_axis_label=x, y_axis_label=y, height=height, **defaults | options
    )
    if title:
        chart.title.update(text_font_size="11px", standoff=2)
    for axis in chart.axis:
        axis.update(
            axis_label_text_font_size=_SMALL, axis_label_text_font_style="normal",
            axis_label_standoff=1, major_label_text_font_size=_SMALL, major_label_standoff=2,
            minor_tick_line_color=None, major_tick_in=0, major_tick_out=3,
        )  # fmt: skip
        if isinstance(axis.formatter, models.BasicTickFormatter):
            axis.formatter.use_scientific = False
    chart.grid.visible = False
    return chart


def restyle(chart: Any, dark: bool) -> None:
    """Canvas text cannot follow CSS, so it is told the theme."""
    theme = palette.THEMES[dark]
    if chart.title:
        chart.title.text_color = theme["text"]
    for part in (*chart.left, *chart.right, *chart.above, *chart.below, *chart.center):
        if isinstance(part, models.Axis):
            part.update(
                axis_label_text_color=theme["muted"], major_label_text_color=theme["muted"],
                axis_line_color=theme["line"], major_tick_line_color=theme["line"],
            )  # fmt: skip
        elif isinstance(part, models.ColorBar):
            part.update(major_label_text_color=theme["muted"], title_text_color=theme["muted"])
        elif isinstance(part, models.Legend):
            part.label_text_color = theme["text"]


def source(*columns: str) -> Any:
    return models.ColumnDataSource({name: [] for name in columns})


def hover(chart: Any, renderer: Any, *lines: tuple[str, str], **options: Any) -> None:
    chart.add_tools(models.HoverTool(tooltips=list(lines), renderers=[renderer], **options))


def on_pick(chart: Any, renderer: Any, action: Callable[[int], None]) -> None:
    """Call ``action`` with the row of the mark that was clicked."""
    renderer.update(nonselection_glyph=None, selection_glyph=None)
    chart.add_tools(models.TapTool(renderers=[renderer]))
    selected = renderer.data_source.selected

    def picked(attribute: str, old: Any, new: Any) -> None:
        if rows := list(selected.indices):
            selected.indices = []
            action(rows[0])

    selected.on_change("indices", picked)


def thinned(names: Sequence[str], most: int) -> dict[int, str]:
    """As many names, by position, as an axis has room for."""
    return dict(list(enumerate(names))[:: len(names) // most + 1])


def name_ticks(axis: Any, names: dict[int, str]) -> None:
    if not isinstance(axis.ticker, models.FixedTicker):
        axis.ticker = models.FixedTicker()
    axis.ticker.ticks, axis.major_label_overrides = list(names), names


def legend(chart: Any, items: dict[str, Any], place: str = "center", **options: Any) -> Any:
    entries = [models.LegendItem(label=name, renderers=[drawn]) for name, drawn in items.items()]
    box = models.Legend(
        items=entries, label_text_font_size=_SMALL, background_fill_color=None, padding=0, margin=3,
        border_line_color=None, spacing=0, glyph_height=12, glyph_width=14, label_height=12,
    )  # fmt: skip
    box.update(**options)
    chart.add_layout(box, place)
    return box


def colour_bar(chart: Any, mapper: Any, place: str = "right", **options: Any) -> None:
    thickness = {"width" if place == "right" else "height": 7}
    bar = models.ColorBar(
        color_mapper=mapper, background_fill_color=None, major_label_text_font_size=_SMALL,
        major_tick_line_color=None, padding=3, label_standoff=3, **thickness, **options,
    )  # fmt: skip
    chart.add_layout(bar, place)


def block_maxima(matrix: np.ndarray, cells: int) -> tuple[np.ndarray, list[int]]:
    """At most ``cells`` a side, each the maximum of a block; and the blocks' height and width."""
    steps = [-(-size // cells) for size in matrix.shape]
    if steps[0] > 1:  # row by row is many times faster than reduceat along this axis
        matrix = np.array(
            [matrix[k : k + steps[0]].max(0) for k in range(0, len(matrix), steps[0])]
        )
    if steps[1] > 1:
        matrix = np.maximum.reduceat(matrix, np.arange(0, matrix.shape[1], steps[1]), axis=1)
    return matrix.astype(np.float32), steps


class Bars:
    """Named horizontal bars, the first on top."""

    def __init__(self, title: str, x: str, **options: Any) -> None:
        self.chart = plot(title, x, y_range=(1, 0), **options)
        self.source = source("y", "value", "name", "colour")
        self.renderer = self.chart.hbar(
            y="y", right="value", height=0.72, color="colour", source=self.source
        )
        self.chart.title.align = "right"  # long names leave the plot narrower than its title
        self.chart.xaxis.ticker.desired_num_ticks = 3
        hover(self.chart, self.renderer, ("", "@name: @value{0.000}"))

    def show(
        self, names: Sequence[str], values: Sequence[float], colours: Sequence[str] = ()
    ) -> None:
        signed = [palette.DIVERGING[-1 if value > 0 else 0] for value in values]
        self.source.data = {
            "y": list(range(len(names))),
            "value": list(values),
            "name": list(names),
            "colour": list(colours or signed),
        }
        self.chart.y_range.update(start=max(len(names), 1) - 0.4, end=-0.6)
        name_ticks(self.chart.yaxis[0], dict(enumerate(names)))


class HeatMap:
    """A matrix with its first row on top, and a colour bar."""

    def __init__(self, title: str, x: str, **options: Any) -> None:
        self.chart = plot(title, x, x_range=(0, 1), y_range=(1, 0), **options)
        self.source = source("image", "dw", "dh")
        self.mapper = models.LinearColorMapper(palette.heat(False), low=-1, high=1)
        image = self.chart.image(
            x=-0.5, y=-0.5, dw="dw", dh="dh", source=self.source, color_mapper=self.mapper,
        )  # fmt: skip
        hover(self.chart, image, (x, "$x{0}"), ("value", "@image{0.000}"))
        colour_bar(self.chart, self.mapper, ticker=models.BasicTicker(desired_num_ticks=3))

    def show(self, matrix: np.ndarray, rows: dict[int, str], dark: bool) -> None:
        image, steps = block_maxima(matrix, 700)
        sizes = np.abs(image[image != 0])
        limit = float(np.quantile(sizes[:: len(sizes) // 5000 + 1], 0.99)) if len(sizes) else 1.0
        signed = bool((image < 0).any())
        self.mapper.update(palette=palette.heat(dark, signed), low=-limit * signed, high=limit)
        height, width = np.multiply(image.shape, steps).tolist()
        self.source.data = {"image": [image], "dw": [width], "dh": [height]}
        self.chart.x_range.update(start=-0.5, end=matrix.shape[1] - 0.5)
        self.chart.y_range.update(start=len(matrix) - 0.5, end=-0.5)
        name_ticks(self.chart.yaxis[0], rows)


class Lines:
    """Named curves, and a dashed line for what chance gives."""

    def __init__(self, title: str, x: str, y: str, **options: Any) -> None:
        self.chart = plot(title, x, y, **options)
        self.source, self.chance = source("xs", "ys", "name", "colour"), source("x", "y")
        self.chart.line("x", "y", source=self.chance, color=palette.UNKNOWN, line_dash="dashed")
        drawn = self.chart.multi_line("xs", "ys", color="colour", line_width=2, source=self.source)
        hover(self.chart, drawn, ("", "@name"), (x, "$snap_x"), (y, "$snap_y"))

    def show(
        self,
        curves: dict[str, tuple[Any, Any]],
        colours: Sequence[str] = (palette.SELECTED,),
        chance: tuple[Any, Any] = ((), ()),
    ) -> None:
        self.source.data = {
            "xs": [np.asarray(x, float) for x, _ in curves.values()],
            "ys": [np.asarray(y, float) for _, y in curves.values()],
            "name": list(curves),
            "colour": list(colours[: len(curves)]),
        }
        self.chance.data = {"x": list(chance[0]), "y": list(chance[1])}
