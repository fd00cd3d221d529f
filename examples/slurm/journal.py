"""What the controller has decided, which is on disk before any of it is done."""

import fcntl
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self


@dataclass
class Order:
    """A job is to run on these nodes."""

    job: str
    nodes: list[str]
    restarts: int  # Those that it will have had by then, which tell its runs apart.
    deadline: int
    is_move: bool
    reservation: str = ""  # The orders of a plan have one each.


@dataclass
class Journal:
    orders: list[Order] = field(default_factory=list)
    # Jobs whose orders were withdrawn, each with the time from which it may be given another.
    withdrawn: dict[str, int] = field(default_factory=dict)

    @property
    def plan(self) -> list[Order]:
        """There is one plan at a time."""
        return [order for order in self.orders if order.reservation]

    @classmethod
    def load(cls, path: Path) -> Self:
        """Empty if there is no such file. Raises ValueError if it is not a journal."""
        try:
            saved = json.loads(path.read_text(encoding="utf-8"))
            return cls([Order(**order) for order in saved["orders"]], dict(saved["withdrawn"]))
        except FileNotFoundError:
            return cls()
        except (KeyError, TypeError, ValueError) as fault:
            raise ValueError(f"{path} is not a journal: {fault!r}") from fault

    def save(self, path: Path) -> None:
        """Replaces the file atomically."""
        draft = path.with_name(path.name + ".new")
        with draft.open("w", encoding="utf-8") as file:
            json.dump(asdict(self), file, indent=1)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def lock(path: Path) -> None:
    """Keeps other controllers off the journal until this process ends. Raises OSError."""
    descriptor = os.open(path.with_name(path.name + ".lock"), os.O_CREAT | os.O_WRONLY, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise OSError(f"another controller is using {path}") from None
