"""What the controller has decided. It is saved before any of it is done.

It holds intentions, not progress: each action is chosen from what the host shows now, so a
controller that was killed between any two goes on from there.
"""

import json
import secrets
from dataclasses import asdict, dataclass, field
from typing import Self

from ..answers import Json
from ..values import Placement

FORMAT = 2
PREFIX = "rackfit-"


def new_name() -> str:
    return PREFIX + secrets.token_hex(5)


def nodes_kept(kept: Json) -> set[str]:
    return {*Placement(kept).nodes, *Placement(kept).spares}


@dataclass
class Order:
    """A job is to run on these nodes."""

    job: str
    roles: list[list[str | None]]
    """The node of each rank, or None for a rank that is not concerned. Empty for an eviction."""
    deadline: int
    name: str = field(default_factory=new_name)
    """It marks what is done on the host for this order."""
    stops: bool = False
    """The job runs, and must stop first."""
    restarts: int = 0
    """Those that the job will have had by then, where the host counts them."""
    plan: str = ""
    """Orders that depend on each other have the same. Their nodes are kept from other jobs."""
    beside: list[str] = field(default_factory=list)
    """The jobs that may share its nodes."""
    target: Json | None = None
    """The whole job once this is met, as the state file has it."""

    @property
    def nodes(self) -> set[str]:
        return {node for role in self.roles for node in role if node is not None}

    @property
    def footprint(self) -> set[str]:
        """All the nodes and spares that the job has once this is met."""
        return nodes_kept(self.target) if self.target else set()


@dataclass
class Maintenance:
    """A rack is the list of its nodes, since the names of domains may change."""

    name: str
    waiting: list[list[str]]
    wave: list[list[str]] = field(default_factory=list)
    """Those of `waiting` that are closed to new work."""
    begun: list[list[str]] = field(default_factory=list)
    """Those of `wave` for which the hook has been started."""

    @property
    def closed(self) -> set[str]:
        return {node for rack in self.wave for node in rack}


@dataclass
class Record:
    orders: list[Order] = field(default_factory=list)
    withdrawn: dict[str, int] = field(default_factory=dict)
    """Jobs whose orders were withdrawn, each with the time from which it may be given another."""
    moved: dict[str, int] = field(default_factory=dict)
    """When jobs were last moved."""
    kept: dict[str, Json] = field(default_factory=dict)
    """The jobs that have spares, as the state file has them: the host knows nothing of spares."""
    missing: dict[str, int] = field(default_factory=dict)
    """Since when the host has not listed a job that is named here."""
    maintenance: Maintenance | None = None
    notes: dict[str, Json] = field(default_factory=dict)
    """The host's own, by job."""

    def order_for(self, job: str) -> Order | None:
        return next((order for order in self.orders if order.job == job), None)

    def note(self, job: str) -> Json:
        return self.notes.setdefault(job, {})

    @property
    def closed(self) -> set[str]:
        """The nodes of the wave of maintenance."""
        return self.maintenance.closed if self.maintenance else set()

    def to_text(self) -> str:
        notes = {job: note for job, note in self.notes.items() if note}
        return json.dumps({"format": FORMAT} | asdict(self) | {"notes": notes}, sort_keys=True)

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Raises ValueError if it is not a record."""
        try:
            saved = json.loads(text)
            if "format" not in saved:
                saved = _from_format_1(saved)
            if saved.pop("format") != FORMAT:
                raise ValueError("a later release has written it")
            orders = [Order(**order) for order in saved.pop("orders")]
            wave = saved.pop("maintenance", None)
            return cls(orders, maintenance=wave and Maintenance(**wave), **saved)
        except (AttributeError, KeyError, TypeError) as fault:
            raise ValueError(repr(fault)) from fault


def _from_format_1(saved: Json) -> Json:
    """The journal of the Slurm controller of 1.0, which has no `format`.

    That release gave each job a list of nodes, and held the jobs that it requeued. Its reservations
    let a job run outside them, so each order gets a new one.
    """
    orders = [
        {
            "job": order["job"],
            "roles": [order["nodes"]],
            "deadline": order["deadline"],
            "name": f"{PREFIX}order-{order['job']}",
            "stops": order["is_move"],
            "restarts": order["restarts"],
            "plan": "plan" if order["reservation"] else "",
        }
        for order in saved["orders"]
    ]
    jobs = [order["job"] for order in orders] + list(saved["withdrawn"])
    notes = {job: {"required_nodes": "", "requeued_held": True} for job in jobs}
    return {"format": FORMAT, "orders": orders, "withdrawn": saved["withdrawn"], "notes": notes}
