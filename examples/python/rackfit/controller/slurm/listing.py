"""What Slurm says of the cluster, in four queries however many jobs there are."""

import json
import re
from dataclasses import dataclass
from typing import Self

from ..._core import InvalidError, expand_hostlist
from ...answers import Json
from ...cluster import Source, Text
from ..host import HostError
from ..record import PREFIX
from .commands import query

# Slurm 22.05 gives a job one state, in which a flag hides the base.
_PENDING = {"PENDING", "REQUEUED", "REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD"}
_FINISHED = {
    *("COMPLETED", "CANCELLED", "FAILED", "TIMEOUT", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL"),
    *("DEADLINE", "OUT_OF_MEMORY", "REVOKED"),
}


def expand(hostlist: str) -> list[str]:
    try:
        return [] if hostlist in ("", "(null)") else expand_hostlist(hostlist)
    except InvalidError as fault:
        raise HostError(str(fault)) from fault


class SlurmJob:
    """A job of `squeue --json`, in the forms of Slurm 22.05 and of later releases."""

    def __init__(self, fields: Json) -> None:
        self.fields = fields
        self.id = str(fields["job_id"])
        state = fields["job_state"]
        self.states: set[str] = {state} if isinstance(state, str) else set(state)
        self.is_leaving = "COMPLETING" in self.states
        self.is_pending = bool(self.states & _PENDING) and not self.is_leaving
        self.is_finished = bool(self.states & _FINISHED) and not (
            self.is_leaving or self.is_pending
        )
        self.is_suspended = bool(self.states & {"SUSPENDED", "STOPPED"})
        has_nodes = not (self.is_pending or self.is_finished)
        self.is_running = has_nodes and not self.is_leaving
        self.nodes = set(expand(self.text("nodes"))) if has_nodes else set()
        self.restarts = self.number("restart_cnt")
        self.reason = self.text("state_reason")
        self.is_held = self.number("priority") == 0
        self.reservation = self.text("resv_name")
        self.is_directed = self.reservation.startswith(PREFIX)
        self.has_own_reservation = bool(self.reservation) and not self.is_directed
        self.partitions = self.text("partition").split(",")

    def text(self, key: str) -> str:
        return str(self.fields.get(key) or "")

    def number(self, key: str) -> int:
        value = self.fields.get(key)
        return int((value["number"] if isinstance(value, dict) else value) or 0)

    @property
    def handle(self) -> str:
        """Its name in a command. The number of an array's last task stands for the whole array."""
        if array := self.number("array_job_id"):
            return f"{array}_{self.number('array_task_id')}"
        return self.id


@dataclass
class Line:
    """A line of `scontrol --oneliner show`. Only an administrator writes its free text."""

    text: str

    def __getitem__(self, key: str) -> str:
        found = re.search(rf"(?:^| ){key}=(\S*)", self.text)
        return found[1] if found else ""

    @property
    def states(self) -> set[str]:
        """A node's state, and its flags."""
        return set(self["State"].split("+"))


@dataclass
class Listing:
    jobs: dict[str, SlurmJob]
    nodes: dict[str, Line]
    partitions: dict[str, Line]
    reservations: dict[str, Line]

    @classmethod
    def fetch(cls) -> Self:
        """Raises HostError if an answer is missing, or cannot be the whole truth."""
        nodes = _records("nodes", "NodeName")
        listing = cls(
            _jobs(),
            nodes,
            _records("partitions", "PartitionName"),
            _records("reservations", "ReservationName"),
        )
        if not listing.nodes or not listing.partitions:
            raise HostError("scontrol lists no nodes, or no partitions")
        states = [node.states for node in nodes.values()]
        if not listing.jobs and any(each & {"ALLOCATED", "MIXED"} for each in states):
            raise HostError("squeue lists no jobs, though nodes are busy")
        if any("UNKNOWN" in each and each <= {"UNKNOWN", "RESERVED"} for each in states):
            raise HostError("slurmctld is starting, and has not yet asked all its nodes")
        return listing

    @property
    def own_reservations(self) -> dict[str, Line]:
        return {name: it for name, it in self.reservations.items() if name.startswith(PREFIX)}

    def sources(self, jobs: list[Json]) -> list[Source]:
        """For the library's readers. The record, not Slurm, says what the controller keeps."""
        own = self.own_reservations
        kept = {node for each in own.values() for node in expand(each["Nodes"])}
        nodes = [
            re.sub(r"\+RESERVED\b", "", node.text) if name in kept else node.text
            for name, node in self.nodes.items()
        ]
        others = [each.text for name, each in self.reservations.items() if name not in own]
        return [
            Text("\n".join(nodes), "scontrol show nodes"),
            Text("\n".join(it.text for it in self.partitions.values()), "scontrol show partitions"),
            Text(
                "\n".join(others) or "No reservations in the system", "scontrol show reservations"
            ),
            Text(json.dumps({"jobs": jobs}), "squeue"),
        ]


def fetch_topology() -> Text:
    text = query("scontrol", "show", "topology")
    if not text.strip():
        raise HostError("scontrol shows no topology: if Slurm has none, give --topology-file")
    return Text(text, "scontrol show topology")


def _records(what: str, key: str) -> dict[str, Line]:
    text = query("scontrol", "--all", "--oneliner", "show", what)
    if not text.strip():
        raise HostError(f"scontrol show {what} has printed nothing")
    lines = (Line(line) for line in text.splitlines() if line.startswith(f"{key}="))
    return {line[key]: line for line in lines}


def _jobs() -> dict[str, SlurmJob]:
    """With those that have just ended. JSON keeps a user's text apart from the fields."""
    try:
        answer = json.loads(query("squeue", "--all", "--states=all", "--json"))
        if answer.get("errors"):
            raise HostError(f"squeue: {answer['errors']}")
        return {job.id: job for job in map(SlurmJob, answer["jobs"])}
    except (AttributeError, KeyError, TypeError, ValueError) as fault:
        raise HostError(f"squeue has not printed a list of jobs: {fault!r}") from fault
