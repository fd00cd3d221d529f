"""Questions that need no jobs on a cluster: packing, capacity and simulation.

The keywords are the keys of the messages of the same names, in docs/reference.md.
"""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike

from ._core import Session
from .answers import Answer, ask, insist
from .cluster import Cluster
from .topology import Topology

Size = int | Sequence[int]


def pack(items: Iterable[Size], capacity: Size | None = None, **keys: object) -> Answer:
    """Packs items into the fewest `bins`, each a list of indexes; or gives a `Refusal`."""
    given = {} if capacity is None else {"capacity": capacity}
    return ask(Session(), "pack", {"items": items} | given | keys)


def capacity(topology: Topology | None = None, **keys: object) -> Answer:
    """What a slice size leaves usable, and what failures and poor locality cost."""
    return _study("capacity", topology, keys)


def simulate(topology: Topology, **keys: object) -> Answer:
    """Compares `policies` on generated jobs, or on the file `trace`."""
    return _study("simulate", topology, keys)


def replay(topology: Topology, trace: str | PathLike[str], **keys: object) -> Answer:
    """Plays a site's history, and gives a `conclusion` on what rackfit would have gained."""
    return _study("replay", topology, {"trace": trace} | keys)


def size(**keys: object) -> Answer:
    """The fewest NVL72 `racks` that serve a workload."""
    return _study("size", None, keys)


def _study(op: str, topology: Topology | None, keys: Mapping[str, object]) -> Answer:
    return insist(Cluster(topology).ask(op, **keys) if topology else ask(Session(), op, keys))
