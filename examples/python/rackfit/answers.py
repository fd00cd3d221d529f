"""Messages to the library, and the three ways in which it answers."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, SupportsIndex, TypeVar

from ._core import InvalidError, Session

Json = dict[str, Any]
_Given = TypeVar("_Given")


class Answer(dict[str, Any]):
    """A dictionary whose keys are attributes too. docs/reference.md lists those of each answer."""

    def __getattr__(self, key: str) -> Any:  # noqa: ANN401
        try:
            return self[key]
        except KeyError:
            raise AttributeError(f"the answer has no {key!r}, only {', '.join(self)}") from None


class Refusal(Answer):
    """Why a job does not fit, with any figures on how near it is. It is false."""

    status: Literal["blocked", "impossible", "unknown", "conflict", "wait"]
    message: str

    def __getattr__(self, key: str) -> Any:  # noqa: ANN401
        if key not in self:
            raise AttributeError(f"a refusal has no {key!r}: {self}")
        return self[key]

    def __bool__(self) -> Literal[False]:
        return False

    def __str__(self) -> str:
        return f"{self.get('status')}: {self.get('message')}"

    def __repr__(self) -> str:
        return f"<Refusal {self}>"


class RefusedError(Exception):
    """A change could not be made, as when its nodes have been taken since. Nothing has changed."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal)
        self.refusal = refusal


def _as_json(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    if isinstance(value, SupportsIndex):
        return int(value)
    raise TypeError(f"rackfit cannot use a {type(value).__name__}")


def ask(session: Session, op: str, keys: Mapping[str, object]) -> Answer:
    """The answer, or a `Refusal`. A key whose value is None is left to its default."""
    try:
        message = json.dumps({**keys, "op": op}, default=_as_json, allow_nan=False)
    except ValueError as fault:
        raise InvalidError(str(fault)) from None
    answer = json.loads(session.answer(message))
    if answer["status"] == "invalid":
        raise InvalidError(answer["message"])
    return Answer(answer) if answer["status"] == "ok" else Refusal(answer)


def insist(answer: _Given) -> _Given:
    if isinstance(answer, Refusal):
        raise RefusedError(answer)
    return answer
