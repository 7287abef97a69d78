"""Files into and out of the browser."""

import asyncio
import io
import zipfile
from collections.abc import Callable
from typing import Any

import panel as pn
from bokeh import models

from gcnviz.errors import GcnvizError
from gcnviz.export.request import Request
from gcnviz.structure.read import MAX_BYTES
from gcnviz.views.formats import FORMATS, export_files
from gcnviz.views.loading_view import Upload
from gcnviz.views.state import State
from gcnviz.views.view import View, asset

_TABLE_ROWS = 1000
_SAVE = """
:host(.solid) .bk-btn.bk-btn-default { background: var(--gv-tint); color: var(--gv-accent); }
.bk-btn a { padding: 0 !important; color: inherit; line-height: 24px; }
"""
_DROP = """
.bk-input.filepond--root {{ margin: 0; padding: 0; height: 36px !important; flex: none;
  font-size: 12px; border-radius: 6px; outline: 1px dashed var(--gv-line); }}
:host {{ --panel-surface-color: var(--gv-page); --panel-on-surface-color: var(--gv-muted); }}
.filepond--root .filepond--drop-label {{ min-height: 36px; }}
.filepond--drop-label label {{ font-size: 0 !important; cursor: pointer !important; }}
.filepond--drop-label label::before {{ font-size: 12px; content: "{label}"; }}
.filepond--panel-root {{ background: none; }}
.filepond--root .filepond--list-scroller {{ margin: 0; transform: none !important;
  overflow: visible; mask: none; }}
.filepond--root .filepond--list {{ left: 0; right: 0; }}
.filepond--root .filepond--item {{ margin: 0; }}
.filepond--root .filepond--file-info-main {{ font-size: 11px; }}
.filepond--credits, .filepond--file-status-sub {{ display: none; }}
"""


def upload_box(label: str, receive: Callable[[Upload | None], None]) -> Any:
    """Sent in chunks, so that a large file gets past the server's limit on one message."""
    box = pn.widgets.FileDropper(
        max_file_size=f"{MAX_BYTES // 10**6}MB", previews=[], sizing_mode="stretch_width",
        margin=0, stylesheets=[_DROP.format(label=label)], styles={"flex": "none"},
    )  # fmt: skip

    def changed(event: Any) -> None:
        if not box.value:
            receive(None)
            return
        name, content = list(box.value.items())[-1]
        receive((name, content.encode() if isinstance(content, str) else content))

    box.param.watch(changed, "value")
    return box


def download(state: State, name: str) -> tuple[str, bytes]:
    """One export as one file: itself, or a zip of its files."""
    request = Request(state.prediction, _TABLE_ROWS if name == "pairs" else state.top, state.picked)
    files = export_files(request, name, state.case)
    if len(files) == 1:
        ((filename, content),) = files.items()
        return filename, content.encode() if isinstance(content, str) else content
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for filename, content in files.items():
            archive.writestr(filename, content)
    return f"{name}.zip", buffer.getvalue()


class _FormatChoice(View[State]):
    def build(self) -> list[Any]:
        # Pictures come from the PNG and SVG buttons, as they stand on the page.
        options = [(name, label) for name, (label, *_) in FORMATS.items() if name != "pictures"]
        return [
            models.Select(
                title="Export", options=options, value="pairs", sizing_mode="stretch_width"
            )
        ]


def export_controls(state: State) -> Any:
    (choice,) = _FormatChoice(state).parts

    async def content() -> io.BytesIO | None:
        try:
            button.filename, data = await asyncio.to_thread(download, state, choice.value)
        except GcnvizError as error:
            state.update(error=str(error))
            return None
        return io.BytesIO(data)

    button = pn.widgets.FileDownload(
        callback=content, filename="pairs.csv", label="Save", margin=0, align="end", width=54,
        height=26, stylesheets=[asset("widgets.css"), _SAVE],
    )  # fmt: skip
    select = pn.pane.Bokeh(choice, margin=0, sizing_mode="stretch_width")
    return pn.Row(select, button, sizing_mode="stretch_width", styles={"gap": "4px"})
