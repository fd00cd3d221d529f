"""Places jobs on rack-scale GPU clusters.

A planner changes nothing, and returns either its answer or a `Refusal`, which is false. Bad input
raises `InvalidError`. Each call releases the GIL; calls on one cluster take turns, so threads that
are to plan at once each take a `copy`.
"""

from ._core import InvalidError, compress_hostlist, expand_hostlist
from ._core import version as __version__
from .answers import Answer, Refusal, RefusedError
from .cluster import Cluster, Text
from .execution import Execution
from .planners import earliest, place, place_batch, plan_defrag, plan_repair, why
from .studies import capacity, pack, replay, simulate, size
from .topology import Topology, hgx, nvl36x2, nvl72, nvl_multi_rack
from .values import Placement, Plan, Repair, RepairPlan, Role, Step

__all__ = [
    "Answer",
    "Cluster",
    "Execution",
    "InvalidError",
    "Placement",
    "Plan",
    "Refusal",
    "RefusedError",
    "Repair",
    "RepairPlan",
    "Role",
    "Step",
    "Text",
    "Topology",
    "__version__",
    "capacity",
    "compress_hostlist",
    "earliest",
    "expand_hostlist",
    "hgx",
    "nvl36x2",
    "nvl72",
    "nvl_multi_rack",
    "pack",
    "place",
    "place_batch",
    "plan_defrag",
    "plan_repair",
    "replay",
    "simulate",
    "size",
    "why",
]
