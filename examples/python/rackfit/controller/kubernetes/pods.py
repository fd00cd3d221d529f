"""Pods and their groups, and the words that the controller writes on them."""

from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime

from ...answers import Json
from ..record import Order

# The library's reader knows these too, so that `rackfit why` understands such a cluster.
GATE = "rackfit/placement"
TAINT = "rackfit/kept"
ORDER = "rackfit/order"
NODE = "rackfit/node"
RANK = "rackfit/rank"
STOPPED = "rackfit/stopped"

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def annotation(item: Json, key: str) -> str:
    return str(item["metadata"].get("annotations", {}).get(key, ""))


def owner_of(item: Json) -> Json:
    """The reference to its controller, or an empty one."""
    owners = item["metadata"].get("ownerReferences", [])
    return next((owner for owner in owners if owner.get("controller")), {})


def seconds_at(item: Json, key: str) -> int:
    date = item["metadata"].get(key)
    return int(datetime.fromisoformat(date).timestamp()) if date else 0


def is_gated(pod: Json) -> bool:
    return {"name": GATE} in pod["spec"].get("schedulingGates", [])


def is_suspended(workload: Json) -> bool:
    return bool(workload["spec"].get("suspend"))


def order_of(pod: Json) -> str:
    """The name of the order that let it through the gate. Empty for any other pod."""
    return "" if is_gated(pod) else annotation(pod, ORDER)


def node_of(pod: Json) -> str:
    return str(pod["spec"].get("nodeName") or (annotation(pod, NODE) if order_of(pod) else ""))


def has_started(pod: Json) -> bool:
    return bool(pod["status"].get("phase") == "Running")


def why_unschedulable(pod: Json) -> str:
    """In the scheduler's words. Empty unless it has refused the pod."""
    refusals = (it for it in pod["status"]["conditions"] if it.get("reason") == "Unschedulable")
    return next((it.get("message") or "no reason" for it in refusals), "")


def without_gate(pod: Json) -> Json:
    return {"schedulingGates": [it for it in pod["spec"]["schedulingGates"] if it["name"] != GATE]}


def release(pod: Json, order: str, node: str | None = None, rank: int = 0) -> Json:
    """The patch that lifts the gate, and leaves the stock scheduler one node to check and bind.

    It selects the node by name: a hostname label need not be that, or be unique.
    """
    if node is None:
        return {"metadata": {"annotations": {ORDER: order}}, "spec": without_gate(pod)}
    affinity = pod["spec"].get("affinity", {}).get("nodeAffinity", {})
    terms = deepcopy(affinity.get(_REQUIRED, {}).get("nodeSelectorTerms")) or [{}]
    for term in terms:
        clause = {"key": "metadata.name", "operator": "In", "values": [node]}
        term.setdefault("matchFields", []).append(clause)
    toleration = {"key": TAINT, "operator": "Exists", "effect": "NoSchedule"}
    steering = {
        "affinity": {"nodeAffinity": {_REQUIRED: {"nodeSelectorTerms": terms}}},
        "tolerations": [*pod["spec"].get("tolerations", []), toleration],
    }
    return {
        "metadata": {"annotations": {ORDER: order, NODE: node, RANK: str(rank)}},
        "spec": without_gate(pod) | steering,
    }


@dataclass
class Group:
    """The pods of one job, as the library's reader has grouped and ranked them."""

    id: str
    roles: list[list[Json | None]]
    others: list[Json]
    """They take no accelerator."""
    ending: list[Json]
    hindrance: str = ""
    pinned: str = ""

    @classmethod
    def of(cls, read: Json, pods: dict[str, Json]) -> "Group":
        space = read["id"].partition("/")[0]
        return cls(
            read["id"],
            [[pods.get(f"{space}/{name}") for name in role] for role in read["roles"]],
            [pods[f"{space}/{name}"] for name in read["others"]],
            [pods[f"{space}/{name}"] for name in read["ending"]],
            read["hindrance"],
            read["pinned"],
        )

    @property
    def ranks(self) -> list[Json]:
        return [pod for role in self.roles for pod in role if pod]

    @property
    def pods(self) -> list[Json]:
        return self.ranks + self.others

    def under(self, name: str) -> list[Json]:
        return [pod for pod in self.pods if order_of(pod) == name]

    def before(self, order: Order) -> list[Json]:
        """Those that an earlier order has released."""
        return [pod for pod in self.pods if order_of(pod) not in ("", order.name)]

    def targets(self, order: Order) -> list[tuple[Json, str, int]] | None:
        """The order's gated pods, each with its node and rank. None if the shapes differ."""
        pairs = list(zip(self.roles, order.roles, strict=False))
        if len(self.roles) != len(order.roles) or any(len(a) % len(b) for a, b in pairs):
            return None
        return [
            (pod, node, rank)
            for pods, nodes in pairs
            for rank, pod in enumerate(pods)
            if pod and is_gated(pod) and (node := nodes[rank * len(nodes) // len(pods)])
        ]
