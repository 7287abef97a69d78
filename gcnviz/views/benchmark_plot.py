"""The recorded sweep over operators and depths, beside the paper's table."""

from functools import cache
from typing import Any

import numpy as np
from bokeh import models

from gcnviz.analysis.recorded import benchmark_table
from gcnviz.views import palette, plots
from gcnviz.views.markup import heading, joined, muted, table
from gcnviz.views.view import column, row, text

_recorded = cache(benchmark_table)


def benchmark_panel() -> Any:
    cells = _recorded()
    operators = list(dict.fromkeys(cells.operator))
    y = cells.operator.map(operators.index) + (cells.layers - 2.5) * 0.2
    data = models.ColumnDataSource(cells.assign(y=y).to_dict("list"))
    chart = plots.plot(x="AUC of a test complex", y_range=(len(operators) - 0.5, -0.5), height=330)
    spread = chart.segment(
        "lower_quartile", "y", "upper_quartile", "y", source=data, color=palette.UNKNOWN, alpha=0.6
    )
    ours = chart.scatter("median_auc", "y", source=data, color=palette.SELECTED, size=5)
    theirs = chart.scatter("paper", "y", source=data, color=palette.SERIES[2], size=7, marker="x")
    items = {"middle half of the complexes ": spread, "our median ": ours, "the paper's": theirs}
    plots.legend(chart, items, "above", orientation="horizontal", location="center")
    plots.hover(chart, ours, ("", "@operator, @layers layers: @median_auc{0.000}"))
    plots.name_ticks(chart.yaxis[0], dict(enumerate(operators)))
    rows: dict[str, list[object]] = {name: [name, "", "", "", ""] for name in operators}
    for cell in cells.itertuples():
        paper = "" if np.isnan(cell.paper) else muted(f" ({cell.paper:.3f})")
        rows[cell.operator][cell.layers] = joined(f"{cell.median_auc:.3f}", paper)
    sentence = (
        "Median AUC on the 55 test complexes, trained on Docking Benchmark 5 alone, averaged over "
        "seeds; the paper's in brackets. Each operator's four lines are 1 to 4 layers."
    )
    figures = text(table(["Layers", 1, 2, 3, 4], rows.values()), width=520)
    return column(text(heading("Benchmark", sentence)), row(figures, chart, spacing=16))
