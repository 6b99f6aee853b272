"""A span around a run, so that the spans of the agent's framework can be told to be that run's."""

import sys
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

_PREFIX = "living_skills."


class RunSpan:
    """Does nothing unless the agent has set OpenTelemetry up. It holds none of the run's text."""

    def __init__(self, skill: str) -> None:
        self._stack = ExitStack()
        self._span: Any = None
        self.trace_id: str | None = None
        if (trace := sys.modules.get("opentelemetry.trace")) is not None:
            opening = trace.get_tracer("living_skills").start_as_current_span(f"run {skill}", end_on_exit=False)
            self._span = self._stack.enter_context(opening)
            if self._span.is_recording():
                self.trace_id = f"{self._span.get_span_context().trace_id:032x}"

    def end(self, about: Mapping[str, str | None]) -> None:
        if self.trace_id:
            self._span.set_attributes({_PREFIX + name: value for name, value in about.items() if value})
        self._stack.close()
        if self._span:
            self._span.end()

    def discard(self) -> None:
        """For a run that never began. A span that is not ended is never sent, and so is not taken for one."""
        self._stack.close()
