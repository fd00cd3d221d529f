"""What the loop asks of a scheduler."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from ..answers import Json
from ..cluster import Cluster
from .record import Order, Record


class HostError(Exception):
    """The host did not answer, or its answer cannot be trusted. The next round tries again."""


class DeclinedError(Exception):
    """The host will not do what this order needs."""


class Phase(Enum):
    WAITING = auto()
    RUNNING = auto()
    LEAVING = auto()  # It has been stopped, and still has nodes.
    ENDED = auto()


@dataclass
class Job:
    """What the library's state does not say of a job."""

    id: str
    phase: Phase
    nodes: set[str] = field(default_factory=set)
    submitted: int = 0
    restarts: int = 0
    is_steered: bool = False
    """It has opted in, so the controller chooses its nodes."""
    is_next: bool = False
    """The host places it, and would start it now if there were room."""
    hindrance: str = ""
    """Why it is not to be placed now, room aside."""
    rules: Json = field(default_factory=dict)
    """Those that replace what was read of a waiting job."""
    vacancies: set[tuple[int, int]] = field(default_factory=set)
    """The roles and ranks of a running job that wait for a node."""
    may_restart: bool = False
    """It has said that it resumes from a checkpoint."""
    pinned: str = ""
    """Why it cannot be moved, whatever it has said."""
    last_move: int | None = None
    leaves_by: int = 0
    """The end of its grace period, once it has been told to stop."""


class View(ABC):
    """One look at the cluster, and the actions that follow from it. Each action may be repeated."""

    linger: int
    """The seconds for which a job may be missing from the listing before it counts as ended."""

    def __init__(
        self, now: int, record: Record, cluster: Cluster, jobs: Iterable[Job], warnings: list[str]
    ) -> None:
        self.now = now
        self.record = record
        self.cluster = cluster
        self.jobs = {job.id: job for job in jobs}
        self.warnings = warnings
        nodes = cluster.ask("nodes").nodes
        self.paths: dict[str, list[str]] = {node["name"]: node["path"] for node in nodes}
        self.in_service = {node["name"] for node in nodes if not node["closed"]}
        self._tenants: defaultdict[str, list[Job]] = defaultdict(list)
        for job in self.jobs.values():
            for node in job.nodes:
                self._tenants[node].append(job)

    def tenants(self, nodes: Iterable[str]) -> list[Job]:
        return list({job.id: job for node in nodes for job in self._tenants[node]}.values())

    @abstractmethod
    def is_met(self, order: Order) -> bool:
        """Whether the job runs as the order says."""

    @abstractmethod
    def has_begun(self, order: Order) -> bool:
        """Whether the job has been stopped for the order, or has been given its nodes."""

    @abstractmethod
    def nodes_given(self, order: Order) -> set[str]:
        """Those that the job has under this order already."""

    @abstractmethod
    def obstacle(self, order: Order) -> str:
        """Any reason of this host's own why the order can no longer be met."""

    @abstractmethod
    def objection(self, orders: list[Order]) -> tuple[Order, str] | None:
        """One of these jobs that may not be stopped together with the others, and why."""

    @abstractmethod
    def withdraw(self, order: Order) -> None:
        """Notes in the record what `let_go` must undo. It changes nothing on the host."""

    @abstractmethod
    def keep(self) -> bool:
        """Keeps other jobs off the nodes that the record needs, and off no others.

        True if this look showed them all kept already, so that no rival has come since.
        """

    @abstractmethod
    def stop(self, order: Order) -> None:
        """The next step towards stopping the job. Raises DeclinedError."""

    @abstractmethod
    def start(self, order: Order) -> None:
        """The next step towards running the job, if it can be taken. Raises DeclinedError."""

    @abstractmethod
    def let_go(self) -> None:
        """Undoes what has been done to jobs, as far as no order needs it."""

    @abstractmethod
    def tell(self, reasons: dict[str, str]) -> None:
        """Tells the owners of jobs why those wait, if the host has a way."""


class Host(Protocol):
    def is_leader(self) -> bool:
        """Whether this instance is the one that may act."""

    def await_leadership(self) -> bool:
        """Waits for as long as it takes to replace a leader that has died."""

    def load(self) -> Record: ...

    def save(self, record: Record) -> None: ...

    def observe(self, record: Record) -> View: ...

    def wait(self, seconds: float) -> None:
        """Returns after so long, or once the cluster has changed."""

    def remove(self, *, apply: bool) -> list[str]:
        """Undoes all that the controller has done, or only lists it."""

    def close(self) -> None: ...
