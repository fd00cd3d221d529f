"""What a site says of its Slurm."""

import re
from dataclasses import dataclass
from pathlib import Path

SIGNAL = r"(B:)?[A-Z0-9]+"


@dataclass(frozen=True)
class Site:
    rules: Path | None
    topology_file: Path | None
    topology: str | None
    signal: str
    grace: int

    def __post_init__(self) -> None:
        if not re.fullmatch(SIGNAL, self.signal):
            raise ValueError(f"--signal: {self.signal!r} is not such as USR1 or B:USR1")
