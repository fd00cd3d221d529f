"""A client of `rackfit serve`, whose messages docs/protocol.md describes."""

import json
import subprocess
from contextlib import suppress
from typing import Any, Self

Json = dict[str, Any]


class RefusedError(Exception):
    """An answer whose status is not `ok`. The cluster is as it was."""

    def __init__(self, answer: Json) -> None:
        super().__init__(f"{answer['status']}: {answer['message']}")
        self.status: str = answer["status"]
        self.answer = answer


class Rackfit:
    """A child process that holds one cluster. It answers one thread at a time."""

    def __init__(self, program: str = "rackfit") -> None:
        self._child = subprocess.Popen(
            [program, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def call(self, op: str, **members: object) -> Json:
        """The `ok` answer to a message. Raises RefusedError, or OSError if the child is gone."""
        assert self._child.stdin and self._child.stdout
        print(json.dumps({"op": op, **members}), file=self._child.stdin, flush=True)
        line = self._child.stdout.readline()
        if not line.endswith("\n"):
            raise OSError(f"rackfit serve ended with status {self._child.wait()}")
        answer: Json = json.loads(line)
        if answer["status"] != "ok":
            raise RefusedError(answer)
        return answer

    def close(self) -> None:
        """Ends the child's input, and so the child."""
        with suppress(BrokenPipeError):
            self._child.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
