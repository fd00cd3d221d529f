"""The tree of blocks, racks and nodes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Self, TypeAlias

from . import _core
from .answers import Json, ask
from .keywords import Nodes

Tree: TypeAlias = Mapping[str, "Tree | Nodes"]

_KEYS = (
    *("format", "levels", "topology", "slice_level", "bandwidth", "outer_bandwidth"),
    *("gpus_per_node", "disconnected"),
)


class Topology:
    """It never changes. `Topology({"r0": "n[1-4]", "r1": ["n5", "n6"]})` is two racks."""

    state: Json
    """The state file of an empty cluster."""

    def __init__(
        self,
        tree: Tree,
        levels: Sequence[str] = ("rack", "node"),
        *,
        slice_level: str | None = None,
        gpus_per_node: int | None = None,
    ) -> None:
        given = {"levels": levels, "slice_level": slice_level, "gpus_per_node": gpus_per_node}
        session = _core.Session()
        ask(session, "load", {"cluster": {"format": 1, "topology": _domains(tree)} | given})
        self.state = self.of_state(ask(session, "snapshot", {}).cluster).state

    @classmethod
    def of_state(cls, state: Json) -> Self:
        topology = cls.__new__(cls)
        topology.state = {key: state[key] for key in _KEYS if key in state}
        return topology

    @property
    def levels(self) -> list[str]:
        """From the widest to the nodes."""
        return list(self.state["levels"])

    @property
    def paths(self) -> dict[str, tuple[str, ...]]:
        """The domains above each node, from the widest."""
        return dict(_paths(self.state["topology"], ()))

    @property
    def nodes(self) -> list[str]:
        return list(self.paths)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Topology) and self.state == other.state

    def __repr__(self) -> str:
        return f"<Topology of {len(self.nodes)} nodes: {', '.join(self.levels)}>"


def _domains(tree: Tree) -> list[Json]:
    return [
        {"name": name, "children": _domains(below)}
        if isinstance(below, Mapping)
        else {"name": name, "nodes": below}
        for name, below in tree.items()
    ]


def _paths(domains: list[Json], above: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for domain in domains:
        path = (*above, domain["name"])
        yield from _paths(domain.get("children", []), path)
        yield from ((node, path) for node in domain.get("nodes", []))


def _preset(name: str, **counts: int) -> Topology:
    for key, count in counts.items():
        if not 1 <= count < 2**32:
            raise _core.InvalidError(f"{key}: must be from 1 to {2**32 - 1}, not {count}")
    return Topology.of_state(json.loads(getattr(_core, name)(*counts.values())))


def nvl72(racks: int, *, per_block: int = 16, bandwidth: int = 50) -> Topology:
    """Racks of 18 nodes of 4 GPUs. `bandwidth` is the GB/s of a GPU between racks."""
    return _preset("nvl72", racks=racks, per_block=per_block, bandwidth=bandwidth)


def nvl36x2(domains: int, *, per_block: int = 16, bandwidth: int = 50) -> Topology:
    """NVLink domains of two racks of 9 nodes."""
    return _preset("nvl36x2", domains=domains, per_block=per_block, bandwidth=bandwidth)


def nvl_multi_rack(
    domains: int, racks: int, *, per_block: int = 16, bandwidth: int = 50
) -> Topology:
    """NVLink domains that each have so many racks of 18 nodes."""
    return _preset(
        "nvl_multi_rack", domains=domains, racks=racks, per_block=per_block, bandwidth=bandwidth
    )


def hgx(servers: int, *, per_block: int = 16, bandwidth: int = 50) -> Topology:
    """Servers of 8 GPUs, each its own NVLink domain."""
    return _preset("hgx", servers=servers, per_block=per_block, bandwidth=bandwidth)
