"""The explorer and the lessons on one port."""

import gc
from collections.abc import Sequence

import panel as pn

from gcnviz.dashboard.explorer import explorer_page
from gcnviz.dashboard.lessons import lessons_page
from gcnviz.dashboard.settings import Settings
from gcnviz.errors import GcnvizError


def serve(settings: Settings, address: str, port: int, hosts: Sequence[str], show: bool) -> None:
    if address in ("0.0.0.0", "::") and not hosts:
        raise GcnvizError(f"say how visitors reach this machine: --allow-host NAME:{port}")
    settings.warm_up()
    gc.freeze()  # what is loaded by now stays, so the collection after each visit can skip it
    origins = [f"{host}:{port}" for host in ("localhost", "127.0.0.1", address)]
    pages = {"/": lambda: explorer_page(settings, "lessons"), "lessons": lambda: lessons_page("./")}
    try:
        pn.serve(
            pages,
            title={"/": "gcnviz", "lessons": "gcnviz lessons"},
            address=address,
            port=port,
            websocket_origin=[*origins, *hosts],
            show=show,
            check_unused_sessions_milliseconds=5000,
        )
    except OSError as error:
        raise GcnvizError(
            f"cannot listen on {address}:{port}: {error.strerror}; change --port or --address"
        ) from error
