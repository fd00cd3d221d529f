"""What a site says of its Slurm."""

from dataclasses import dataclass
from pathlib import Path
from signal import Signals

# The first ends a job as cancelled. The others freeze it, so that it cannot checkpoint.
_UNFIT = ("KILL", "STOP", "TSTP", "TTIN", "TTOU")


def is_signal(text: str) -> bool:
    """Such as USR1, for the job's steps; or B:USR1, for its batch script."""
    name = text.removeprefix("B:")
    return f"SIG{name}" in Signals.__members__ and name not in _UNFIT


@dataclass(frozen=True)
class Site:
    rules: Path | None
    topology_file: Path | None
    topology: str | None
    signal: str
    grace: int

    def __post_init__(self) -> None:
        if not is_signal(self.signal):
            raise ValueError(f"--signal: {self.signal!r} is not such as USR1 or B:USR1")
        if self.topology and not self.topology_file:
            raise ValueError("--topology needs --topology-file")
        for path in filter(None, (self.rules, self.topology_file)):
            if not path.is_file():
                raise ValueError(f"{path} is not a file")
