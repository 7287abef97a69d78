"""What every state object can do: change several things at once, and run slow work."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

import param

from gcnviz.errors import GcnvizError

Result = TypeVar("Result")


class Store(param.Parameterized):
    dark = param.Boolean(False)
    busy = param.String(doc="What is being worked on, in words.")
    notices = param.List(doc="What to do next, or why the default model is not in use.")
    error = param.String(doc="Why the last action failed.")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        # A host replaces these two: to send changes as one message, and to work off its thread.
        self.hold: Callable[[], AbstractContextManager[Any]] = nullcontext
        self.launch: Callable[[Callable[[], Callable[[], None]]], None] = lambda job: job()()
        self._latest: dict[str, object] = {}
        self._working: dict[str, str] = {}

    def update(self, **changes: Any) -> None:
        with self.hold():
            self.param.update(**changes)

    def run(
        self,
        message: str,
        work: Callable[[], Result],
        apply: Callable[[Result], None],
        lane: str = "main",
        failed: Callable[[], None] = lambda: None,
    ) -> None:
        """Do ``work``, then ``apply`` its result unless newer work has begun in the same lane.

        A failure sets ``error`` and changes nothing else.
        """
        ticket = self._latest[lane] = object()
        self._working[lane] = message
        self.update(busy=message, **({"error": ""} if lane == "main" else {}))

        def job() -> Callable[[], None]:
            result, problem = None, ""
            try:
                result = work()
            except GcnvizError as error:
                problem = str(error)
            except Exception as error:  # the page must outlive a bug, or a plugin's
                logging.getLogger("gcnviz").exception("%s failed", message)
                problem = f"{message} failed unexpectedly ({type(error).__name__})"

            def finish() -> None:
                if self._latest[lane] is not ticket:
                    return
                del self._working[lane]
                with self.hold():
                    self.update(busy=next(iter(self._working.values()), ""))
                    if problem:
                        failed()
                        self.update(error=problem)
                    else:
                        apply(result)  # type: ignore[arg-type]

            return finish

        self.launch(job)
