"""The keyword arguments, for type checkers. They are the keys of a job in the state file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypedDict

Nodes = str | Iterable[str]
"""Names, or a Slurm hostlist."""

Domain = str | Sequence[str]
"""A path such as "b0/r3" or ["b0", "r3"], or a name that no other domain has."""


class Selector(TypedDict, total=False):
    all_of: Iterable[str]
    any_of: Iterable[str]
    none_of: Iterable[str]
    tolerates: Iterable[str]


class Capacity(TypedDict, total=False):
    gpus: int
    cpu: int
    memory: int
    resources: Mapping[str, int]


class Portion(Capacity, total=False):
    gpu_share: int


class Request(TypedDict, total=False):
    nodes: int
    slice: int
    spares: int
    spread: bool
    balanced: bool
    borrow: bool
    min_nodes: int
    duration: int | None
    slice_level: str | None
    within: str | None
    prefer_within: str | None
    exclusive: str | None
    selector: Selector | None
    avoid: Nodes | None
    at_most: Mapping[str, int] | None
    nodes_per: Mapping[str, int] | None
    groups: Mapping[str, int] | None
    prefer: Mapping[str, int] | None
    portion: Portion
    ranks_per_node: int


class Terms(TypedDict, total=False):
    movable: bool
    cost: int | None
    priority: int
    owner: str | None
    start: int | None
    checkpoint: int | None
    checkpoint_interval: int | None
    restart: int
    last_move: Mapping[str, int] | None


class Job(Request, Terms, total=False):
    """With `roles` it is a gang. With an `id` and no size, it is that job of the queue."""

    id: str
    roles: Sequence[Request]
    replicas: int
    replica_within: str
    replica_at_most: Mapping[str, int]
    replicas_per: Mapping[str, int]


class Limits(TypedDict, total=False):
    moves: int
    cost: int
    per_owner: int
    per_owner_at_once: int
    window: int
    cooldown: int


class Search(TypedDict, total=False):
    """What may be disturbed, at what cost, and how hard to look."""

    now: int | None
    budget: int
    limits: Limits
    evict_only: bool
    evict_below: int
    eviction_factor: int
    shrink: bool
    cost_model: Literal["stated", "nodes", "lost_work"]
    solver: Literal["default", "greedy", "exact", "ejection"]


class JobAndSearch(Job, Search):
    pass


Rung = Literal["spare", "rack", "reclaim", "move", "defrag", "shrink"]
