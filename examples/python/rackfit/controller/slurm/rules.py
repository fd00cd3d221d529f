"""The rules of a job that the library's reader cannot know: its comment's, and its segments."""

import math
from collections import Counter
from contextlib import suppress

from ...answers import Json
from .listing import SlurmJob
from .opt_in import has_opted_in, options_of


def as_submitted(job: SlurmJob) -> Json:
    """For the library's reader, without what the controller has set or will replace."""
    fields = dict(job.fields)
    if job.is_directed:
        fields["resv_name"] = ""
    if has_opted_in(job):
        fields["required_nodes"] = ""
    with suppress(ValueError, KeyError):
        fields.setdefault("segment_size", options_of(job)["segment"])
    return fields


def rules_of(job: SlurmJob, read: Json, racks: list[str], block: int | None) -> Json:
    """Raises ValueError.

    `racks` has the rack of each of its nodes, and `block` is the size of Slurm's blocks, if any.
    """
    size, known = read["nodes"], read.get("slice", 1)
    rules = options_of(job)
    rules.pop("signal", None)
    segment = rules.pop("segment", job.number("segment_size"))
    may_have_segments = block and not segment and "segment_size" not in job.fields
    if known == 1 and not segment:
        if block and may_have_segments and (size > block or len(set(racks)) > 1):
            known = _likely_segment(size, racks, block) if racks or "slice" not in rules else 1
            rules.setdefault("slice", known)
        elif has_opted_in(job) and size <= (block or size):
            rules.setdefault("slice", size)
    if size % rules.get("slice", 1):
        raise ValueError(f"its {size} nodes are not a whole number of slices")
    if block and "slice" in rules:
        if known % rules["slice"] and rules["slice"] % known:
            raise ValueError(f"Slurm keeps each {known} of its nodes in one block")
        rules["slice"] = max(known, rules["slice"])
    if block and rules.get("spread") and size <= block and not segment:
        raise ValueError("without segments Slurm keeps it in one block, so it cannot be spread")
    return rules


def _likely_segment(size: int, racks: list[str], block: int) -> int:
    """Slurm 24.11 does not show `--segment`. Slices of this size suit any that a running job has.

    For a job that waits it is a guess: the largest that takes no more blocks than the job needs.
    """
    if racks:
        return math.gcd(*Counter(racks).values())
    fewest = math.ceil(size / block)
    sizes = (each for each in range(block, 0, -1) if size % each == 0)
    return next(each for each in sizes if math.ceil(size / (block - block % each)) == fewest)
