"""One line of JSON for each decision."""

import json
from datetime import UTC, datetime
from typing import TextIO

from ..answers import Json


class Audit:
    """A line that the last round had too is not written again."""

    def __init__(self, output: TextIO, *, applied: bool) -> None:
        self._output = output
        self._applied = applied
        self._last: set[str] = set()
        self._lines: dict[str, Json] = {}

    def add(self, decision: str, **facts: object) -> None:
        line = {"decision": decision, **facts, "applied": self._applied}
        self._lines[json.dumps(line)] = line

    def discard(self) -> None:
        """The lines since the last `write` were not recorded, so they are no decisions."""
        self._lines.clear()

    def write(self) -> None:
        time = datetime.now(UTC).isoformat(timespec="milliseconds")
        for key, line in self._lines.items():
            if key not in self._last:
                print(json.dumps({"time": time} | line), file=self._output, flush=True)
        self._last.update(self._lines)

    def end_round(self) -> None:
        self.write()
        self._last = set(self._lines)
        self.discard()
