"""The nodes that are drained for maintenance. A node with any other reason is someone else's."""

import re

from .commands import scontrol, tolerate
from .listing import Listing

_REASON = "rackfit maintenance"
# Slurm adds to a reason, as when the hook has the node rebooted.
_OWN = re.compile(rf" Reason={_REASON}( : [^\[]*)? \[")


def drained(listing: Listing) -> set[str]:
    nodes = listing.nodes.items()
    return {name for name, node in nodes if "DRAIN" in node.states and _OWN.search(node.text)}


def keep_drained(listing: Listing, wave: set[str]) -> bool:
    """Drains these nodes, and no others. True if they were closed already."""
    done = drained(listing) - wave
    down = {name for name in done if "DOWN" in listing.nodes[name].states}
    _update(done - down, "State=RESUME")
    _update(down, "State=UNDRAIN")  # It stays down.
    known = wave & listing.nodes.keys()
    still_open = {
        name for name in known if not listing.nodes[name].states & {"DRAIN", "DOWN", "FAIL"}
    }
    _update(still_open, "State=DRAIN", f"Reason={_REASON}")
    return not still_open


def hand_over(nodes: set[str]) -> None:
    """They stay drained, for an administrator to resume."""
    _update(nodes, "State=DRAIN", "Reason=maintenance was cut short")


def _update(nodes: set[str], *changes: str) -> None:
    if nodes:
        tolerate(scontrol, "update", f"NodeName={','.join(sorted(nodes))}", *changes)
