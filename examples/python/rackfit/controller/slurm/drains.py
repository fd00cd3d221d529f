"""The nodes that are drained for maintenance. A node with any other reason is someone else's."""

from .commands import scontrol, tolerate
from .listing import Listing

_REASON = "rackfit maintenance"


def drained(listing: Listing) -> set[str]:
    return {name for name, node in listing.nodes.items() if f" Reason={_REASON} [" in node.text}


def keep_drained(listing: Listing, wave: set[str]) -> bool:
    """Drains these nodes, and no others. True if they were closed already."""
    _update(drained(listing) - wave, "State=UNDRAIN")
    still_open = {name for name in wave & listing.nodes.keys() if not listing.nodes[name]["Reason"]}
    _update(still_open, "State=DRAIN", f"Reason={_REASON}")
    return not still_open


def hand_over(nodes: set[str]) -> None:
    """They stay drained, for an administrator to resume."""
    _update(nodes, "State=DRAIN", "Reason=maintenance was cut short")


def _update(nodes: set[str], *changes: str) -> None:
    if nodes:
        tolerate(scontrol, "update", f"NodeName={','.join(sorted(nodes))}", *changes)
